"""A table as LaTeX, for the booktabs package."""

import re

from evorun.analysis.tables import Entry, Table

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    # After a line break, these would be read as its arguments.
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {chr(code): " " for code in range(32)}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_NUMBER = re.compile(r"(-?[\d.]+|-?inf)(?:e([-+]\d+))?")


def _cell(entry: Entry) -> str:
    if entry.is_number and (number := _NUMBER.fullmatch(str(entry))):
        power = rf" \times 10^{{{int(number[2])}}}" if number[2] else ""
        formula = number[1].replace("inf", r"\infty") + power
        return rf"$\mathbf{{{formula}}}$" if entry.strong else f"${formula}$"
    text = str(entry).translate(_ESCAPES)
    return rf"\textbf{{{text}}}" if entry.strong else text


def latex_table(table: Table) -> str:
    entries = table.entries()
    columns = "".join("r" if entry.is_number else "l" for entry in entries[0])
    header, *rows = (
        " & ".join(map(_cell, row)) + r" \\" for row in [list(map(Entry, table.header)), *entries]
    )
    lines = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}", ""])
