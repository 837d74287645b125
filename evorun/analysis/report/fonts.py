"""Drawing users' names in any script, with whichever installed fonts have their letters."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


@cache
def _letters_of(path: str) -> frozenset[str]:
    try:
        font = font_manager.get_font(path)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(map(chr, font.get_charmap())) if font.scalable else frozenset()


def _installed() -> Iterator[font_manager.FontEntry]:
    """Plain sans-serif faces first. Matplotlib's own list lacks what was installed after it."""
    manager = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in manager.ttflist}:
        with suppress(OSError, RuntimeError, NotImplementedError):
            manager.addfont(path)
    # Last Resort has a box for every letter.
    usable = (entry for entry in manager.ttflist if "Last Resort" not in entry.name)
    yield from sorted(
        usable, key=lambda e: (e.style != "normal", e.weight != 400, "Sans" not in e.name, e.name)
    )


@cache
def _families_for(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """With the letters that none of them has."""
    families = []
    for entry in _installed():
        if found := letters & _letters_of(entry.fname):
            families.append(entry.name)
            if not (letters := letters - found):
                break
    return families, letters


def choose_fonts(figure: Figure) -> frozenset[str]:
    """Give its texts the fonts that they need. Returns the letters that no font has."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    if not texts:
        return frozenset()
    usual = _letters_of(font_manager.findfont(texts[0].get_fontproperties()))
    foreign = {c for text in texts for c in text.get_text() if c.isprintable()} - usual
    families, lacking = _families_for(frozenset(foreign)) if foreign else ([], frozenset())
    for text in texts if families else ():
        text.set_fontfamily([*text.get_fontfamily(), *families])
    return lacking
