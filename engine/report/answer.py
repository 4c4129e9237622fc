"""The result, the rule behind its verdicts, how often that is wrong, and who answers for it."""

from collections import Counter
from dataclasses import replace

from engine.analysis.operating import screening_rates
from engine.analysis.sheets import evaluations as sheets
from engine.analysis.sheets.boundary import costs_text
from engine.analysis.sheets.false_results import RATES_NOTE, false_results_sheet, false_results_text
from engine.analysis.sheets.summaries import headline
from engine.analysis.sheets.verdicts import BELIEF_CAVEAT, DEGREE_CAVEAT, NEW_LEAN, OUTSIDE, YES
from engine.core.classifier import Classifier
from engine.core.columns import Sheet
from engine.core.dataset import counted
from engine.core.evaluation import Method
from engine.core.findings import Status
from engine.core.report import Block, Paragraph, Tone, facts, listings, paragraphs
from engine.report.data import overview
from engine.report.subject import Subject, Topic

_MOST_FINDINGS = 10
_MOST_CLASSES_CROSSED = 24
_COLUMNS_OF_INTERVALS = 6
_UNTESTED = (
    "This rule has not been tested on held-out samples, so its false-result rates are unknown. "
    "How a model does on its own training samples flatters it."
)
_LIMITS = (
    "The rates hold for samples like the training ones, measured the same way, with the classes as common as "
    "they were there. This report records a calculation. It is not a certificate, and claims no accreditation."
)


def summary(subject: Subject) -> list[Block]:
    result, held_out = subject.result, subject.held_out
    answers = [] if subject.predictions is None else [_new_samples_text(subject.predictions)]
    warnings = [finding.text for finding in result.findings if finding.warning]
    if held_out is None:
        answers.append(headline(result))
        warnings.insert(0, _UNTESTED)
    else:
        answers.append(false_results_text(held_out, result.decision))
    if subject.outdated:
        warnings.insert(
            0, f"{subject.outdated} since this model was trained. This is the model as it was trained."
        )
    remarks = [finding.text for finding in result.findings if not finding.warning]
    return [
        *paragraphs(*answers, tone=Tone.ANSWER),
        *paragraphs(*_first_few(warnings), tone=Tone.WARNING),
        *paragraphs("" if held_out is None else _evidence_text(subject), *_first_few(remarks)),
        facts(overview(subject)),
        *subject.pictures_of(Topic.SAMPLES),
    ]


def _first_few(texts: list[str]) -> list[str]:
    rest = len(texts) - _MOST_FINDINGS
    return [*texts[:_MOST_FINDINGS], f"And {counted(rest, 'more such remark')}."] if rest > 0 else texts


def _new_samples_text(predictions: Sheet) -> str:
    decided = predictions["decided"] == YES
    verdicts = Counter(predictions[NEW_LEAN][decided])
    reasons = Counter(reason or "left out" for reason in predictions["reason"][~decided])
    parts = [f"{count:,} “{name}”" for name, count in verdicts.most_common()]
    if reasons:
        why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        parts.append(f"{reasons.total():,} without a verdict ({why})")
    text = f"{counted(len(predictions), 'new sample')}: {', '.join(parts)}."
    if outside := int((predictions[OUTSIDE] != "").sum()):
        text += f" With a value outside the training range: {outside:,}."
    return text


def decision_rule(subject: Subject) -> list[Block]:
    result, held_out = subject.result, subject.held_out
    blocks = paragraphs(_lean_text(result.fitted), _verdict_text(result.fitted), _screening_text(subject))
    if held_out is None:
        return blocks
    blocks += listings(false_results_sheet(held_out, result.decision), most=len(held_out.classes))
    blocks += paragraphs(RATES_NOTE, tone=Tone.QUIET)
    if len(held_out.classes) <= _MOST_CLASSES_CROSSED:
        blocks += listings(sheets.confusion_sheet(held_out, result.decision))
    return blocks


