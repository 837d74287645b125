"""The constants that count as simple: whole numbers, small fractions, and multiples of π."""

import math
from fractions import Fraction

# By value: the fraction, and the power of π that it multiplies.
SIMPLE = {
    float(fraction) * math.pi**power: (fraction, power)
    for fraction, power in (
        *((Fraction(top), 0) for top in range(1, 13)),
        *((Fraction(top, bottom), 0) for bottom in (2, 3, 4, 5, 10) for top in range(1, 10)),
        *((Fraction(1, bottom), 0) for bottom in (6, 8)),
        *((Fraction(top, bottom), 1) for top in (1, 2, 4) for bottom in (1, 2, 3)),
        *((Fraction(1, bottom), -1) for bottom in (1, 2, 4)),
    )
}
