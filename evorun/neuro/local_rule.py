"""A learning rule that knows only what is at one connection (Chalmers 1990)."""

from evorun.compiled import Array, inline

TERMS = ("w", "x", "y", "t", "w*x", "w*y", "w*t", "x*y", "x*t", "y*t")


@inline
def local_change(rule: Array, w: float, x: float, y: float, t: float) -> float:
    """Of the weight w, from its input x, its node's output y and the target t."""
    single = rule[0] * w + rule[1] * x + rule[2] * y + rule[3] * t
    with_weight = w * (rule[4] * x + rule[5] * y + rule[6] * t)
    return float(single + with_weight + x * (rule[7] * y + rule[8] * t) + rule[9] * y * t)


def rule_text(rule: Array) -> str:
    return "change = " + " ".join(f"{k:+.4g}*{term}" for k, term in zip(rule, TERMS, strict=True))
