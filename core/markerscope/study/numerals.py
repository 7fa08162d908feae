"""Cells of text as numbers, however their writer spelled them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from markerscope.records import Flags, Floats
from markerscope.study.questions import Question

Decimal = Literal[".", ","]

# In lower case. `none` and `-` can be classes, so they are missing only among numbers.
MISSING_TEXT = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "#na", "?", "--", "---", "."}
)
MISSING_NUMBER = MISSING_TEXT | {
    *("none", "-", "–", "—", "nd", "n.d.", "missing"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#null!"),
}
_USUAL_MISSING = pa.array(sorted({f(s) for s in MISSING_NUMBER for f in (str.lower, str.upper)}))
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}([{group} '’\x{{a0}}\x{{202f}}]\d{{3}})+([{decimal}]\d*)?$"
_PADDING = ' \t"\u00a0'


def parse_numbers(cells: pa.Array, decimal: Decimal) -> tuple[Floats, Flags]:
    """The number in each cell, NaN where it has none, and which cells hold other text."""
    if decimal == "," and b"." not in cells.buffers()[2].to_pybytes():
        return _usual_numbers(pc.replace_substring(cells, ",", ".")) or _any_numbers(cells, ",")
    return (decimal == "." and _usual_numbers(cells)) or _any_numbers(cells, decimal)


def _usual_numbers(cells: pa.Array) -> tuple[Floats, Flags] | None:
    """The fast way, for plain numbers, padding and the usual spellings of missing."""
    no_text = np.zeros(len(cells), dtype=bool)
    # A cast takes long to fail on many cells, so a few are tried first.
    with suppress(pa.ArrowInvalid):
        cells.take(np.arange(0, len(cells), 101)).cast(pa.float64())
        return cells.cast(pa.float64()).to_numpy(), no_text
    with suppress(pa.ArrowInvalid):
        cells = pc.ascii_trim_whitespace(cells)
        return _floats(pc.if_else(pc.is_in(cells, _USUAL_MISSING), None, cells)), no_text
    return None


def _any_numbers(cells: pa.Array, decimal: Decimal) -> tuple[Floats, Flags]:
    cells = pc.utf8_trim(cells, _PADDING)
    missing = pc.is_in(pc.utf8_lower(cells), pa.array(MISSING_NUMBER, pa.string()))
    cells = pc.replace_substring(cells, "−", "-")
    group = "," if decimal == "." else "."
    grouped = pc.match_substring_regex(cells, _GROUPED.format(group=group, decimal=decimal))
    cells = pc.if_else(grouped, pc.replace_substring_regex(cells, rf"[^\d{decimal}-]", ""), cells)
    pointed = pc.replace_substring(cells, decimal, ".")
    valid = pc.and_not(pc.match_substring_regex(pointed, _NUMBER), pc.match_substring(cells, group))
    is_text = pc.invert(pc.or_(valid, missing)).to_numpy(zero_copy_only=False)
    return _floats(pc.if_else(valid, pointed, None)), is_text


def _floats(cells: pa.Array) -> Floats:
    numbers: Floats = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return numbers


def are_numbers(cells: Iterable[str]) -> tuple[Flags, Flags]:
    """Which cells hold a number with either decimal mark, and which hold other text."""
    array = pa.array(cells, pa.string())
    digits = pc.replace_substring_regex(array, r"(\d)[.,](\d)", r"\1\2")
    numbers, is_text = _any_numbers(pc.replace_substring(digits, ",", "."), ".")
    return ~np.isnan(numbers), is_text


def decimal_mark(cells: list[str], name: str) -> Decimal:
    """The decimal mark that these cells show. `1,234` alone could be one or a thousand."""
    array = pc.utf8_trim(pa.array(cells, pa.string()), _PADDING)
    as_point, as_comma = _any_numbers(array, "."), _any_numbers(array, ",")
    if as_point[1].sum() != as_comma[1].sum():
        return "." if as_point[1].sum() < as_comma[1].sum() else ","
    differ = np.flatnonzero(np.abs(as_point[0]) > np.abs(as_comma[0]))
    doubtful = differ if differ.size else np.flatnonzero(np.abs(as_point[0]) < np.abs(as_comma[0]))
    if not doubtful.size:
        return "."
    # Marks for thousands would stand among unmarked numbers of up to three digits.
    whole = np.abs(as_point[0][as_point[0] == as_comma[0]])
    if not (whole >= (1 if differ.size else 100)).any():
        return "," if differ.size else "."
    raise Question(
        f"'{name}' has numbers such as {cells[doubtful[0]]}, whose mark may set off either "
        "decimals or thousands.",
        "decimal",
        {".": "Points mark decimals (1,234.5)", ",": "Commas mark decimals (1.234,5)"},
    )
