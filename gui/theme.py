"""Light and dark colours, for widgets and plots alike."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainterPath, QPalette, QPolygonF
from PySide6.QtWidgets import QApplication

from resources import FOLDER

SCHEMES = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True)
class Colours:
    """`classes` start with Okabe and Ito's colours, which colour-blind readers can tell apart."""

    window: str
    base: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    tint: str
    warning: str
    warning_tint: str
    error: str
    error_tint: str
    classes: tuple[str, ...]

    def of_class(self, code: int) -> str:
        return self.muted if code < 0 else self.classes[code % len(self.classes)]


LIGHT = Colours(
    *("#f3f4f7", "#ffffff", "#1c2230", "#626b7e", "#d5d9e2", "#2f54c4", "#ffffff", "#e2e9fb"),
    *("#8a5a00", "#fff3d6", "#b3261e", "#fde4e1"),
    ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#c98a00", "#3d9fd6", "#7a5cc6"),
)
DARK = Colours(
    *("#1b1e26", "#242833", "#e6e9f0", "#9ba4b8", "#3b4152", "#86a5ff", "#10141f", "#313d5e"),
    *("#f2c35c", "#43391f", "#ff9a90", "#4d2a2b"),
    ("#56b4e9", "#f59a3c", "#35c79d", "#e594c1", "#f0e442", "#8fa8ff", "#b79cf5"),
)

_CORNERS = (
    (),
    ((0, -1.25), (1.15, 0.85), (-1.15, 0.85)),
    ((-0.85, -0.85), (0.85, -0.85), (0.85, 0.85), (-0.85, 0.85)),
    ((0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)),
    ((0, 1.25), (1.15, -0.85), (-1.15, -0.85)),
    ((1.25, 0), (-0.85, 1.15), (-0.85, -1.15)),
)


def marker(code: int, radius: float) -> QPainterPath:
    """The shape of a class, around the origin. Shapes and colours repeat at different periods."""
    path, corners = QPainterPath(), _CORNERS[code % len(_CORNERS)]
    if corners:
        path.addPolygon(QPolygonF([QPointF(x * radius, y * radius) for x, y in corners]))
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(0, 0), radius, radius)
    return path


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().name() == DARK.window else LIGHT


def apply_scheme(scheme: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if scheme == "dark" or (scheme == "system" and system_dark) else LIGHT
    palette, role = QPalette(QColor(chosen.base), QColor(chosen.window)), QPalette.ColorRole
    for colour, roles in (
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (chosen.base, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.tint, (role.Highlight,)),
        (chosen.accent, (role.Link, role.Accent)),
        (chosen.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(chosen.muted, 0.7))
    app.setPalette(palette)
    template = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(template.substitute(asdict(chosen), folder=FOLDER.as_posix()))
