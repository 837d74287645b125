import math
from collections import Counter

import numpy as np
import pytest

from evorun.engine import random


@pytest.mark.parametrize("seed", [0, 1, 2**40])
def test_the_stream_is_numpys(seed):
    rng, reference = random.seeded_stream(seed), np.random.SFC64(seed)
    assert [random.next_word(rng) for _ in range(50)] == reference.random_raw(50).tolist()
    assert [random.uniform(rng) for _ in range(50)] == [*np.random.Generator(reference).random(50)]


@pytest.mark.parametrize(
    ("draw", "cdf"),
    [
        (random.normal, lambda x: (1 + math.erf(x / math.sqrt(2))) / 2),
        (random.exponential, lambda x: 1 - math.exp(-x)),
    ],
)
def test_distributions(draw, cdf):
    rng = random.seeded_stream(0)
    values = np.array([draw(rng) for _ in range(40_000)])
    assert np.sort(list(map(cdf, values))) == pytest.approx(np.linspace(0, 1, 40_000), abs=0.01)
    for lag in (1, random.POOL_SIZE // 2):
        assert abs(np.corrcoef(values[lag:], values[:-lag])[0, 1]) < 0.02


@pytest.mark.parametrize("probability", [0.0, 0.003, 0.5, 0.9, 1.0])
def test_mask_bits_are_independent_with_the_right_rate(probability):
    rng = random.seeded_stream(0)
    counts = [random.random_mask(rng, probability, 40).bit_count() for _ in range(20_000)]
    assert np.mean(counts) == pytest.approx(40 * probability, abs=0.06)
    assert np.var(counts) == pytest.approx(40 * probability * (1 - probability), rel=0.08)


def test_shuffles_and_pairs_are_uniform():
    rng, orders = random.seeded_stream(0), np.tile(np.arange(3), (6000, 1))
    for order in orders:
        random.shuffle(rng, order)
    pairs = Counter(random.distinct_pair(rng, 4) for _ in range(6000))
    for counts in (Counter(map(tuple, orders)), pairs):
        assert list(counts.values()) == pytest.approx([1000] * 6, rel=0.12)
