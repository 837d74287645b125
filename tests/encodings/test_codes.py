import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorun.encodings.bit_codes import BinaryCode, GrayCode
from evorun.encodings.integers import Integers
from evorun.encodings.permutations import Permutations
from evorun.encodings.random_keys import RandomKeys
from evorun.encodings.reals import Reals


def decoded(encoding, space, genome):
    point = space.row()
    encoding.decoder(space)(np.array(genome, encoding.genome_space(space).dtype), point)
    return point.tolist()


def test_codes_by_hand():
    space, genome = Reals.between([0, -7], [14, 0], 2), [1, 1, 0, 0, 1, 1]
    assert decoded(BinaryCode(bits=3), space, genome) == [12, -4]
    assert decoded(GrayCode(bits=3), space, genome) == [8, -5]


def test_gray_neighbours_differ_in_one_bit():
    codes = [GrayCode(bits=1).encode(Integers.between(0, 63, 1), np.array([n])) for n in range(64)]
    assert ((np.diff(codes, axis=0) != 0).sum(axis=1) == 1).all()


@pytest.mark.parametrize("code", [BinaryCode, GrayCode])
@given(low=st.integers(-50, 50), span=st.integers(1, 40))
def test_every_whole_number_has_one_or_two_codes(code, low, span):
    encoding, space = code(bits=16), Integers.between(low, low + span, 1)
    genomes = itertools.product((0, 1), repeat=encoding.genome_space(space).length)
    values, counts = np.unique([decoded(encoding, space, g) for g in genomes], return_counts=True)
    assert values.tolist() == list(range(low, low + span + 1))
    assert counts.max() <= 2
    for value in values:
        assert decoded(encoding, space, encoding.encode(space, np.array([value]))) == [value]


@pytest.mark.parametrize("code", [BinaryCode, GrayCode])
@given(bits=st.integers(1, 52), value=st.floats(-0.1, 0.7))
def test_a_real_comes_back_within_half_a_step_and_in_bounds(code, bits, value):
    encoding, space = code(bits=bits), Reals.between(-0.1, 0.7, 1)
    (back,) = decoded(encoding, space, encoding.encode(space, np.array([value])))
    assert -0.1 <= back <= 0.7
    assert abs(back - value) <= 0.4 / (2**bits - 1) + 1e-15


def test_random_keys_by_hand():
    assert decoded(
        RandomKeys(repair="reflect"), Permutations(5), [0.46, 0.91, 0.33, 0.75, 0.33]
    ) == [2, 4, 0, 3, 1]


@given(st.permutations(range(30)))
def test_an_order_comes_back_from_its_keys(order):
    space = Permutations(30)
    assert (
        decoded(
            RandomKeys(repair="reflect"),
            space,
            RandomKeys(repair="reflect").encode(space, np.array(order)),
        )
        == order
    )
