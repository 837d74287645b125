"""Rank tests on costs, after Demšar (2006) and Benavoli, Corani and Mangili (2016)."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from evorun.analysis.study import HUGE, Numbers

ALPHA = 0.05
# With more methods than this, each is compared with the best alone.
MAX_METHODS_PAIRED = 16


@dataclass(frozen=True)
class Comparison:
    """A significance test between two methods, which are given by their places in a list."""

    first: int
    second: int
    p: float
    # The least that the test could have given for samples of this size.
    least_p: float
    effect: float
    # After Holm's correction for the family that it belongs to.
    corrected_p: float = math.nan
    too_small: bool = False

    @property
    def significant(self) -> bool:
        return self.corrected_p < ALPHA


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return list(np.minimum(stepped, 1.0)[order.argsort()].tolist())


def _corrected(family: list[Comparison]) -> list[Comparison]:
    corrected = holm([comparison.p for comparison in family])
    return [
        replace(each, corrected_p=p, too_small=p >= ALPHA <= each.least_p * len(family))
        for each, p in zip(family, corrected, strict=True)
    ]


def _pairs(best_first: list[int]) -> list[tuple[int, int]]:
    if len(best_first) > MAX_METHODS_PAIRED:
        return [(best_first[0], other) for other in best_first[1:]]
    return list(itertools.combinations(best_first, 2))


def mann_whitney(first: Numbers, second: Numbers, alternative: str = "two-sided") -> Comparison:
    """The effect is Vargha and Delaney's A: the chance that a run of the first is the better."""
    sides = 2 if alternative == "two-sided" else 1
    least = min(1.0, sides / math.comb(len(first) + len(second), min(len(first), len(second), 60)))
    # Ranks are finite whatever the costs.
    ranked = stats.rankdata(np.concatenate([first, second]))
    if np.ptp(ranked) == 0:
        return Comparison(0, 1, 1.0, least, 0.5)
    result = stats.mannwhitneyu(*np.split(ranked, [len(first)]), alternative=alternative)
    effect = 1 - float(result.statistic) / (len(first) * len(second))
    # With ties SciPy approximates, and could promise more than so few runs can show.
    return Comparison(0, 1, max(float(result.pvalue), least), least, effect)


def wilcoxon(first: Numbers, second: Numbers) -> Comparison:
    """The effect is the rank-biserial correlation: 1 if the first is better on every problem."""
    gains = np.minimum(second, HUGE) - np.minimum(first, HUGE)
    least = min(1.0, 2.0 ** (1 - len(gains)))
    gains = gains[gains != 0]
    if len(gains) == 0:
        return Comparison(0, 1, 1.0, least, 0.0)
    signed = np.sign(gains) * stats.rankdata(abs(gains))
    effect = float(signed.sum() / abs(signed).sum())
    p = float(stats.wilcoxon(signed).pvalue) if len(gains) > 1 else 1.0
    return Comparison(0, 1, p, least, effect)


def compare_runs(samples: list[Numbers], best_first: list[int]) -> list[Comparison]:
    """The methods on one problem."""
    return _corrected(
        [
            replace(mann_whitney(samples[a], samples[b]), first=a, second=b)
            for a, b in _pairs(best_first)
        ]
    )


def compare_over_problems(scores: Numbers, best_first: list[int]) -> list[Comparison]:
    """`scores` has a row for each problem and a column for each method."""
    return _corrected(
        [
            replace(wilcoxon(scores[:, a], scores[:, b]), first=a, second=b)
            for a, b in _pairs(best_first)
        ]
    )


def friedman(scores: Numbers) -> tuple[float, float]:
    """The statistic and its p-value, for three methods or more."""
    ranked = stats.rankdata(scores, axis=1)
    if np.ptp(ranked) == 0:
        return 0.0, 1.0
    result = stats.friedmanchisquare(*ranked.T)
    return float(result.statistic), float(result.pvalue)


def critical_difference(methods: int, problems: int) -> float:
    """Nemenyi's: the gap in mean rank that is significant at ALPHA."""
    quantile = stats.studentized_range.ppf(1 - ALPHA, methods, np.inf)
    return float(quantile * math.sqrt(methods * (methods + 1) / (12 * problems)))


def alike_spans(best_first: list[int], different: set[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest stretches of places, from first to last, in which no two methods differ."""
    spans: list[tuple[int, int]] = []
    for start in range(len(best_first)):
        end = start
        while end + 1 < len(best_first) and not any(
            (method, best_first[end + 1]) in different for method in best_first[start : end + 1]
        ):
            end += 1
        if end > max(start, spans[-1][1] if spans else 0):
            spans.append((start, end))
    return spans
