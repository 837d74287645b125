"""Reading back the model that a run saved."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from evorun.errors import InputError
from evorun.gp.export.model import ProgramModel
from evorun.learning.model import Model
from evorun.neuro.model import NetworkModel
from evorun.records.files import read_record
from evorun.rules.model import RuleModel

AnyModel = Annotated[ProgramModel | RuleModel | NetworkModel, Field(discriminator="kind")]


def read_model(path: Path) -> Model:
    try:
        model: Model = TypeAdapter(AnyModel).validate_python(read_record(path, "model")["model"])
        model.check()
    except ValidationError as error:
        raise InputError(f"{path} is not a model: {error.errors()[0]['msg']}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a model: {error}.") from error
    return model
