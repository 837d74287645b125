"""Errors that are shown to the user as a message, without a traceback."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """A bad config or input file. The message names the key or line, and the remedy."""


class IncompatibleError(InputError):
    """Plug-ins that cannot work together. A sweep leaves such a pairing out."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all."""
    choices = sorted(known)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."
