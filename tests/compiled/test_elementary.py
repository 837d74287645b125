import numpy as np
import pytest

from evorun.compiled.elementary import cos_pi, exp2, log2, sin_pi

DRAWS = np.random.default_rng(0).uniform(-1, 1, 3000)


def mapped(function, values):
    return np.array([function(value) for value in values])


@pytest.mark.parametrize("scale", [1e-300, 1e-8, 1, 1e3, 1e9, 1e15, 1e300])
def test_sine_and_cosine(scale):
    x = scale * DRAWS
    angle = np.pi * np.fmod(x, 2)
    assert mapped(sin_pi, x) == pytest.approx(np.sin(angle), abs=1.5e-15 * min(1, scale))
    assert mapped(cos_pi, x) == pytest.approx(np.cos(angle), abs=1.5e-15)


@pytest.mark.parametrize("function", [sin_pi, cos_pi])
def test_waves_keep_nan(function):
    assert np.isnan(mapped(function, [np.nan, np.inf, -np.inf])).all()


@pytest.mark.parametrize("scale", [1e-9, 1, 1022])
def test_powers_and_logarithms(scale):
    x = scale * DRAWS
    assert mapped(exp2, x) == pytest.approx(np.exp2(x), rel=1e-15, abs=0)
    assert mapped(log2, np.exp2(x)) == pytest.approx(np.log2(np.exp2(x)), rel=1e-15, abs=0)
