import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evorun.engine.ordering import order_by, rank_keys

KEYS = st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 1.0, np.inf]) | st.floats(0, 1)


@given(st.lists(KEYS, max_size=30), st.integers(0, 20), st.integers(0, 2**32))
def test_keys_are_ranked_as_by_a_stable_sort(values, copies, seed):
    rng = np.random.default_rng(seed)
    keys = rng.permutation(np.r_[values * copies, 1 + 1e-12 * rng.random(3 * copies)])
    order = np.zeros(len(keys), np.int64)
    rank_keys(keys, order)
    assert order.tolist() == keys.argsort(kind="stable").tolist()


def test_some_places_are_sorted_and_ties_keep_their_order():
    order = np.array([4, 3, 0, 1])
    order_by(np.array([2.0, -1.0, 9.0, 2.0, 5.0]), order)
    assert order.tolist() == [1, 3, 0, 4]
