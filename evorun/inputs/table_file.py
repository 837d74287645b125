"""The keys with which a problem is told how to read its table."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from evorun.inputs.column import Declared
from evorun.inputs.headings import match_name
from evorun.inputs.table import Table, naming, read_sheet, table_in
from evorun.settings import Omissible, Settings

Columns = Annotated[list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


class TableOptions(Settings):
    """The keys with which a user says how a table is to be read."""

    sheet: Omissible[str] = None
    header: Omissible[bool] = None
    ignore: Omissible[Columns] = None
    types: Omissible[dict[str, Declared]] = None

    def apply_to(self, table: Table, strict: bool = True) -> Table:
        """Unless `strict`, the table may lack columns that the keys name."""

        def found(names: Collection[str], key: str) -> dict[str, str]:
            there = (n for n in names if strict or match_name(n, table.cells) or n.isdigit())
            return {name: table.find(name, key) for name in there}

        types = self.types or {}
        table.declared = {name: types[n] for n, name in found(types, "problem.types").items()}
        table.ignored = set(found(self.ignore or (), "problem.ignore").values())
        return table

    def read_table(
        self, path: Path, names: Collection[str | None] = (), may_be_one_column: bool = False
    ) -> Table:
        """`names` are those of columns that the user has asked for, and help to find the header."""
        sheet = read_sheet(path, self.sheet, may_be_one_column)
        named = [name for name in names if name and not name.lstrip("-").isdigit()]
        table = table_in(sheet, self.header, naming(named), self.declares)
        table.refuse_totals()
        return self.apply_to(table)

    def declares(self, name: str) -> bool:
        """Whether problem.types may be about the column with this name in the header."""
        declared = self.types or {}
        by_place = any(not name or each.lstrip("-").isdigit() for each in declared)
        return by_place or match_name(name, declared) is not None
