"""Which stage comes next."""

from dataclasses import dataclass, field

import numpy as np

from evorun.algorithms.numeric.line_search import PATIENCE, LineSearch
from evorun.algorithms.staged.differences import Differences
from evorun.algorithms.staged.evolution_strategy import EvolutionStrategy
from evorun.algorithms.staged.levenberg_marquardt import LevenbergMarquardt
from evorun.algorithms.staged.lq_search import SurrogateSearch
from evorun.algorithms.staged.rbf_search import RadialBasisSearch
from evorun.algorithms.staged.samples import Samples, Shared, Stage
from evorun.algorithms.staged.sqp import SQP
from evorun.algorithms.staged.start import Start
from evorun.compiled import Array

ARCHIVE = 600
LOCAL_SHARE = 0.2
LEAD = 3.0
SIGMA = 0.15
FIRST_SIZE = 33
FROM_BEST=0
SMALL=0.02
ALWAYS_SMALL=0
LAST=10
STALL=30
SWEEPS=2
OPENING = 1
WARM = 0
POLISH_RADIUS = 2e-3


@dataclass
class Schedule:
    """Local searches and CMA-ES take turns."""

    shared: Shared
    strategy: EvolutionStrategy
    lines: LineSearch
    stages: list[str]
    horizon: int
    population: int
    stage: Stage | None
    stage_name: str = "start"
    until: int = 0
    spent: int = 0
    began: int = 0
    paused: Stage | None = None
    effort: dict[str, int] = field(default_factory=lambda: {"local": 0, "global": 0})
    leader: str = "local"
    searches: int = 0
    local_searches: int = 0
    size: int = 0
    rank_before: tuple[float, float] = (np.inf, np.inf)
    refined: tuple[float, float] = (np.inf, np.inf)
    scanned: tuple[float, float] = (np.inf, np.inf)
    purpose: str = "first"
    held: int | None = None
    differences: Differences | None = None
    shape: Array | None = None

    def tell(self, samples: Samples) -> None:
        shared, best = self.shared, samples.best()
        if best.rank < shared.best.rank or (best.rank == shared.best.rank and not shared.best.usable):
            shared.best = best
        if "rbf" in self.stages or "lq_cmaes" in self.stages:
            columns = 1 + len(shared.room)
            modelled = Samples(samples.points, samples.values[:, :columns], samples.costs, samples.violations)
            shared.archive = (shared.archive + modelled)[-ARCHIVE:]
        assert self.stage
        self.stage.tell(samples)

    def ask(self, spent: int) -> Array:
        self.spent = spent
        is_opening = self.searches == 0 and isinstance(self.stage, SQP) and not len(self.shared.room)
        if is_opening and spent > OPENING * self.horizon and self.horizon >= 50 * self.shared.cube.dimension and len(self.stages) > 1:
            self.stage.ended = True
        if self.stage is None or self.stage.ended or (self.stage_name == "lq_cmaes" and spent >= self.pause_at):
            self._change_stage()
        if self.stage is None:
            return np.zeros((0, self.shared.cube.dimension))
        return self.shared.cube.rounded(self.stage.ask())

    pause_at: int = 0
    large: int = 0
    stalled: bool = False
    scan_effort: int = 0
    deviation: float = 1.0

    def _exchange_best(self) -> None:
        record, shared = self.strategy.state.best_of_run, self.shared
        if self.stage is None and (record.violations[0], record.costs[0, 0]) < shared.best.rank:
            values = np.full_like(shared.best.values, np.nan)
            point = shared.cube.rounded(record.genomes[0].copy())
            shared.best = Samples(point, values, record.costs[0, 0], record.violations[0])
        record.genomes[0] = shared.best.points
        record.violations[0], record.costs[0, 0] = shared.best.rank

    def _gained(self, since: tuple[float, float]) -> bool:
        violation, cost = self.shared.best.rank
        return violation < since[0] or since[1] - cost > 1e-6 * abs(cost)

    def _change_stage(self) -> None:
        self._exchange_best()
        shared, last, name = self.shared, self.stage, self.stage_name
        strand = "global" if name in ("cmaes", "lq_cmaes", "line_search") else "local"
        took = self.spent - self.began
        self.effort[strand] += took * (name != 'line_search')
        if self._gained(self.rank_before) and self.purpose != "refine":
            self.leader = strand
        self.began, self.rank_before, self.until = self.spent, shared.best.rank, 0
        if isinstance(last, SurrogateSearch):
            self.paused = last
        if isinstance(last, SQP | LevenbergMarquardt):
            self.refined = shared.best.rank if self.purpose == "refine" or last.current.costs <= shared.best.costs + 1e-6 * abs(shared.best.costs) else self.refined
        if name == "line_search":
            self.scan_effort += took
        if "cmaes" in name:
            cma, g = self.strategy.state, self.strategy.distribution
            deviation = g.sigma * np.sqrt(g.covariance.max())
            self.stalled = deviation > 0.01 and cma.restarts.stagnant_generations > STALL * shared.cube.dimension / 10 and deviation > 0.5 * self.deviation
            self.deviation = deviation
            cma.ended = cma.ended or bool(self.stalled)
        is_paused = self.searches > 0 and not self.strategy.state.ended
        if isinstance(last, Start):
            if self._begin_local(last):
                return
        can_descend = self._can_descend()
        if can_descend and self._gained(self.refined) and not (strand == "global" and is_paused and name != "line_search"):
            self.purpose, self.refined = "refine", shared.best.rank
            if shared.best.usable:
                return self._descend(shared.best)
            return self._run(Start(shared, shared.best.points[None]))
        if "line_search" in self.stages and self._gained(self.scanned) and not (strand == "global" and is_paused) and len(shared.cube.reals) and self.scan_effort <= 0.02 * self.spent:
            if name == "line_search" or self.purpose == "refine" and self.was_scanning:
                pass
            else:
                self.was_scanning = True
                self.lines.count, self.lines.gained = 0, False
                self.lines.lines_left = min(PATIENCE, shared.cube.dimension)
                self.stage, self.stage_name, self.until = None, "line_search", self.spent + SWEEPS * 79 * shared.cube.dimension
                return
        if self.was_scanning:
            self.scanned, self.was_scanning = shared.best.rank, False
        has_global = "cmaes" in self.stages or "lq_cmaes" in self.stages
        has_local = can_descend or "rbf" in self.stages
        odds = LOCAL_SHARE / (1 - LOCAL_SHARE) * (LEAD if self.leader == "local" else 1 / LEAD)
        if len(shared.room) or len(shared.cube.discrete) or len(shared.best.values) > 1:
            odds = 2.0 if self.horizon > 200 * shared.cube.dimension else 1e9
        if has_local and (not has_global or self.effort["local"] < odds * self.effort["global"] or odds > 1e8):
            return self._restart_local()
        self._go_global(is_paused, odds)

    was_scanning: bool = False

    def _can_descend(self) -> bool:
        wanted = "sqp" in self.stages or "levenberg_marquardt" in self.stages
        return wanted and len(self.shared.cube.reals) > 0 and not self.shared.is_noisy

    def _run(self, stage: Stage) -> None:
        self.stage, self.stage_name = stage, stage.name

    def _descend(self, start: Samples) -> None:
        has_residuals = len(start.values) > 1 + len(self.shared.room)
        method = LevenbergMarquardt if has_residuals and "levenberg_marquardt" in self.stages else SQP
        self._run(method(self.shared, start, Differences.for_precision(self.shared.precision)))

    def _begin_local(self, start: Start) -> bool:
        assert start.best
        has_residuals = len(start.best.values) > 1 + len(self.shared.room) and self._can_descend()
        if "rbf" in self.stages and self.purpose != "refine" and (len(self.shared.cube.discrete) or not has_residuals) and self.spent < 400:
            least = POLISH_RADIUS if len(self.stages) > 1 else 1e-7
            self._run(RadialBasisSearch(self.shared, start.best, least, held=self.held))
        elif start.best.usable and self._can_descend():
            self._descend(start.best)
        else:
            return False
        return True

    def _restart_local(self) -> None:
        shared, rng, cube = self.shared, self.shared.rng, self.shared.cube
        self.purpose, self.held = "restart", None
        self.local_searches += 1
        points = cube.sample(rng, shared.batch)
        if len(cube.discrete) and rng.random() < 0.8:
            self.held = int(rng.integers(len(cube.discrete)))
            points = np.array([cube.neighbour(shared.best.points, self.held, rng) for _ in points])
        elif self.local_searches % 2 == 0 and len(shared.room):
            kept = rng.random(points.shape) > 1 / cube.dimension
            kept[:, rng.integers(cube.dimension)] = False
            points = np.where(kept, shared.best.points, points)
        self._run(Start(shared, points))

    def _go_global(self, is_paused: bool, odds: float) -> None:
        shared, n = self.shared, self.shared.cube.dimension
        self.purpose = "global"
        if not is_paused:
            sigma = SIGMA
            capacity = len(self.strategy.state.batch.genomes)
            if self.searches == 0:
                size = min(max(self.population, self.horizon // (FIRST_SIZE * n)), 6 * self.population)
                mean = shared.best.points if size == self.population or FROM_BEST else shared.cube.sample(shared.rng, 1, 0.2)[0]
                self.large = size
            elif self.searches % 2 and SMALL and (self.stalled or ALWAYS_SMALL):
                size, mean, sigma = max(self.population, self.large * 2 // 3), shared.best.points, SMALL
            else:
                self.large = min(2 * self.large, max(self.population, (self.horizon - self.spent) // (LAST * n)))
                size, mean = self.large, shared.cube.sample(shared.rng, 1, 0.5)[0]
            self.size = shared.whole_batches(size) if shared.whole_batches(size) <= capacity else self.population
            self.searches += 1
            self.strategy.begin(mean, self.size, sigma)
            self.paused = None
        self.pause_at = self.spent + max(self.horizon // 16, 100 * n)
        if "lq_cmaes" in self.stages:
            recent = shared.archive[:0]
            self._run(self.paused or SurrogateSearch(shared, self.strategy, recent))
        else:
            self.stage, self.stage_name, self.until = None, "cmaes", self.pause_at


SAVED_CLASSES = (Schedule, Shared, Samples, Differences, Start, SQP, LevenbergMarquardt, RadialBasisSearch, SurrogateSearch)
