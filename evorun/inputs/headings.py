"""What the name of a column says about it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from evorun.errors import InputError, suggest
from evorun.inputs.cells import folded, text_of

# The words for each part of a time, in the order in which the parts make a date.
TIME_PARTS = {
    "year": "year yr yyyy jahr année annee año ano anno jaar år rok год 年 年份 年度",
    "quarter": "quarter qtr quartal trimestre 季度",
    "month": "month mon mo monat mois mes mês mese maand месяц 月 月份",
    "day": "day dd tag jour día dia giorno dag день 日",
    "hour": "hour hr stunde heure hora 时",
    "minute": "minute min",
}
_DATE = "date timestamp datetime datum fecha дата 日期 日付"
_TIME = "time period week epoch zeit temps 时间"
_CODE = "id uid uuid guid code zip zipcode postcode plz sku isbn 编号"
_SERIAL = "ref reference serial key ticket invoice phone"
_NUMBER = "no nr num number # 号"
_NUMBERED = "order invoice customer account serial ticket phone part item case sample patient"
_COUNTER = "row index idx rownames obs observation record entry line sno sn seq unnamed lfd 序号"
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*|#")


def words_of(name: str) -> list[str]:
    """As in "X (km)", "stop_lat" or "PassengerId"."""
    return [folded(word) for word in _WORD.findall(name)]


def _has(words: Iterable[str], *vocabularies: str) -> bool:
    return not set(" ".join(vocabularies).split()).isdisjoint(words)


def time_part(name: str) -> str | None:
    return next((part for part, said in TIME_PARTS.items() if folded(name) in said.split()), None)


def names_a_time(name: str) -> bool:
    words = words_of(name)
    calendar = (TIME_PARTS[part] for part in ("year", "quarter", "month", "day"))
    ends = words[:1] + words[-1:]
    return name == "t" or ("per" not in words and _has(ends, _DATE, _TIME, *calendar))


def names_a_date(name: str) -> bool:
    return _has(words_of(name), _DATE)


def names_a_code(name: str) -> bool:
    """Whose digits are no quantity, however often they repeat."""
    return _has(words_of(name)[-1:], _CODE) or words_of(name)[:1] == ["id"]


def names_an_identifier(name: str) -> bool:
    words = words_of(name)
    numbered = _has(words[-1:], _NUMBER) and _has(words[:-1], _NUMBERED)
    return names_a_code(name) or numbered or _has(words[-1:], _SERIAL)


def names_row_numbers(name: str) -> bool:
    words = words_of(name)
    return _has(words[-1:], _NUMBER, _NUMBERED, _COUNTER) or names_an_identifier(name)


def plain_name(name: str) -> str:
    """Without what people vary: letter case, spacing, and a comment's mark before a header."""
    return folded(text_of(name)).removeprefix("#").strip()


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str | None]:
    """For each that is wanted: the name itself, or else the only one that is like it."""
    exact, alike = set(names), defaultdict(list)
    for name in names:
        alike[plain_name(name)].append(name)
    found = {name: [name] if name in exact else alike[plain_name(name)] for name in wanted}
    return {name: own[0] if len(own) == 1 else None for name, own in found.items()}


def match_name(wanted: str, names: Collection[str]) -> str | None:
    return match_names([wanted], names)[wanted]


def find_name(wanted: str, names: Sequence[str], owner: str, noun: str = "column") -> str:
    """One of the names, given in any letter case or by its position, from 1 or from -1."""
    if (name := match_name(wanted, names)) is not None:
        return name
    if re.fullmatch(r"-?[1-9]\d{0,8}", wanted) and abs(int(wanted)) <= len(names):
        return names[int(wanted) - (int(wanted) > 0)]
    hint = suggest(wanted, names[:30])
    raise InputError(f"{owner} has no {noun} '{wanted}'. {hint} Or count from 1.")
