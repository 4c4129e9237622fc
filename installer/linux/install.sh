#!/bin/sh
# Installs Penumbra for this user alone. It needs no administrator rights and no network.
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
target=$data/penumbra-app
mkdir -p "$data/applications" "$data/mime/packages" "$data/icons/hicolor/scalable/apps" "$HOME/.local/bin"

if [ "$here" != "$(cd "$data" && pwd -P)/penumbra-app" ]; then
    # An earlier version stays in place until the new one is complete.
    rm -rf "$target.new"
    cp -RP "$here" "$target.new"
    chmod -R u+w "$target.new"
    rm -rf "$target"
    mv "$target.new" "$target"
fi
# Should this fail, the first fit compiles them.
"$target/penumbra" --compile || true
ln -sf "$target/penumbra" "$HOME/.local/bin/penumbra"
cp "$target/penumbra.svg" "$data/icons/hicolor/scalable/apps/penumbra.svg"

cat > "$data/applications/penumbra.desktop" <<END
[Desktop Entry]
Type=Application
Name=Penumbra
Comment=Classify measurements with their uncertainty
Exec="$target/penumbra" %f
Icon=penumbra
Categories=Science;DataVisualization;
MimeType=application/x-penumbra;
END
cat > "$data/mime/packages/penumbra.xml" <<END
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-penumbra">
    <comment>Penumbra project</comment>
    <icon name="penumbra"/>
    <glob pattern="*.penumbra"/>
  </mime-type>
</mime-info>
END
update-mime-database "$data/mime" >/dev/null 2>&1 || true
update-desktop-database "$data/applications" >/dev/null 2>&1 || true
echo "Penumbra is in the menu, and at $HOME/.local/bin/penumbra. To remove it: $target/uninstall.sh"
