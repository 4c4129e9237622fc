"""What every model in the registry promises."""

from dataclasses import replace

import numpy as np
import pytest

from engine.core.dataset import Dataset
from engine.core.errors import CancelledError, InputError
from engine.core.monitor import Monitor
from engine.core.results import Request
from engine.core.triangles import Triangles
from engine.models.registry import MODELS
from engine.models.training import train
from tests.data import blobs, fit


def variants():
    """Each model at its defaults, and with each other choice of objective, kernel and membership."""
    for model in (model for model in MODELS.values() if not model.is_automatic):
        yield model.name, {}
        for parameter in model.parameters:
            if parameter.name in ("objective", "kernel", "membership"):
                others = set(parameter.choices) - {parameter.default, "column"}
                fixed = {"gamma": 0.3} if parameter.name == "kernel" else {}
                yield from ((model.name, {parameter.name: value, **fixed}) for value in sorted(others))


@pytest.fixture(params=list(variants()), ids=lambda case: "-".join(map(str, [case[0], *case[1].values()])))
def case(request):
    return request.param


@pytest.fixture
def data(case):
    return blobs(apart=9 if case[1].get("objective") == "hard" else 3, width=0.3)


def run(case, dataset, **more):
    result = fit(dataset, case[0], **case[1], **more)
    assert result.status == "ok", result.findings
    return result


def scores(case, dataset, **more):
    return run(case, dataset, confidence=0, **more).classifier.values(dataset.cells)[:, 0]


def with_cells(dataset, change):
    cells = dataset.cells.map(change)
    return Dataset.of(cells, dataset.labels, dataset.classes)


def test_same_seed(case, data):
    np.testing.assert_array_equal(scores(case, data, seed=3), scores(case, data, seed=3))


def test_row_order(case, data):
    order = np.random.default_rng(1).permutation(len(data))
    np.testing.assert_allclose(scores(case, data.take(order)), scores(case, data)[order], atol=1e-4)


def test_swapped_labels(case, data):
    np.testing.assert_allclose(scores(case, data, positive="a"), -scores(case, data, positive="b"), atol=1e-4)
    np.testing.assert_allclose(
        scores(case, replace(data, labels=1 - data.labels)), -scores(case, data), atol=1e-4
    )


def test_duplicates(case, data):
    result = run(case, data.take(np.arange(12 * len(data)) % len(data)))
    assert np.mean(result.prediction.lean == result.dataset.labels) > 0.85
    np.testing.assert_allclose(
        result.pairs[0].scores.mode[: len(data)], result.pairs[0].scores.mode[-len(data) :], atol=1e-9
    )


def test_constant_columns(case, data):
    padded = with_cells(
        data, lambda part: np.column_stack([np.full(len(part), 0.1), part, np.zeros(len(part))])
    )
    np.testing.assert_allclose(scores(case, padded), scores(case, data), atol=1e-4)


def test_nothing_but_constant_columns(case, data):
    assert fit(with_cells(data, np.ones_like), case[0], **case[1]).status == "no_plane"


def test_one_class(case, data):
    with pytest.raises(InputError, match="at least two classes"):
        run(case, data.take(data.labels == 0))


def test_a_class_of_one_row(case):
    dataset = blobs(12, apart=12, width=0.1)
    kept = dataset.take((dataset.labels == 0) | (np.arange(12) == dataset.labels.argmax()))
    result = run(case, kept, class_weight="balanced")
    np.testing.assert_array_equal(result.prediction.lean, kept.labels)


def test_more_features_than_rows(case):
    dataset = blobs(20, 80, apart=15, width=0.1)
    np.testing.assert_array_equal(run(case, dataset).prediction.lean, dataset.labels)


@pytest.mark.parametrize("units", [(1e160, 1e160, 1e160), (1e-160, 1, 1e12)])
def test_huge_and_tiny_units(case, data, units):
    np.testing.assert_allclose(
        scores(case, with_cells(data, lambda part: part * units)), scores(case, data), atol=1e-4
    )


