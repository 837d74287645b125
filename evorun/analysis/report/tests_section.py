"""The report's statistical tests."""

import numpy as np

from evorun.analysis import significance
from evorun.analysis.cautions import some_of
from evorun.analysis.ranking import mean_ranks, scores
from evorun.analysis.report.page import Page
from evorun.analysis.report.study_figures import rank_diagram
from evorun.analysis.significance import ALPHA, MAX_METHODS_PAIRED, Comparison
from evorun.analysis.study import Cell, Study
from evorun.analysis.tables import Entry, Table


def _verdict(comparison: Comparison, names: list[str], first_is_better: bool) -> Entry:
    if comparison.significant:
        winner = names[comparison.first if first_is_better else comparison.second]
        return Entry(f"{winner} is better", strong=True)
    return Entry("sample too small" if comparison.too_small else "no difference shown")


def _figures(comparison: Comparison) -> list[Entry]:
    p_values = (Entry(p, digits=3) for p in (comparison.p, comparison.corrected_p))
    return [*p_values, Entry(comparison.effect, f"{comparison.effect:.2f}")]


class SignificanceTests:
    """The tests between a study's methods: on each problem, and over all problems."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._within = {
            problem: significance.compare_runs(
                [cell.ranked_costs for cell in cells],
                np.argsort([cell.median_ranked_cost for cell in cells], kind="stable").tolist(),
            )
            for problem, cells in study.problems.items()
            if len(cells) > 1
        }
        self._scores = scores(study)
        self._across: list[Comparison] = []
        self._friedman = None
        if min(self._scores.shape) > 1:
            self._ranks = mean_ranks(self._scores)
            self._best_first = self._ranks.argsort(kind="stable").tolist()
            self._across = significance.compare_over_problems(self._scores, self._best_first)
            self._friedman = significance.friedman(self._scores) if len(study.methods) > 2 else None

    def leaders(self, problem: str) -> list[Cell]:
        """The best median, and those that a test had the power to tell from it but did not."""
        cells, family = self._study.problems[problem], self._within.get(problem, [])
        if not family:
            return []
        best = family[0].first
        alike = [c.second for c in family if c.first == best and not (c.significant or c.too_small)]
        tied = [cell for cell in cells if cell.median_ranked_cost == cells[best].median_ranked_cost]
        return [*tied, *(cells[at] for at in alike)]

    def cautions(self) -> list[str]:
        found = []
        if few := [p for p, family in self._within.items() if any(c.too_small for c in family)]:
            found.append(
                f"Samples too small to judge on {some_of(few)}: with so few runs, no outcome "
                f"could be significant at {ALPHA}. Raise repeats."
            )
        if weak := [comparison for comparison in self._across if comparison.too_small]:
            found.append(
                f"Sample too small to judge over problems: with {len(self._scores)} of them, "
                f"Wilcoxon's test cannot go below p = {weak[0].least_p:.3g}, even before its "
                f"correction for {len(self._across)} comparison(s). Add problems."
            )
        return found

    def describe(self, page: Page) -> None:
        if self._within:
            page.add("heading", "Tests")
        if len(self._study.methods) > MAX_METHODS_PAIRED:
            page.add("text", f"With over {MAX_METHODS_PAIRED} methods, each meets only the best.")
        if self._across:
            self._describe_across(page)
        if self._within:
            self._describe_within(page)

    def _describe_across(self, page: Page) -> None:
        methods, (problems, count) = self._study.methods, self._scores.shape
        go_on = True
        if self._friedman:
            statistic, p = self._friedman
            go_on = p < ALPHA
            row = [count, problems, statistic, count - 1, Entry(p, digits=3)]
            header = ["methods", "problems", "chi-squared", "degrees of freedom", "p"]
            finding = (
                "The methods differ." if go_on else "It shows no difference, so no pair counts."
            )
            caption = f"Friedman's test on the median of each method on each problem. {finding}"
            page.table("friedman", Table(header, [row]), caption)
        rows = []
        for each in self._across:
            first, second = self._scores[:, each.first], self._scores[:, each.second]
            record = (int(o.sum()) for o in (first < second, first == second, first > second))
            verdict = _verdict(each, methods, each.effect > 0)
            verdict = verdict if go_on or each.too_small else Entry("no difference shown")
            rows.append(
                [methods[each.first], methods[each.second], *record, *_figures(each), verdict]
            )
        header = ["method", "against", "wins", "ties", "losses", "p", "Holm p", "effect", "verdict"]
        caption = (
            "Wilcoxon's two-sided signed-rank test over problems, with Holm's correction. The "
            "effect is the rank-biserial correlation: 1 if the first method wins on every problem."
        )
        page.table("wilcoxon", Table(header, rows), caption)
        if count <= MAX_METHODS_PAIRED:
            different = {(c.first, c.second) for c in self._across if c.significant and go_on}
            figure = rank_diagram(
                [methods[at] for at in self._best_first],
                self._ranks[self._best_first],
                significance.alike_spans(self._best_first, different),
                significance.critical_difference(count, problems),
            )
            caption = "Mean ranks. A bar joins methods that the tests above do not tell apart."
            page.figure("critical-difference", figure, caption)

    def _describe_within(self, page: Page) -> None:
        rows = []
        for problem, family in self._within.items():
            names = [cell.method for cell in self._study.problems[problem]]
            for each in family:
                pair = names[each.first], names[each.second]
                rows.append(
                    [problem, *pair, *_figures(each), _verdict(each, names, each.effect > 0.5)]
                )
        header = ["problem", "method", "against", "p", "Holm p", "A", "verdict"]
        caption = (
            "The two-sided Mann-Whitney test on the runs, with Holm's correction within each "
            "problem. A is Vargha and Delaney's effect: the chance that the first's run wins."
        )
        page.table("mann-whitney", Table(header, rows), caption)
