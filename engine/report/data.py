"""Where the table came from, how it was read, and what was done to it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from engine.analysis.sheets.summaries import data_sheet
from engine.core.audit import Action, Origin, standing
from engine.core.columns import Sheet, sheet_of
from engine.core.dataset import counted
from engine.core.monitor import Monitor
from engine.core.report import Block, Paragraph, Tone, facts, listings, paragraphs
from engine.core.sources import ERROR_PARTS, Part
from engine.core.table import NumberColumn
from engine.editing.log_sheet import ROW_NUMBERS, log_sheet
from engine.models.registry import model_named
from engine.report.subject import Subject

_MOST_LOG_LINES = 5000
_MOST_FEATURES, _FIRST_FEATURES = 150, 20
_SHORTEST_RUN = 13


def overview(subject: Subject) -> list[tuple[str, str]]:
    """The facts for the first page."""
    result, project = subject.result, subject.project
    samples = result.samples.dataset
    size = f"{counted(len(samples), 'sample')} with {counted(len(samples.features), 'feature')}"
    if result.samples.of_row is not None:
        size += f", from {counted(len(result.dataset), 'reading')}"
    classes = [f"“{name}” {count:,}" for name, count in zip(samples.classes, samples.counts, strict=True)]
    if unlabelled := len(samples) - int(samples.counts.sum()):
        classes.append(f"no class {unlabelled:,} (not learnt from)")
    model = model_named(result.fitted.model).title
    if result.choice is not None:
        model = f"{result.choice.chosen.title}, chosen by Automatic"
    lines = [
        ("Source", f"{_source_name(project.origin)}, {_edit_count(subject)}"),
        ("Training", size),
        ("Classes", f"{', '.join(classes)}, in the column “{samples.class_column}”"),
        ("Model", model),
    ]
    if assumed := sum(source.tolerance is not None for source in samples.sources):
        lines.append(
            ("Assumed", f"The error bars of {counted(assumed, 'feature')} are assumed, not measured.")
        )
    if project.sign_off.analyst:
        lines.append(("Analyst", project.sign_off.analyst))
    return lines


def _source_name(origin: Origin | None) -> str:
    if origin is None:
        return "No file (typed in, or an example)"
    return origin.name or "Pasted text"


def _edit_count(subject: Subject) -> str:
    log = subject.project.log
    if any(entry.action is Action.UNRECORDED for entry in log):
        return "with edits that were not recorded"
    count = len(standing(log))
    return f"with {counted(count, 'edit')}" if count else "not edited"


def source(subject: Subject) -> list[Block]:
    origin, features = subject.project.origin, subject.basis.table.features
    lines = [("Source", _source_name(origin))]
    if origin is not None and origin.sha256:
        lines += [("Size", counted(origin.size, "byte")), ("SHA-256", origin.sha256)]
    elif origin is not None:
        lines.append(("SHA-256", "Not recorded: an earlier Penumbra read this file."))
    names = [column.name for column in features]
    by_kind = _grouped((_error_bars(column), column.name) for column in features)
    kinds = sheet_of(
        "Error bars", ("kind", "features"), [(kind, _runs(own, names)) for kind, own in by_kind.items()]
    )
    return [
        facts(lines),
        *paragraphs(*subject.project.notes),
        *paragraphs(*subject.result.dataset.choices or ["No cell was bad, and no row was left out."]),
        *listings(kinds, most=len(kinds)),
    ]


def _error_bars(column: NumberColumn) -> str:
    """Where a feature's error bars come from."""
    source, kinds = column.source, []
    if source.categories:
        return "None: a category"
    if any(part in ERROR_PARTS for part in source.columns):
        kinds.append(f"± {source.k:g} × the error in the file")
    elif Part.LOW in source.columns:
        kinds.append("The low and high ends in the file")
    if (tolerance := source.tolerance) is not None:
        unit = "%" if tolerance.percent else ""
        kinds.append(f"ASSUMED, not measured: ± {tolerance.size:.12g}{unit} on cells that had none")
    if kinds:
        return ". ".join(kinds)
    return "None given" if column.cells.is_crisp else "Only where a cell states a range or a limit"


def edits(subject: Subject, monitor: Monitor) -> list[Block]:
    log = subject.project.log
    if not log:
        return paragraphs("The table was not edited.")
    blocks: list[Block] = []
    if subject.basis.table is not subject.project.table:
        text = "The last of these edits were made after the training, and are not in the result. Run again for a record that matches."
        blocks.append(Paragraph(text, Tone.WARNING))
    names = [column.name for column in subject.project.table.numbers]
    sheet = log_sheet(log, monitor)
    steps = dict.fromkeys(
        zip(*(sheet[name].tolist() for name in ("step", "time", "edit", "in force")), strict=True)
    )
    whole = "Export → Edit log has them all, and belongs with this report."
    return [
        *blocks,
        *listings(
            sheet_of("Steps", ("step", "time", "edit", "in force"), list(steps)), _MOST_LOG_LINES, whole
        ),
        *listings(_changes(sheet, names), _MOST_LOG_LINES, whole),
        Paragraph(f"{ROW_NUMBERS} A step's own words count the rows as they stood then.", Tone.QUIET),
    ]


def _changes(log: Sheet, names: Sequence[str]) -> Sheet:
    """The same change to many columns, such as a spectrum's tolerance, takes one line."""
    headings = ("step", "change", "column", "rows", "old", "new")
    lines = []
    logged = zip(*(log[heading].tolist() for heading in headings), strict=True)
    for (step, change, *values), alike in groupby(logged, lambda line: (*line[:2], *line[3:])):
        if change:
            lines.append((step, change, _runs([line[2] for line in alike], names), *values))
    return sheet_of("What each step changed", headings, lines)


def columns(subject: Subject) -> list[Block]:
    origin, blocks = subject.project.origin, list[Block]()
    if origin is not None:
        by_role = _grouped(_role_and_name(name, role) for name, role in origin.roles.items())
        lines = [(role, _runs(own, list(origin.roles))) for role, own in by_role.items()]
        blocks += listings(sheet_of("The file's columns", ("read as", "columns"), lines))
    features = replace(data_sheet(subject.result), title="Features in training")
    most = _MOST_FEATURES if len(features) <= _MOST_FEATURES else _FIRST_FEATURES
    return blocks + listings(features, most, "Export → Data table has every value.")


def _role_and_name(name: str, role: str) -> tuple[str, str]:
    """`role` is as `--role` takes it."""
    part, _, feature = role.partition(":")
    return (f"{part} (of the feature)", f"{name} ({feature})") if feature else (role, name)


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _runs(names: Sequence[str], order: Sequence[str]) -> str:
    """The names, with a long run of neighbours in `order` given by its ends."""
    if len(names) < _SHORTEST_RUN:
        return ", ".join(names)
    places, runs = {name: place for place, name in enumerate(order)}, [[names[0]]]
    for name in names[1:]:
        if name in places and places[name] - 1 == places.get(runs[-1][-1]):
            runs[-1].append(name)
        else:
            runs.append([name])
    return ", ".join(
        ", ".join(run) if len(run) < _SHORTEST_RUN else f"all {len(run):,} from {run[0]} to {run[-1]}"
        for run in runs
    )