@pytest.mark.parametrize("unit", [1e-9, 1e5, 1e9])
def test_unscaled_extremes_give_a_sound_model_or_offer_scaling(case, data, unit):
    result = fit(with_cells(data, lambda part: part * unit), case[0], scale="none", confidence=0, **case[1])
    if result.status == "ok":
        assert np.mean(result.prediction.lean == data.labels) > 0.8
    else:
        assert {"scale": "standard"} in [
            remedy.settings for finding in result.findings for remedy in finding.remedies
        ]


def test_three_classes(case):
    dataset = blobs(60, 4, 3, apart=14, width=0.1)
    result = run(case, dataset)
    assert len(result.pairs) == 3
    np.testing.assert_array_equal(result.prediction.lean, dataset.labels)


def test_rows_without_a_class_get_a_verdict_and_teach_nothing(case, data):
    more = data.take(np.arange(-5, len(data)))
    far = Triangles(
        *(
            np.vstack([100 * part[:5], part[5:]])
            for part in (more.cells.low, more.cells.mode, more.cells.high)
        )
    )
    result = run(case, replace(more, cells=far, labels=np.append([-1] * 5, data.labels)))
    np.testing.assert_allclose(result.pairs[0].scores.mode[:-5], scores(case, data), atol=1e-4)
    np.testing.assert_array_equal(result.prediction.lean, result.classifier.predict(far).lean)


def test_cancel(case, data):
    with pytest.raises(CancelledError):
        train(data, Request(*case), Monitor(cancelled=lambda: True))


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_parameter_is_explained_and_refuses_nonsense(model):
    for parameter in model.parameters:
        assert parameter.help.endswith(".")
        assert parameter.parse(parameter.default) == parameter.default
        for nonsense in ("nan", "inf", "-1e99", "", "many"):
            with pytest.raises(InputError, match=parameter.name):
                model.complete({parameter.name: nonsense})


def test_with_many_classes_belief_and_degree_are_the_least_over_the_pairs_of_the_lean():
    result = fit(blobs(120, 3, 4, width=0.5), "biobjective")
    scores, prediction = result.classifier.scores(result.cells), result.prediction
    for row, lean in enumerate(prediction.lean):
        beliefs, degrees = [], []
        for pair, rule in enumerate(result.classifier.rules):
            a, b, c = (part[row, pair] for part in (scores.low, scores.mode, scores.high))
            if lean in (rule.positive, rule.negative):
                a, b, furthest = (
                    (a, b, rule.extremes[1]) if lean == rule.positive else (-c, -b, -rule.extremes[0])
                )
                beliefs.append(0 if b < 0 else 1 if a >= 0 else b / (b - a))
                degrees.append(np.clip(b / furthest, 0, 1))
        assert (prediction.belief[row], prediction.degree[row]) == pytest.approx((min(beliefs), min(degrees)))


def test_a_pair_with_no_plane_votes_for_its_larger_class_with_no_belief():
    points = np.array([[-1.0], [1.0]] * 6 + [[0.0]] * 4 + [[9.0]] * 5)
    result = fit(Dataset.of(Triangles.crisp(points), np.repeat([0, 1, 2], [12, 4, 5]), ("a", "b", "c")))
    assert [pair.status for pair in result.pairs] == ["no_plane", "ok", "ok"]
    assert result.prediction.lean.tolist() == [0] * 16 + [2] * 5
    assert result.prediction.belief.tolist() == [0] * 16 + [1] * 5


@pytest.mark.parametrize(
    ("classes", "positive"),
    [(("no", "Yes"), "Yes"), (("1", "2"), "1"), (("x", "y"), "x"), (("y", "+1"), "+1")],
)
def test_the_positive_class_is_a_yes_or_else_the_smaller(classes, positive):
    dataset = blobs()
    result = fit(replace(dataset.take((dataset.labels == 1) | (np.arange(60) < 30)), classes=classes))
    assert classes[result.pairs[0].positive] == positive
