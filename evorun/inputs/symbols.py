"""A sequence of symbols, written as letters, as words, or one a line."""

import re
from collections import Counter
from itertools import chain
from pathlib import Path

from evorun.errors import InputError
from evorun.inputs.labels import usual_spellings
from evorun.inputs.text import read_text

# Letters are wrapped at this width or more, and a column has at least this many rows.
LONG = 10
MOST_TITLES = 5
_NO_SYMBOLS = re.compile(r'\s*# |```|"?sep=."?$')
_WORD = re.compile(r'"([^"]*)"|([^\s,;|"]+)')


def _words(line: str) -> list[str]:
    return [word for quoted, bare in _WORD.findall(line) if (word := quoted.strip() or bare)]


def symbols_in(line: str) -> list[str]:
    words = _words(line)
    return list(words[0]) if len(words) == 1 else words


def _are_letters(rows: list[list[str]]) -> bool:
    # The lower half, since titles stand at the top.
    body = rows[len(rows) // 2 :]
    widths = {len(row[0]) for row in body[:-1]}
    wrapped = len(widths) == 1 and min(widths) >= LONG
    return all(len(row) == 1 for row in body) and (len(rows) < LONG or wrapped)


def _are_phrases(rows: list[list[str]]) -> bool:
    """One symbol a line, of which some have spaces. Wrapped words would fill every line."""
    single = sum(len(row) == 1 for row in rows)
    return len(rows) >= LONG and 4 * single >= len(rows)


def _spelt_alike(rows: list[list[str]]) -> list[list[str]]:
    """Words are matched as a column's labels are. A single letter's case always counts."""
    counts = Counter(chain.from_iterable(rows))
    words = {word: word.rstrip(".") or word for word in counts if len(word) > 1}
    usual = usual_spellings(list(words.values()), [counts[word] for word in words])
    return [[usual[words[word]] if word in words else word for word in row] for row in rows]


def _below_titles(rows: list[list[str]]) -> list[list[str]]:
    """A title is mostly of symbols that never come again."""
    later = Counter(chain.from_iterable(rows))
    for start, row in enumerate(rows[:MOST_TITLES]):
        later -= Counter(row)
        if later.total() <= len(row) or 2 * len(set(row) & later.keys()) >= len(set(row)):
            return rows[start:]
    return rows


def read_symbols(path: Path) -> list[str]:
    lines = (line for line in read_text(path).split("\n") if not _NO_SYMBOLS.match(line))
    rows = list(filter(None, map(_words, lines)))
    if _are_letters(rows):
        rows = [list("".join(row)) for row in rows]
    elif _are_phrases(rows):
        rows = [[" ".join(row)] for row in rows]
    rows = _below_titles(_spelt_alike(rows))
    body = rows[len(rows) // 2 :]
    alike = len(rows) >= LONG and len(set(map(len, body))) == 1 and 1 < len(body[0]) < LONG
    if alike and {row[0] for row in body}.isdisjoint(row[-1] for row in body):
        raise InputError(
            f"{path} looks like a table. Name the sequence's column in problem.target, or write "
            "the symbols on one line."
        )
    return list(chain.from_iterable(rows))
