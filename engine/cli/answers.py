"""What a command gives back, and its lines for people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.cli.terminal import escaped
from engine.core.columns import Sheet, cell_text
from engine.core.findings import Finding
from engine.core.parameters import Settings

Answer = tuple[dict[str, Any], list[str]]
LISTED = 20


def options_text(model: str | None, settings: Settings) -> str:
    options = [f"--model {model}"] if model else []
    options += [f"--set {name}={value}" for name, value in settings.items()]
    return " ".join(options)


def finding_lines(findings: Sequence[Finding], numbers: np.ndarray) -> list[str]:
    lines = []
    for finding in findings:
        rows = ", ".join(map(str, numbers[list(finding.rows)]))
        lines.append(finding.text + (f" Rows: {rows}." if rows else ""))
        for remedy in finding.remedies:
            lines.append(f"  {remedy.label}: {options_text(remedy.model, remedy.settings)}")
    return lines


def table_lines(sheet: Sheet) -> list[str]:
    padded = []
    for column in sheet.columns:
        # Escaping lengthens a cell, so it comes before the padding.
        cells = [escaped(cell) for cell in (column.name, *map(cell_text, column.values))]
        width = max(map(len, cells))
        padded.append([cell.ljust(width) for cell in cells])
    return ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
