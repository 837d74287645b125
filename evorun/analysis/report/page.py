"""The page as a list of blocks, and the files that go beside it."""

import base64
import io
import os
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from matplotlib.figure import Figure

from evorun.analysis.report.fonts import choose_fonts
from evorun.analysis.report.latex import latex_table
from evorun.analysis.tables import Entry, Table
from evorun.errors import InputError
from evorun.records.files import csv_text, write_whole

MAX_SHOWN_ROWS = 400
FOLDED_ABOVE_ROWS = 40
SHOWN_LETTERS = 6
NO_FONT = "No installed font has"
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def rendered(figure: Figure, kind: str) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=120, metadata=_UNDATED[kind])
    # The layout stands for the next format.
    figure.set_layout_engine(None)
    return content.getvalue()


class Page:
    """An HTML report that is being put together, with its tables and figures."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.title = ""
        self._blocks: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}
        self._undrawn: set[str] = set()

    @property
    def font_note(self) -> str | None:
        letters = "".join(sorted(self._undrawn)[:SHOWN_LETTERS])
        note = f"{NO_FONT} letters such as {letters}, so pictures show boxes for them."
        return f"{note} Install one, and run 'evorun report' again." if letters else None

    def add(self, kind: str, content: Any, **details: Any) -> None:
        """The kinds are those of page.html. A heading comes only once."""
        block = {"kind": kind, "content": content} | details
        if kind != "heading" or block not in self._blocks:
            self._blocks.append(block)

    def folder_entry(self, path: Path) -> Entry:
        way = Path(os.path.relpath(path, self.path.parent)).as_posix()
        return Entry(way, path.name, link=f"{quote(way)}/")

    def csv(self, name: str, table: Table) -> str:
        self._files[f"{name}.csv"] = csv_text([table.header, *table.values()]).encode()
        return f"{name}.csv"

    def table(self, name: str, table: Table, caption: str) -> None:
        self._files[f"{name}.tex"] = latex_table(table).encode()
        self.add(
            "table",
            Table(table.header, table.rows[:MAX_SHOWN_ROWS]),
            name=name,
            caption=caption,
            files=[self.csv(name, table), f"{name}.tex"],
            rows=len(table.rows),
            folded=len(table.rows) > FOLDED_ABOVE_ROWS,
        )

    def figure(self, name: str, figure: Figure, caption: str, shown_as: str = "svg") -> bytes:
        """Returns the picture that the page shows."""
        self._undrawn |= choose_fonts(figure)
        pictures = {f"{name}.{kind}": rendered(figure, kind) for kind in (shown_as, "pdf")}
        self._files |= pictures
        shown = pictures[f"{name}.{shown_as}"]
        source = f"data:{_TYPES[shown_as]};base64,{base64.b64encode(shown).decode()}"
        self.add("figure", source, name=name, caption=caption, files=list(pictures))
        return shown

    def write(self) -> None:
        """Replaces the last report's files, and no others."""
        template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        html = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
            title=self.title, blocks=self._blocks
        )
        contents, folder = self._files | {self.path.name: html.encode()}, self.path.parent
        folder.mkdir(parents=True, exist_ok=True)
        listing = folder / ".written"
        earlier = set(listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ())
        present = {path.name for path in folder.iterdir()}
        for name in (present - earlier) & contents.keys():
            raise InputError(
                f"{folder / name} is not evorun's. Move it, or report with output=DIR."
            )
        write_whole(listing, "\n".join(sorted((earlier & present) | contents.keys())))
        for name, content in contents.items():
            write_whole(folder / name, content)
        for name in (earlier & present) - contents.keys():
            (folder / name).unlink()
