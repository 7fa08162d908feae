"""Weka's ARFF: a row per sample, an attribute per gene, and by custom the class last."""

import re
from dataclasses import replace

from markerscope import limits
from markerscope.design import headings
from markerscope.errors import InputError
from markerscope.reading.tables.annotated import AnnotatedMatrix
from markerscope.reading.tables.delimited import Text, TextTable
from markerscope.reading.tables.numerals import Decimal
from markerscope.reading.tables.parsing import parse_matrix

ARFF = re.compile(rb"(?i)(?:\s*+%.*+)*+\s*@relation")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(.*)")
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+")
_NUMERIC = ("numeric", "real", "integer")


def read_arff(data: bytes, name: str, decimal: Decimal | None) -> AnnotatedMatrix:
    marker = re.search(rb"(?im)^[ \t]*@data.*\n", data)
    attributes = _ATTRIBUTE.findall(data[: marker.start()].decode()) if marker else []
    if not marker or not attributes:
        raise InputError(f"'{name}' is not a whole ARFF file: it needs @attribute lines and @data.")
    header = [_unquoted(attribute) for attribute, _ in attributes]
    kinds = [kind for _, kind in attributes]
    textual = [j for j, kind in enumerate(kinds) if not kind.lower().startswith(_NUMERIC)]
    nominal = [header[j] for j in textual if kinds[j].startswith("{")]
    lines = data[marker.end() :].decode().split("\n")
    limits.CELLS.check((len(lines) - 1) * len(header), f"'{name}'")
    defaults = [_default(kind) for kind in kinds]
    body = "\n".join(_tabbed(line, defaults, name) for line in lines)
    data = data[: marker.end()] + body.encode()
    table = TextTable(header, Text(name, data, marker.end(), len(data)))
    matrix = parse_matrix(table, decimal or ".", textual=textual).turned()
    headed = [attribute for attribute in nominal if attribute in headings.CLASS]
    chosen = next(iter(headed or nominal[-1:]), None)
    return replace(matrix, oriented=True, class_column=chosen if chosen in matrix.columns else None)


def _tabbed(line: str, defaults: list[str], name: str) -> str:
    """A row's values between tabs. A sparse row, `{3 1.5, 7 AML}`, lists those that are not 0."""
    if not re.search(r"""[\s'"%{]""", line):
        return line.replace(",", "\t")
    sparse = line.lstrip().startswith("{")
    unweighted = re.sub(r",\s*\{[\d.]+\}\s*$", "", line)
    values = [_unquoted(value) for value in _VALUE.findall(unweighted) if value[0] != "%"]
    if not sparse:
        return "\t".join(values)
    cells = list(defaults)
    try:
        line.index("}")
        for position, value in zip(values[::2], values[1::2], strict=True):
            cells[int(position)] = value
    except ValueError, IndexError:
        raise InputError(f"'{name}' has a damaged sparse row: '{line[:40]}'.") from None
    return "\t".join(cells)


def _default(kind: str) -> str:
    """What a sparse row means by silence: zero, or a nominal attribute's first value."""
    first = _VALUE.search(kind) if kind.startswith("{") else None
    return _unquoted(first[0]) if first else "0"


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" else value
