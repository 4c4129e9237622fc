"""A report as one self-contained web page."""

import base64

from engine.core.report import Paragraph, Picture, Report
from resources import FOLDER


def render_report(report: Report) -> str:
    """Every piece of text is escaped, and every figure is inside the page."""
    from jinja2 import Environment  # slow to load

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.tests["paragraph"] = lambda block: isinstance(block, Paragraph)
    environment.tests["picture"] = lambda block: isinstance(block, Picture)
    return environment.from_string((FOLDER / "report.html").read_text(encoding="utf-8")).render(report=report)
