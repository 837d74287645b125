"""A search whose scores are noisy. It ends with draws that choose its answer and estimate it."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from evorun.compiled import Array, Routine
from evorun.engine.closing_draws import ClosingDraws
from evorun.engine.closing_schedule import REPLAY, TEST, ClosingHistory, ClosingSchedule
from evorun.engine.estimates import Estimate, draw, typical_details
from evorun.engine.finalists import candidates, rows_of, valid_in_order, watch_best_draws
from evorun.engine.fronts import hypervolume
from evorun.engine.logbook import enter_improvement
from evorun.engine.protocols import DescribesDraws
from evorun.engine.reserve import total_for
from evorun.engine.run_state import STOP_REASONS, stop_code
from evorun.engine.scoring import Score, fitness_sign, objective_sign
from evorun.engine.search import Experiment, Search
from evorun.engine.tables import Columns
from evorun.errors import InputError
from evorun.user_code import shielded

STAGE = b"closing_draws"
MAX_BATCH = 256
# A test goes on to fresh draws only if its winner is this many standard errors past the target.
# They then seldom fail it, so that stopping on them hardly biases their mean.
TEST_MARGIN = 2.0


def _set_last_row(rows: Columns, **values: float) -> None:
    for name, value in values.items():
        rows[name][-1] = value
    if "stage" in rows and rows["stage"].dtype == object:
        rows["stage"][-1] = STAGE


class NoisySearch(Search):
    """The loop keeps the best single draw, which is the answer only until fresh draws give one."""

    def __init__(self, experiment: Experiment, seed: int, cores: int = 1) -> None:
        super().__init__(experiment, seed, cores)
        self._schedule = ClosingSchedule(experiment.termination)
        self._history = ClosingHistory(settings=self._schedule.settings)
        self._draws: ClosingDraws | None = None
        limits = self.loop.limits
        self._target_cost, limits.target_cost = limits.target_cost, -np.inf
        limits.evaluations = self._schedule.search_share

    def _inspector(self) -> Routine:
        self._space = self.encoding.genome_space(self.problem.space)
        self._best_draws = watch_best_draws(self._space, self.state.batch)
        return self._best_draws.routine

    def saved_state(self) -> dict[str, Any]:
        draws = self._draws.dump() if self._draws else {}
        own = draws | {"history": self._history.text()}
        return super().saved_state() | {f"closing.{name}": value for name, value in own.items()}

    def restore(self, saved: Mapping[str, Any]) -> None:
        super().restore(saved)
        own = {k.removeprefix("closing."): v for k, v in saved.items() if k.startswith("closing.")}
        self._draws = ClosingDraws.loaded(own) if "size" in own else None
        history = self._history = ClosingHistory(**json.loads(own["history"]))
        if history.settings != self._schedule.settings:
            history.settings, history.has_changed = self._schedule.settings, True
            history.reason = None
        if self._is_drawing and history.until > self._schedule.total:
            raise InputError(
                f"termination.evaluations={self._schedule.total} is less than the {history.until} "
                "at which the closing draws that are under way end."
            )

    @property
    def _is_drawing(self) -> bool:
        return self._draws is not None and self._draws.done < self._draws.size

    @property
    def is_whole(self) -> bool:
        return self._is_drawing or super().is_whole

    def seconds_needed(self, elapsed: float) -> float:
        """Closing draws are taken to last as long as evaluations do, and are never cut short."""
        if self._is_drawing or self._is_timed_out:
            return 0.0
        spent = self.run_state.evaluations or self.state.batch.size or 1
        return elapsed * total_for(spent) / spent

    @property
    def stop_reason(self) -> str | None:
        history = self._history
        if history.until != self.run_state.evaluations or history.reason == REPLAY:
            return None
        if self._answer and self._meets_target(self.best):
            return "target"
        return None if history.reason == TEST else history.reason

    @property
    def replay_evaluations(self) -> int | list[int] | None:
        history = self._history
        if history.has_changed and history.spans:
            return history.spans
        return history.until if history.reason == "seconds" else None

    def advance(self, evaluations: int) -> None:
        if self.stop_reason:
            return
        if self._is_drawing or self._begins_closing():
            self._draw(MAX_BATCH if self.loop.limits.whole_batches else min(evaluations, MAX_BATCH))
            return
        limits, spent = self.loop.limits, self.run_state.evaluations
        limits.evaluations = spent + 1 if self._is_timed_out else self._schedule.next_pause(spent)
        try:
            super().advance(evaluations)
        finally:
            limits.evaluations = self._schedule.search_share

    def _begins_closing(self) -> bool:
        run_state, history, spent = self.run_state, self._history, self.run_state.evaluations
        reason = STOP_REASONS[stop_code(run_state, self.loop.limits)]
        # A replay cannot stop between asking for a batch and scoring its first member.
        if self._is_timed_out and (run_state.scored or not run_state.pending):
            reason = reason or "seconds"
        may_be_on_target = history.until != spent and self._meets_target(super().best)
        if (due := self._schedule.due(spent, reason, may_be_on_target)) is None:
            return False
        history.reason, end = due
        if self._draws and self._answer:
            # With nothing searched since, the answer stands, and what is left makes it more exact.
            end = end if history.reason in ("evaluations", REPLAY) else spent
            self._draws.extend(end - spent)
        elif end > spent and len(genomes := self._candidates()):
            has_favourite = bool(self.experiment.algorithm.finalists(self.state))
            self._draws = ClosingDraws.among(
                genomes, end - spent, self.problem.objectives, has_favourite
            )
        else:
            end = spent
        history.until = end
        history.spans += [spent, end] * (end > spent)
        return True

    def _candidates(self) -> Array:
        run_state, state, kept = self.run_state, self.state, self._best_draws.best_draws
        members = rows_of(state.population, state.population.size)
        if self.problem.objectives > 1:
            front = rows_of(run_state.front, run_state.front.size)[:2]
            violations = np.full(run_state.front.size, run_state.best.violations[0])
            scored = rows_of(state.batch, run_state.scored if run_state.pending else 0)
            found = list(valid_in_order((*front, violations), members, scored))
        else:
            best_draws = valid_in_order(rows_of(kept, kept.size))
            own = self.experiment.algorithm.finalists(state) if len(best_draws) else []
            found = candidates(self._space, own, best_draws, valid_in_order(members))
        genomes = np.array(found, self._space.dtype).reshape(-1, self._space.length)
        if repair := self._space.repair():
            repair(genomes)
        # Genomes that differ may still be one design, as where reals stand for whole numbers.
        firsts: dict[str, int] = {}
        for row, genome in enumerate(genomes):
            firsts.setdefault(repr(self.problem.solution(self._point(genome))), row)
        return genomes[list(firsts.values())]

    def _draw(self, count: int) -> None:
        draws, run_state, history = self._draws, self.run_state, self._history
        if draws is None or len(finalists := draws.upcoming(count)) == 0:
            return
        with shielded():
            scores, details = draw(self.problem, [*map(self._point, draws.finalists[finalists])])
        draws.record(scores.costs, scores.violations, details)
        if run_state.evaluations == run_state.evaluations_at_generation_end:
            run_state.evaluations_at_generation_end += scores.size
        run_state.evaluations += scores.size
        run_state.invalid += int((scores.violations == np.inf).sum())
        if history.reason == TEST and not (draws.is_choosing or draws.fresh):
            found = draws.estimates(0)
            cautious = [e._replace(costs=e.costs + TEST_MARGIN * e.errors) for e in found]
            if not self._meets_target(self._score_of(cautious)):
                draws.stop()
                history.until = history.spans[-1] = run_state.evaluations

    def _meets_target(self, score: Score | None) -> bool:
        if score is None or score.violation:
            return False
        return fitness_sign(self.problem) * score.fitness <= self._target_cost

    def _score_of(self, estimates: list[Estimate]) -> Score | None:
        costs, reference = np.array([each.costs for each in estimates]), self.run_state.reference
        violation = max(each.violation for each in estimates)
        if not np.isfinite(costs).all():
            return None
        if self.problem.objectives == 1:
            return Score(objective_sign(self.problem) * float(costs[0, 0]), violation)
        return (
            None if np.isnan(reference).any() else Score(hypervolume(costs, reference), violation)
        )

    @property
    def _answer(self) -> list[tuple[Array, Estimate]]:
        """Each genome with its fresh estimate. Empty unless the run's last draws have given one."""
        draws = self._draws
        if draws is None or self._history.spans[-1] != self.run_state.evaluations:
            return []
        found = zip(draws.finalists[draws.left], draws.estimates(draws.first_fresh), strict=True)
        valid = sorted((each for each in found if each[1].draws), key=lambda each: each[1].costs[0])
        least = min((estimate.violation for _, estimate in valid), default=0)
        return [each for each in valid if each[1].violation == least]

    @property
    def best(self) -> Score | None:
        answer = self._answer
        return self._score_of([estimate for _, estimate in answer]) if answer else super().best

    @property
    def best_genome(self) -> Array:
        return answer[0][0] if (answer := self._answer) else super().best_genome

    @property
    def best_point(self) -> Array:
        return self._point(self.best_genome) if self._answer else super().best_point

    def details(self) -> dict[str, Any]:
        if self._draws and self._answer and isinstance(self.problem, DescribesDraws):
            self.problem.remember_details(self.best_point, typical_details(self._draws.details))
        return super().details()

    @property
    def front(self) -> tuple[list[Array], Array]:
        if not (answer := self._answer):
            return super().front
        costs = np.array([estimate.costs for _, estimate in answer])
        return [self._point(genome) for genome, _ in answer], objective_sign(self.problem) * costs

    def uncertainty(self, of_each_point: bool = False) -> dict[str, Any]:
        """With no fresh draws, the best fitness is a single draw of the search."""
        estimates = [estimate for _, estimate in self._answer]
        errors, counts = [e.errors.tolist() for e in estimates], [e.draws for e in estimates]
        if estimates and self.problem.objectives > 1 and of_each_point:
            return {"standard_error": errors, "fresh_draws": counts}
        is_known = self.problem.objectives == 1 and sum(counts) > 1
        return {"standard_error": errors[0][0] if is_known else None, "fresh_draws": sum(counts)}

    @property
    def notes(self) -> list[str]:
        draws = self._draws
        if draws is None or self._history.spans[-1] != self.run_state.evaluations:
            return []
        failed = int((draws.violations[draws.first_fresh :] == np.inf).sum())
        text = f"{failed:,} of the {draws.fresh:,} fresh draws failed, and count in no mean."
        return [text] * (failed > 0)

    @property
    def _has_unlogged_end(self) -> bool:
        return bool(self._answer) or super()._has_unlogged_end

    def closing_generation(self) -> Columns:
        rows = super().closing_generation()
        if self._answer and (best := self.best):
            _set_last_row(rows, best_so_far=best.fitness)
        return rows

    def closing_improvements(self) -> Columns:
        if not (self._answer and (best := self.best)):
            return super().closing_improvements()
        enter_improvement(self.loop.logbook, self.run_state)
        rows = super().closing_improvements()
        _set_last_row(rows, best_fitness=best.fitness, violation=best.violation)
        return rows


def search_for(experiment: Experiment, seed: int, cores: int = 1) -> Search:
    kind = Search if experiment.problem.traits.repeatable else NoisySearch
    return kind(experiment, seed, cores)
