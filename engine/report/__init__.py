"""What a report says: the answer first, and then all that someone else needs to check it."""

from datetime import datetime

from engine import VERSION
from engine.core.monitor import SILENT, Monitor
from engine.core.report import Report, Section
from engine.report import answer, data, method, reproducing, samples
from engine.report.subject import Subject


def compose_report(subject: Subject, monitor: Monitor = SILENT) -> Report:
    """A section that has nothing to say is left out. This is real work: use a worker."""
    parts = {
        "Result": answer.summary(subject),
        "New samples": samples.new_samples(subject),
        "Decision rule": answer.decision_rule(subject),
        "Evaluation": answer.evaluation(subject),
        "Which measurements matter": method.importance(subject),
        "Training samples to look at": samples.doubtful(subject),
        "Data": data.source(subject),
        "Edits": data.edits(subject, monitor),
        "Method": method.recipe(subject),
        "Pareto front": method.front(subject),
        "How to reproduce this": reproducing.instructions(subject, monitor),
        "Sign-off": answer.sign_off(subject),
        "Appendix: all training samples": samples.everyone(subject),
        "Appendix: columns and features": data.columns(subject),
        "Appendix: boundaries": method.boundaries(subject),
    }
    written = datetime.now().astimezone().isoformat(" ", timespec="minutes")
    sections = [Section(title, blocks) for title, blocks in parts.items() if blocks]
    return Report(subject.title, f"Penumbra {VERSION}, {written}", sections)
