"""Running independent pieces of compiled work on several cores."""

import numba

from evorun.compiled.kernels import Kernel, inline
from evorun.compiled.structs import Routine, Struct


class ThreadPool(Struct):
    """Results never depend on `threads`, so it can change between any two steps of a run."""

    threads: int = 1

    def resize(self, threads: int) -> None:
        self.threads = min(threads, numba.config.NUMBA_NUM_THREADS)
        vars(self).setdefault("_callers_threads", numba.get_num_threads())
        numba.set_num_threads(self.threads)

    def release(self) -> None:
        """Numba's count of threads also holds for the caller's own code."""
        if threads := vars(self).pop("_callers_threads", None):
            numba.set_num_threads(threads)


def threads_launched() -> bool:
    """Once they are, a forked child cannot use threads of its own."""
    try:
        return bool(numba.threading_layer())
    except ValueError:
        return False


def _spread(work: Routine, pieces: int) -> None:
    for piece in numba.prange(pieces):
        work(numba.int64(piece))


_spread_over_threads = Kernel(_spread, parallel=True)


@inline
def for_each(thread_pool: ThreadPool, work: Routine, pieces: int) -> None:
    """Call work(0), work(1) and so on. No piece may touch what another one writes."""
    if thread_pool.threads > 1:
        _spread_over_threads(work, pieces)
    else:
        for piece in range(pieces):
            work(piece)
