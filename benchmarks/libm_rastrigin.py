"""The evorun command, with libm's cosine in Rastrigin: it shows what the polynomial is worth."""

import math

from evorun.problems.functions.multimodal import Rastrigin

from evorun.cli.main import main
from evorun.compiled import summing_kernel


@summing_kernel
def with_libm(shift, x):
    total = 10.0 * len(x)
    for i in range(len(x)):
        z = x[i] - shift.offsets[i]
        total += z * z - 10.0 * math.cos(2.0 * math.pi * z)
    return total


if __name__ == "__main__":
    Rastrigin.formula = with_libm
    raise SystemExit(main())
