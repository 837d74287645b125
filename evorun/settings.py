"""The base of every config section, and validation with messages that name the key."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from evorun.errors import InputError, suggest

MAX_COUNT = 10**18
MAX_GENES = 10_000_000
MAX_POPULATION = 10_000_000


def _number(value: Any) -> Any:
    """Refuse true and false, and read 1e6 as a number wherever a whole one is wanted."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if isinstance(value, str) and "e" in value.lower():
        try:
            return float(value)
        except ValueError:
            return value
    return value


def _existing_file(path: Path) -> Path:
    path = path.expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"there is no file at {path}")
    if any("\ud800" <= letter <= "\udfff" for letter in str(path)):
        raise ValueError(
            "its name is not in this system's encoding; rename it, or set PYTHONUTF8=1"
        )
    return path


Whole = Annotated[int, BeforeValidator(_number), Field(ge=0, le=MAX_COUNT)]
Count = Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_COUNT)]
GeneCount = Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_GENES)]
PopulationSize = Annotated[int, BeforeValidator(_number), Field(ge=1, le=MAX_POPULATION)]
Real = Annotated[float, BeforeValidator(_number), Field(allow_inf_nan=False)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Probability = Annotated[Real, Field(ge=0, le=1)]
InputFile = Annotated[Path, AfterValidator(_existing_file)]
T = TypeVar("T")
# Not saved while it is null, so that a new key leaves the fingerprints of earlier runs as they are.
Omissible = Annotated[T | None, Field(exclude_if=lambda value: value is None)]


class Settings(BaseModel):
    """Types and ranges live here; defaults live in the config file of the same name."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    def with_defaults(self, **defaults: Any) -> Self:
        """Fill in those of these settings that are null."""
        left_open = {key: value for key, value in defaults.items() if getattr(self, key) is None}
        return self.model_copy(update=left_open)


S = TypeVar("S", bound=Settings)


def leaves(layer: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in layer.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def validate(model: type[S], values: Any, section: str = "") -> S:
    prefix = f"{section}." if section else ""
    if not isinstance(values, Mapping):
        raise InputError(f"{section}={values} is not a setting: write {prefix}KEY=VALUE.")
    for key in values:
        if key not in model.model_fields:
            hint = suggest(str(key), model.model_fields).replace("mean ", f"mean {prefix}")
            raise InputError(f"Unknown key {prefix}{key}. {hint}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], prefix)) from None


def _explain(error: Mapping[str, Any], prefix: str) -> str:
    reason = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not error["loc"]:
        return f"{reason}."
    is_mapping = error["loc"][0] in ("variables", "types", "patterns")
    nested = is_mapping or any(isinstance(p, int) for p in error["loc"])
    key = prefix + ".".join(map(str, error["loc"] if nested else error["loc"][:1]))
    if error["type"] == "missing":
        return f"{key} is required."
    value = "null" if error["input"] is None else str(error["input"])
    return f"{key}={value[:200]}: {reason}."
