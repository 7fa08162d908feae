"""How Markerscope refuses input."""

from collections.abc import Iterable


class InputError(ValueError):
    """The user's input cannot be used. The message names the cause and the remedy."""


def listed(names: Iterable[object], most: int = 5) -> str:
    """Quote names for a message: `'a', 'b' and 3 more`."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
