"""The quick steps on arrays give what their plain definitions give."""

import numpy as np
import pytest

from glifo import numerics
from glifo.layout.scores import Scores


@pytest.fixture(params=range(12))
def sample(request):
    """Values, and sorted labels that may skip some numbers."""
    rng = np.random.default_rng(request.param)
    count = 1 + request.param**2
    return rng.random(count), np.sort(rng.integers(0, 9, count))


def test_steps_that_numpy_has_too(sample):
    values, labels = sample
    assert numerics.median(values) == pytest.approx(np.median(values))
    assert numerics.differences(values, 7).tolist() == [7, *np.diff(values)]
    assert numerics.preceding(values).tolist() == np.roll(values, 1).tolist()
    assert numerics.following(values).tolist() == np.roll(values, -1).tolist()
    found, starts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    assert numerics.distinct(labels[::-1]).tolist() == found.tolist()
    assert numerics.run_starts(labels).tolist() == starts.tolist()
    assert numerics.run_numbers(labels).tolist() == numerics.renumbered(labels[::-1])[::-1].tolist() == numbers.tolist()
    assert numerics.ranks_in_runs(labels).tolist() == (np.arange(len(labels)) - starts[numbers]).tolist()


@pytest.mark.parametrize("reach", [0, 1, 3, 120])
def test_sums_and_maxima_around_each_value(sample, reach):
    values, labels = sample
    is_near = abs(np.subtract.outer(*[np.arange(len(values))] * 2)) <= reach
    assert numerics.maxima_around(values, 2 * reach + 1).tolist() == (is_near * values).max(axis=1).tolist()
    is_near &= labels == labels[:, None]
    np.testing.assert_allclose(numerics.sums_around(values, labels, reach), [is_near @ values, is_near.sum(axis=1)])


@pytest.mark.parametrize("step", [1, -1])
def test_extents_and_sums_by_label_in_any_order(sample, step):
    values, labels = sample[0], numerics.renumbered(sample[1])[::step]
    groups = [values[labels == label] for label in range(labels.max() + 1)]
    np.testing.assert_array_equal(numerics.extents(values, values, labels), [[*map(min, groups)], [*map(max, groups)]])
    np.testing.assert_allclose(numerics.sum_by(values[:, None], labels)[:, 0], [*map(sum, groups)])


def test_scores_are_chosen_joined_and_changed_as_their_table_would_be():
    rng = np.random.default_rng(0)
    first, second, others = (numerics.log_softmax(rng.normal(size=(count, 5))) for count in (6, 3, 2))
    chosen, changed, kept = np.array([8, 0, 3, 3, 7]), np.array([4, 2]), first.copy()
    scores = Scores.joined([Scores.of(first), Scores.of(second)])[chosen].changed(changed, others)
    table = np.vstack([first, second])[chosen]
    table[changed] = others
    np.testing.assert_array_equal(scores.table(), table)
    np.testing.assert_array_equal(scores.classes, table.argmax(axis=1))
    np.testing.assert_allclose(scores.confidences, np.exp(table.max(axis=1)))
    np.testing.assert_array_equal(first, kept)
    assert scores.table(chosen[:0]).shape == (0, 5)
