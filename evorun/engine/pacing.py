"""How much work to do between two looks at the world, and on how many cores.

Neither changes a result, so both are simply set from the clock.
"""

from evorun.compiled.parallel import ThreadPool

# The loop comes back this often for logs, progress, signals and the clock.
SLICE_SECONDS = 0.05
SLICE_GROWTH = 32
# Where evaluations hide inner work, a quick one says little about the next.
HEAVY_SLICE_GROWTH = 2
# Waking threads costs from a microsecond to a millisecond, by machine and load. So a short slice
# now and then tries the other way, unless a batch is long enough to leave no doubt.
TRIAL_SHARE = 1 / 8
SLICES_PER_TRIAL = 16
# The first trial also pays for starting the threads, so more follow soon.
EARLY_TRIALS = (1, 3, 7)
SURELY_WORTH_THREADS_SECONDS = 0.02


class Pacer:
    """Chooses the evaluations and the threads of the next slice."""

    def __init__(self, thread_pool: ThreadPool, threads: int, heavy: bool = False) -> None:
        """Heavy work has all the threads from the start."""
        self.allowance = 1
        self._growth = HEAVY_SLICE_GROWTH if heavy else SLICE_GROWTH
        # The threads to choose between using and not using.
        self._pool, self._threads = thread_pool, 1 if heavy else threads
        if heavy and threads > 1:
            thread_pool.resize(threads)
        self._rates: dict[int, float] = {}
        self._timed_slices = 0

    def note(self, evaluations: int, seconds: float, seconds_left: float, batch_size: int) -> None:
        """Plan the next slice from the last."""
        rate, wanted = evaluations / seconds, min(SLICE_SECONDS, seconds_left)
        if self._threads > 1 and seconds > TRIAL_SHARE * SLICE_SECONDS / 4:
            self._rates[self._pool.threads] = rate
            self._timed_slices += 1
            threads = max(self._rates, key=self._rates.__getitem__)
            if batch_size / rate > SURELY_WORTH_THREADS_SECONDS:
                threads = self._threads
            elif self._timed_slices in EARLY_TRIALS or self._timed_slices % SLICES_PER_TRIAL == 0:
                threads, wanted = self._threads if threads == 1 else 1, TRIAL_SHARE * wanted
            self._pool.resize(threads)
        fitting = int(min(rate * wanted, self._growth * evaluations))
        self.allowance = max(self._pool.threads, fitting)
