"""One self-contained HTML report."""

import base64
from collections.abc import Sequence
from datetime import date

from engine import VERSION
from engine.core.columns import cell_text
from engine.core.report import Section
from resources import FOLDER

_SHOWN_LINES = 60
_SHOWN_COLUMNS = 9


def render_report(title: str, sections: Sequence[Section]) -> str:
    """Every piece of text is escaped, and every figure is inside the page."""
    from jinja2 import Environment  # slow to load

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"cell": cell_text, "base64": lambda data: base64.b64encode(data).decode()}
    template = environment.from_string((FOLDER / "report.html").read_text(encoding="utf-8"))
    return template.render(
        title=title,
        sections=sections,
        version=VERSION,
        date=date.today(),
        lines=_SHOWN_LINES,
        columns=_SHOWN_COLUMNS,
    )
