"""What one report is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from engine.analysis.sheets.false_results import own_validation
from engine.core.arrays import Floats
from engine.core.columns import Sheet
from engine.core.decision import DecisionRule
from engine.core.evaluation import Evaluation
from engine.core.findings import Status
from engine.core.project import Basis, Project
from engine.core.report import Picture
from engine.core.results import Result
from engine.models.registry import needs_chances


class Topic(Enum):
    """Where a picture goes."""

    SAMPLES = auto()
    EVALUATION = auto()
    IMPORTANCE = auto()
    METHOD = auto()
    FRONT = auto()


@dataclass(frozen=True, eq=False)
class Subject:
    """A `project` with a usable result. It holds only evaluations, and a front, that are of that result.

    `importance` is by feature. `outdated` says what has changed since the training, and `predictions` are
    those of the new samples.
    """

    title: str
    project: Project
    importance: Floats
    outdated: str | None = None
    predictions: Sheet | None = None
    pictures: Mapping[Topic, Sequence[Picture]] = field(default_factory=dict)

    @property
    def result(self) -> Result:
        assert self.project.result is not None
        return self.project.result

    @property
    def basis(self) -> Basis:
        """What the result was trained on."""
        return self.project.result_basis or self.project.basis

    @property
    def evaluation_rule(self) -> DecisionRule:
        """The result's rule, as far as the evaluation can follow it."""
        rule = self.result.decision
        return rule if needs_chances(self.project.evaluations[0].request) else replace(rule, confidence=0.0)

    @property
    def evaluation(self) -> Evaluation | None:
        """The evaluation that tested the result's own rule, if one did."""
        evaluations = self.project.evaluations
        if (
            evaluations
            and evaluations[0].status is Status.OK
            and self.evaluation_rule == self.result.decision
        ):
            return evaluations[0]
        return None

    @cached_property
    def held_out(self) -> Evaluation | None:
        """The best evidence on false results. An evaluation keeps more from its models than training does."""
        return self.evaluation or own_validation(self.result)

    def pictures_of(self, topic: Topic) -> Sequence[Picture]:
        return self.pictures.get(topic, ())