def _lean_text(classifier: Classifier) -> str:
    if classifier.costs is not None:
        return f"A sample leans to the class with the greatest cost × chance. {costs_text(classifier)}"
    if len(classifier.rules) > 1:
        return "Each pair of classes has a boundary. A sample leans to the class that wins most pairs, and summed scores break a tie."
    rule, names = classifier.rules[0], classifier.classes
    return f"A sample leans to “{names[rule.positive]}” if its score is 0 or more, and otherwise to “{names[rule.negative]}”."


def _verdict_text(classifier: Classifier) -> str:
    rule, calibration = classifier.decision, classifier.calibration
    belief = "its most likely value is on that class's side of each of its boundaries"
    if rule.verdict_alpha > 0.5:
        belief = f"its error bars give a belief of at least {rule.verdict_alpha:g} in that side of each of the class's boundaries"
    if rule.confidence == 0:
        return f"The lean is its verdict if {belief}. No chance is asked for, and no sample is refused as unlike any class. {BELIEF_CAVEAT}"
    if calibration is None or not calibration.is_informative:
        return "No sample gets a verdict, because held-out samples gave this model no chances to go by."
    sureness = "the chance that it is right" if classifier.costs is None else "its share of cost × chance"
    return (
        f"The lean is the verdict if {sureness} is at least {100 * rule.confidence:g}%, {belief}, and the sample is "
        "like that class's training samples. Otherwise there is no verdict: the sample is too close to call, "
        "too uncertain as measured, or unlike any class."
    )


def _screening_text(subject: Subject) -> str:
    result, screening = subject.result, subject.result.decision.screening
    if screening is None:
        return ""
    side = "each pair's positive class"
    if len(result.pairs) == 1:
        side = f"“{result.dataset.classes[result.pairs[0].positive]}”"
    text = f"Screening flags a sample on the side of {side} from a degree of {screening.level:g} up."
    if screening.cautious:
        text = f"Screening flags every sample on the side of {side}, and the others up to a degree of {screening.level:g}."
    if subject.evaluation is None and (rates := screening_rates(result)):
        text += f" {rates.text}, on held-out scores."
    return f"{text} {DEGREE_CAVEAT}"


def _evidence_text(subject: Subject) -> str:
    if subject.evaluation is not None:
        return "The held-out figures are those of the evaluation below."
    fitted = (
        "The chances were fitted"
        if subject.result.choice is None
        else "The model was chosen, and its chances fitted,"
    )
    return (
        f"The held-out figures are from the cross-validation within training. {fitted} on the same samples, "
        "so the figures may flatter it. No stricter evaluation of this rule was made."
    )


def evaluation(subject: Subject) -> list[Block]:
    evaluations = subject.project.evaluations
    if not evaluations:
        return []
    first, rule = evaluations[0], subject.evaluation_rule
    findings = _first_few([finding.text for finding in first.findings])
    blocks = paragraphs(
        sheets.method_of(first, subject.project.tuning), *findings, sheets.permutation_text(first)
    )
    if rule != subject.result.decision:
        blocks.append(
            Paragraph("It was run without chances, so its verdicts follow the belief alone.", Tone.WARNING)
        )
    blocks += listings(
        replace(sheets.measures_sheet(evaluations, rule), title=""), columns=_COLUMNS_OF_INTERVALS
    )
    if first.status is Status.OK:
        blocks += listings(sheets.class_sheet(first, rule), columns=_COLUMNS_OF_INTERVALS)
        blocks.append(Paragraph(sheets.CLASS_NOTE, Tone.QUIET))
        if first.method is Method.GROUPS:
            blocks += listings(sheets.group_sheet(evaluations), whole="The Evaluate tab has them all.")
    return [*blocks, *subject.pictures_of(Topic.EVALUATION)]


def sign_off(subject: Subject) -> list[Block]:
    """An empty field is left to be filled in by hand."""
    signed = subject.project.sign_off
    lines = [
        ("Analyst", signed.analyst),
        ("Notes", signed.notes),
        ("Approved by", signed.approved_by),
        ("Date", signed.approved_on),
        ("Signature", "\n"),
    ]
    return [facts(lines), Paragraph(_LIMITS, Tone.QUIET)]
