#!/bin/sh
# Removes what install.sh made. Projects, preferences and recovered work stay.
set -eu
data=${XDG_DATA_HOME:-$HOME/.local/share}
if [ "$(readlink "$HOME/.local/bin/penumbra" || true)" = "$data/penumbra-app/penumbra" ]; then
    rm "$HOME/.local/bin/penumbra"
fi
rm -f "$data/applications/penumbra.desktop" "$data/mime/packages/penumbra.xml" "$data/icons/hicolor/scalable/apps/penumbra.svg"
rm -rf "$data/penumbra-app"
update-mime-database "$data/mime" >/dev/null 2>&1 || true
update-desktop-database "$data/applications" >/dev/null 2>&1 || true
echo "Penumbra was removed."
