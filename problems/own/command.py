"""problem=command: a program that is run once for each design."""

import os
import shutil
from pathlib import Path
from typing import Annotated, Self

from evorun.problems.own.base import OwnProblem
from evorun.problems.own.calls import INPUT_NAME, CommandCall, read_result
from evorun.problems.own.patterns import Patterns
from pydantic import Field, field_validator, model_validator

from evorun.inputs.text import read_text
from evorun.settings import InputFile, Omissible
from evorun.user_imports import imported_by


class Command(OwnProblem):
    """An objective that a program computes."""

    template_file: InputFile | None
    result_name: str | None
    patterns: Omissible[Patterns] = None
    command: Annotated[list[str], Field(min_length=1)] | None

    @field_validator("command", mode="before")
    @classmethod
    def _be_a_list(cls, command: object) -> object:
        if isinstance(command, str):
            raise ValueError(
                "should be a list of arguments, as in [python, model.py]; no shell is used"
            )
        return command

    @model_validator(mode="after")
    def _find_its_files(self) -> Self:
        """Each call runs in a folder of its own, from where a relative path would lead nowhere."""
        if not self.command:
            raise ValueError("problem.command is required, as in [python, model.py]")
        if self.result_name and Path(self.result_name).name != self.result_name:
            raise ValueError("problem.result_name must be a file in the call's folder")
        own = (INPUT_NAME, self.result_name, self.template_file and self.template_file.name)
        self.command[:] = [
            str(Path(word).absolute()) if word not in own and os.path.isfile(word) else word  # noqa: PTH113
            for word in self.command
        ]
        if not shutil.which(self.command[0]):
            raise ValueError(f"problem.command: there is no program {self.command[0]} to run")
        return self

    @model_validator(mode="after")
    def _have_a_pattern_for_each_objective(self) -> Self:
        if not self.patterns:
            return self
        if (count := len(self.patterns.objective or ()) or 1) != self.objectives:
            raise ValueError(
                f"problem.patterns gives {count} objective(s), so set "
                f"problem.objective_count={count}"
            )
        return self

    def input_files(self) -> dict[str, Path]:
        # Unlike Path.is_file, this does not raise on an argument too long to be a name.
        words = [(at, word) for at, word in enumerate(self.command or ()) if os.path.isfile(word)]  # noqa: PTH113
        files = {f"command.{at}": Path(word) for at, word in words if Path(word).is_absolute()}
        for script in [path for path in files.values() if path.suffix == ".py"]:
            files |= {f"imports.{name}": path for name, path in imported_by(script).items()}
        return super().input_files() | files

    def call(self) -> CommandCall:
        path = self.template_file
        template = (path.name, read_text(path)) if path else None
        result = self.result_name or "stdout.txt"
        read = self.patterns.read if self.patterns else read_result
        return CommandCall(tuple(self.command or ()), template, result, self.timeout, read)
