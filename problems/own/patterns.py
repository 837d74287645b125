"""problem.patterns: picking a program's results from its own text, with regular expressions."""

import math
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from evorun.problems.own.calls import Reply
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from evorun.settings import Omissible, Real, Settings

MAX_SHOWN = 80
# Fortran writes D for E, and leaves the letter out before an exponent of three digits.
_NUMBER = re.compile(
    r"(?P<digits>[-+]?(?:\d+\.?\d*|\.\d+))"
    r"(?:[ed](?P<exponent>[-+]?\d+)|(?<=\.\d|\d\d)(?P<bare>[-+]\d{3})(?![\d.]))?",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"[ed][-+]?\d+", re.IGNORECASE)
_NOT_FINITE = re.compile(r"[-+]?(?:nan[qs]?|inf(?:inity)?)\b|[-+]?1\.#", re.IGNORECASE)
# As in 1,234.5 or 12:30, where the first digits alone would be a wrong answer.
_MORE_DIGITS = re.compile(r"[-+.,:'/_]\d")


class UnreadableError(Exception):
    """A pattern has found no number."""


def number_in(text: str) -> float | None:
    """The number that the text starts with. A unit or a full stop may follow it."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NOT_FINITE.match(text):
        return math.nan
    found = _NUMBER.match(text)
    if not found or _MORE_DIGITS.match(text, found.end()):
        return None
    if found["bare"] and "." not in found["digits"]:
        return None
    return float(f"{found['digits']}e{found['exponent'] or found['bare'] or 0}")


def _regular_expression(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"this is no regular expression ({error})") from error
    if not groups:
        raise ValueError(r"put the value in round brackets, as in 'Drag = (\S+)'")
    return pattern


def _captured(match: re.Match[str]) -> str:
    """The first group that took part, with an exponent that the group has stopped short of."""
    group = next((at for at, text in enumerate(match.groups(), 1) if text is not None), None)
    if group is None:
        return ""
    exponent = _EXPONENT.match(match.string, match.end(group))
    return match[group] + (exponent[0] if exponent else "")


class Pattern(Settings):
    """One value in the text. It can be given as the regular expression alone."""

    pattern: Annotated[str, AfterValidator(_regular_expression)]

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Pattern) else {"pattern": given}

    def _matches(self, text: str) -> Iterator[re.Match[str]]:
        matches = re.finditer(self.pattern, text, re.MULTILINE)
        if (first := next(matches, None)) is None:
            raise UnreadableError(f"nothing matches the pattern '{self.pattern}'")
        yield first
        yield from matches

    def _number(self, found: str) -> float:
        if (number := number_in(found)) is None:
            shown = found[:MAX_SHOWN]
            raise UnreadableError(f"the pattern '{self.pattern}' finds {shown!r}, not a number")
        return number

    def last_text(self, text: str) -> str:
        """A solver prints its values at each iteration, and the last are its answer."""
        return _captured(deque(self._matches(text), maxlen=1)[0]).strip()

    def last_number(self, text: str) -> float:
        return self._number(self.last_text(text))

    def all_numbers(self, text: str) -> list[float]:
        return [self._number(_captured(match)) for match in self._matches(text)]


class Objective(Pattern):
    """The objective is the number times `scale`, so one of several can be maximised."""

    scale: Omissible[Real] = None


class Constraint(Pattern):
    """A number that must lie within its limits. With none given, it must be at most 0."""

    min: Omissible[Real] = None
    max: Omissible[Real] = None

    @model_validator(mode="after")
    def _leave_room(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("max must be above min; an exact value belongs under equalities")
        return self

    def excesses(self, name: str, number: float) -> dict[str, float]:
        if self.min is None:
            return {name: number - (self.max or 0.0)}
        if self.max is None:
            return {name: self.min - number}
        return {f"{name}_min": self.min - number, f"{name}_max": number - self.max}


class Equality(Pattern):
    """A number that must equal `value`, or else 0."""

    value: Omissible[Real] = None


class Residuals(Pattern):
    """Every match, less the measurement in the same place of `values` if those are given."""

    values: Omissible[list[Real]] = None

    def residuals(self, text: str) -> list[float]:
        numbers = self.all_numbers(text)
        if self.values is None:
            return numbers
        if len(numbers) != len(self.values):
            raise UnreadableError(
                f"the pattern '{self.pattern}' matches {len(numbers)} time(s), but there are "
                f"{len(self.values)} values"
            )
        return [number - value for number, value in zip(numbers, self.values, strict=True)]


def _listed(given: Any) -> Any:
    """One pattern, or several in a list or by name, as a function may return its values."""
    if isinstance(given, dict) and not given.keys() & {"pattern", "scale", "values"}:
        return [*given.values()]
    return given if isinstance(given, list) else [given]


def _named(kind: str, given: Any) -> Any:
    if isinstance(given, dict) and "pattern" not in given:
        return given
    return {f"{kind}_{number}": each for number, each in enumerate(_listed(given), 1)}


_AS_LIST = BeforeValidator(_listed)
_AS_CONSTRAINTS = BeforeValidator(partial(_named, "constraint"))
_AS_EQUALITIES = BeforeValidator(partial(_named, "equality"))


class Patterns(Settings):
    """The keys are those that a function returns. Any other names a value to record."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Pattern] = Field(init=False)

    objective: Omissible[Annotated[list[Objective], _AS_LIST]] = None
    residuals: Omissible[Annotated[list[Residuals], _AS_LIST]] = None
    constraints: Omissible[Annotated[dict[str, Constraint], _AS_CONSTRAINTS]] = None
    equalities: Omissible[Annotated[dict[str, Equality], _AS_EQUALITIES]] = None

    @model_validator(mode="after")
    def _make_sense(self) -> Self:
        if bool(self.objective) == bool(self.residuals):
            raise ValueError("give a pattern for either objective or residuals")
        for name in (self.constraints or {}).keys() & (self.equalities or {}).keys():
            raise ValueError(f"{name} is the name of both a constraint and an equality")
        return self

    def result_in(self, text: str) -> dict[str, Any]:
        """What a function would return. The numbers that limits apply to are recorded too."""
        result: dict[str, Any] = {"constraints": {}, "equalities": {}}
        if self.residuals:
            result["residuals"] = [r for each in self.residuals for r in each.residuals(text)]
        else:
            result["objective"] = [
                each.last_number(text) * (1.0 if each.scale is None else each.scale)
                for each in self.objective or ()
            ]
        recorded: dict[str, Any] = {}
        for name, constraint in (self.constraints or {}).items():
            recorded[name] = constraint.last_number(text)
            result["constraints"] |= constraint.excesses(name, recorded[name])
        for name, equality in (self.equalities or {}).items():
            recorded[name] = equality.last_number(text)
            result["equalities"][name] = recorded[name] - (equality.value or 0.0)
        for name, pattern in self.__pydantic_extra__.items():
            number = number_in(found := pattern.last_text(text))
            recorded[name] = found if number is None else number
        return {k: v for k, v in recorded.items() if k not in type(self).model_fields} | result

    def read(self, path: Path) -> Reply:
        if not path.is_file():
            return Reply(error=f"it wrote no {path.name}")
        try:
            return Reply(self.result_in(path.read_text("utf-8-sig", "replace")))
        except UnreadableError as error:
            return Reply(error=f"in {path.name}, {error}")
