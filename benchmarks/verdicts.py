"""Whether a decided sample is as likely to be right as promised, on rows that training did not see."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import binomtest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import samples
from benchmarks.common import heading, line, mean_ratio
from benchmarks.samples import BENCHMARK, REPLICATES, TIDIED, load, train_and_rest, values
from engine.core.arrays import Bools
from engine.core.classifier import Classifier
from engine.core.dataset import Dataset
from engine.core.decision import DecisionRule
from engine.core.prediction import Prediction
from engine.core.results import Request
from engine.core.specimens import samples_of
from engine.core.triangles import Triangles
from engine.models.training import fit

LEVELS = (0.9, 0.95)
_KERNELS = ("linear", "rbf")
_REPEATS = 3


@dataclass
class Tally:
    """Samples tested, decided and wrongly decided at one confidence."""

    level: float
    tested: int = 0
    decided: int = 0
    wrong: int = 0

    def add(self, decided: Bools, right: Bools) -> None:
        self.tested += len(decided)
        self.decided += int(decided.sum())
        self.wrong += int((decided & ~right).sum())

    def count(self, prediction: Prediction, dataset: Dataset) -> None:
        self.add(prediction.decided(DecisionRule(self.level)), prediction.lean == dataset.labels)

    @property
    def is_broken(self) -> bool:
        """Whether the share wrong is above 1 − confidence at the 1% level, since many sets are tried."""
        return self.wrong > 0 and binomtest(self.wrong, self.decided, 1 - self.level, "greater").pvalue < 0.01

    def __str__(self) -> str:
        return f"{self.decided / max(self.tested, 1):.1%} / {self.wrong / max(self.decided, 1):.1%}"


def pooled(tallies: Iterable[Tally]) -> Tally:
    each = list(tallies)
    return Tally(
        each[0].level, *(sum(getattr(one, name) for one in each) for name in ("tested", "decided", "wrong"))
    )


def trained(dataset: Dataset, kernel: str, **settings: object) -> Classifier:
    return fit(dataset, Request("uncertain", {"kernel": kernel, "estimate": "blanks", **settings})).fitted


def _broken(tallies: dict[str, Tally]) -> str:
    return ", ".join(f"{name} ({tally})" for name, tally in tallies.items() if tally.is_broken) or "none"


def promise(seed: int) -> None:
    columns = [
        "Rows",
        "Confidence",
        "Decided / wrong among them",
        "Peer",
        "Promise broken on",
        "Quieter than the peer on",
    ]
    heading("The promise, beside CalibratedClassifierCV on the same SVM", columns)
    for rows in (40, 150, 500):
        ours, theirs = ({level: dict[str, Tally]() for level in LEVELS} for _ in range(2))
        for name in (*BENCHMARK, *TIDIED, "water_flow", "wdbc"):
            for kernel in _KERNELS if len(load(name)) >= rows + 100 else ():
                for repeat in range(_REPEATS):
                    seen, unseen = train_and_rest(load(name), rows, _REPEATS * seed + repeat, 1000)
                    prediction = trained(seen, kernel).predict(unseen.cells)
                    svm = make_pipeline(StandardScaler(), SVC(kernel=kernel, gamma="auto"))
                    peer = CalibratedClassifierCV(svm, cv=int(min(5, seen.counts.min())))
                    chances = peer.fit(values(seen, seen), seen.labels).predict_proba(values(unseen, seen))
                    for level in LEVELS:
                        case, right = f"{name} {kernel}", chances.argmax(axis=1) == unseen.labels
                        ours[level].setdefault(case, Tally(level)).count(prediction, unseen)
                        theirs[level].setdefault(case, Tally(level)).add(chances.max(axis=1) >= level, right)
        for level in LEVELS:
            quiet = [
                f"{case} ({ours[level][case].decided / peer.tested:.1%} against {peer.decided / peer.tested:.1%})"
                for case, peer in theirs[level].items()
                if peer.wrong <= (1 - level) * peer.decided and ours[level][case].decided < 0.9 * peer.decided
            ]
            both = (pooled(each[level].values()) for each in (ours, theirs))
            line(rows, level, *both, _broken(ours[level]), ", ".join(quiet) or "none")


def unequal(seed: int) -> None:
    columns = ["Set", "Larger class at 0.9", "Smaller class at 0.9", "Both at 0.9", "Both at 0.95"]
    heading(
        "10:1 with balanced weights and RBF, tested on equal classes: decided / wrong among them", columns
    )
    for name in ("banana", "banknote", "magic", "phoneme", "spambase"):
        common, rare, strict = Tally(0.9), Tally(0.9), Tally(0.95)
        for repeat in range(_REPEATS):
            seen, unseen = samples.unequal(load(name), 10, 1000, _REPEATS * seed + repeat)
            prediction = trained(seen, "rbf", class_weight="balanced").predict(unseen.cells)
            larger = unseen.labels == seen.counts.argmax()
            common.count(prediction.take(larger), unseen.take(larger))
            rare.count(prediction.take(~larger), unseen.take(~larger))
            strict.count(prediction, unseen)
        line(name, common, rare, pooled([common, rare]), strict)


def shuffled(seed: int) -> None:
    heading("Shuffled labels: share decided at 0.9", ["Case", "Named models", "Automatic"])
    random = np.random.default_rng(seed)
    cases = {
        "40 to 500 rows": [
            train_and_rest(load(name), rows, seed, 300) for name in BENCHMARK[:9] for rows in (40, 200)
        ],
        "30:1": [
            samples.unequal(load(name), 30, 600, seed) for name in ("banana", "magic", "phoneme", "spambase")
        ],
        "Replicates": [next(samples.splits(load(name), 4, seed)) for name in REPLICATES],
    }
    for title, splits in cases.items():
        named, automatic = Tally(0.9), Tally(0.9)
        for seen, unseen in splits:
            own = samples_of(seen)
            labels = random.permutation(own.dataset.labels)
            seen = replace(seen, labels=labels if own.of_row is None else labels[own.of_row])
            models = [(named, trained(seen, kernel)) for kernel in _KERNELS]
            for tally, classifier in (*models, (automatic, fit(seen, Request("auto")).fitted)):
                tested = samples_of(unseen, classifier.scatter).dataset
                tally.count(classifier.predict(tested.cells), tested)
        line(title, *(f"{each.decided / each.tested:.2%}" for each in (named, automatic)))


def spoilt(seed: int) -> None:
    columns = [
        "New samples have",
        "Errors, over those without estimates",
        "At 0.9",
        "At 0.95",
        "Promise broken on",
    ]
    heading("Trained on 600 clean rows with RBF, and given spoilt samples", columns)
    ratios = {"Cell noise": list[float](), "20% blanks": list[float]()}
    tallies = {title: dict[str, Tally]() for title in ratios}
    for name in BENCHMARK:
        seen, unseen = train_and_rest(load(name), min(600, 6 * len(load(name)) // 10), seed, 1000)
        classifier = trained(seen, "rbf", C=8, estimate="wide")
        noisy = samples.with_cell_noise(unseen, seen.cells.mode.std(axis=0), seed)
        for title, new in zip(ratios, (noisy, samples.with_blanks(unseen, 0.2, seed)), strict=True):
            prediction, plain = (
                classifier.predict(new.cells),
                classifier.lean(Triangles.crisp(values(new, seen))),
            )
            ratios[title].append(np.mean(prediction.lean != new.labels) / np.mean(plain != new.labels))
            for level in LEVELS:
                tallies[title].setdefault(f"{name} at {level}", Tally(level)).count(prediction, new)
    for title, own in tallies.items():
        shares = (pooled(each for each in own.values() if each.level == level) for level in LEVELS)
        line(title, f"{mean_ratio(ratios[title]):.2f}", *shares, _broken(own))


def unknown(seed: int) -> None:
    columns = ["Set", "False alarms", "Caught", "LocalOutlierFactor at the same false alarms"]
    heading("Leaving out a class at a time", columns)
    ratios = []
    for name in ("segment", "pendigits", "vehicle", "japanese_vowels"):
        known, rest = train_and_rest(load(name), min(900, 6 * len(load(name)) // 10), seed)
        figures = []
        for code in range(len(known.classes)):
            seen, strange = known.take(known.labels != code), rest.labels == code
            unlike = trained(seen, "rbf").predict(rest.cells).unlike
            peer = make_pipeline(StandardScaler(), LocalOutlierFactor(novelty=True)).fit(seen.cells.mode)
            scores, alarms = -peer.score_samples(rest.cells.mode), unlike[~strange].mean()
            caught = np.mean(scores[strange] > np.quantile(scores[~strange], 1 - alarms))
            figures.append((alarms, unlike[strange].mean(), caught))
        alarms, ours, theirs = np.mean(figures, axis=0)
        ratios.append(ours / theirs)
        line(name, f"{alarms:.1%}", f"{ours:.0%}", f"{theirs:.0%}")
    line("Geometric mean", "", f"{mean_ratio(ratios):.2f}×", "")


def boxes(seed: int) -> None:
    columns = ["Set", "Verdicts that pass 0.3, 0.8 or 1", "Whose box crosses, of 2,000 points in it"]
    heading("Curved boundaries: the belief beside dense sampling of the box", columns)
    random = np.random.default_rng(seed)
    for name in ("banana", "banknote", "phoneme", "heart"):
        seen, unseen = train_and_rest(load(name), 200, seed, 70)
        classifier = trained(seen, "rbf", C=30, gamma=3 / seen.cells.shape[1], confidence=0)
        passed = crossed = 0
        noisy = samples.with_cell_noise(unseen, seen.cells.mode.std(axis=0) / 2, seed)
        for new in (noisy, samples.with_blanks(unseen, 1 / unseen.cells.shape[1], seed)):
            belief, cells = classifier.predict(new.cells).belief, classifier.recipe.apply(new.cells)
            boundary = classifier.rules[0].boundary
            for level in (0.3, 0.8, 1.0):
                for low, high in zip(*cells[belief >= level].cut(level), strict=True):
                    scores = boundary.values(
                        low + (high - low) * random.uniform(-0.2, 1.2, (2000, len(low))).clip(0, 1)
                    )
                    passed, crossed = passed + 1, crossed + (scores.min() < 0 < scores.max())
        line(name, passed, f"{crossed / passed:.1%}")
