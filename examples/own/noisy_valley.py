"""Rosenbrock's valley, measured with an error. Its mean is least at (1, 1), where it is 0."""

import numpy as np


def cost(x):
    return 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2 + np.random.randn()
