"""Plain text for the terminal, for commands that cannot afford to import rich."""

import sys
from collections.abc import Sequence
from functools import cache


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


say_once = cache(say)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
