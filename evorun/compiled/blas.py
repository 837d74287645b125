"""Linear algebra on one thread, whatever the process has been set to."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


@cache
def _libraries() -> Any:
    # SciPy has a library of its own, which must be loaded to be found.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[Any]:
    """More threads would round differently, and on small matrices only wait for each other."""
    limiter: AbstractContextManager[Any] = _libraries().limit(limits=1)
    return limiter
