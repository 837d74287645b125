"""A column of categories, and whether letter case tells them apart."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from evorun.inputs.cells import MISSING, folded
from evorun.inputs.column import Cells, Column, ColumnType

_ANSWERS = {"yes", "no", "true", "false", "on", "off", "none"}
STRAY_SHARE = 0.05
SHOWN_MERGERS = 3


def _are_strays(spellings: Counter[str]) -> bool:
    (usual, most), *others = spellings.most_common()
    few = max(2, STRAY_SHARE * spellings.total())
    # In a short label such as Aa, case means something more often than it is a slip.
    return all(count <= few and (len(usual) > 2 or 4 * count <= most) for _, count in others)


def _is_style(spellings: Counter[str]) -> bool:
    """As in male, Male and MALE, but not in AaBb."""
    return len(spellings) > 1 and all(
        len(label) > 2
        and label in (label.lower(), label.upper(), label.title(), label.capitalize())
        for label in spellings
    )


def usual_spellings(
    labels: Sequence[str], counts: Iterable[int], any_case: bool = False
) -> dict[str, str]:
    """Each label's commonest spelling. If case tells any labels apart, all stay as they are."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in zip(labels, counts, strict=True):
        groups[folded(label)][label] += int(count)
    groups.pop("", None)
    restyled = len(groups) > 1 and all(map(_is_style, groups.values()))
    if any_case or restyled or all(k in _ANSWERS or _are_strays(g) for k, g in groups.items()):
        return {label: group.most_common(1)[0][0] for group in groups.values() for label in group}
    return {label: label for label in labels}


def _has_codes(texts: list[str]) -> bool:
    """Among EU, US and APAC, NA is a place."""
    others = [text for text in texts if text not in MISSING]
    return (
        bool(others)
        and all(re.fullmatch(r"[A-Z]{2,5}", text) for text in others)
        and not ({text.lower() for text in others} <= _ANSWERS)
    )


def category_column(cells: Cells, declared: str | None, usual: ColumnType | None) -> Column:
    """With a `usual` type the labels stay as typed, since a model matches them to its own."""
    is_label = "NA" in (usual.labels or ()) if usual else _has_codes(cells.texts)
    missing = set(MISSING) - ({"NA"} if is_label else set())
    texts = ["" if text in missing else unicodedata.normalize("NFC", text) for text in cells.texts]
    as_typed = usual or declared == "exact_case"
    spelling = {} if as_typed else usual_spellings(texts, cells.counts, declared == "any_case")
    labels = np.array([spelling.get(text, text) for text in texts], object)
    kinds = set(labels) - {""}
    remarks = [f"{len(kinds):,} label{'s' * (len(kinds) != 1)}"]
    if merged := [f"'{one}' as '{other}'" for one, other in spelling.items() if one != other]:
        more = f" and {len(merged) - SHOWN_MERGERS:,} more" * (len(merged) > SHOWN_MERGERS)
        remarks.append(f"reading {', '.join(merged[:SHOWN_MERGERS])}{more}")
    elif len(set(map(folded, kinds))) < len(kinds):
        remarks.append("told apart by letter case")
    return Column(cells.name, ColumnType(kind="category"), cells.by_row(labels), remarks)
