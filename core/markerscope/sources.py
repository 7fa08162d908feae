"""A user's file, on disk or in memory, as bounded and decompressed bytes or text."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markerscope import limits
from markerscope.errors import InputError


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


Source = str | os.PathLike[str] | Upload

_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_CHUNK = 1 << 22
# Even sparse counts shrink less than this, so a file that does is refused before it fills memory.
_GREATEST_EXPANSION = 300
_ALWAYS_EXPANDED = 1 << 27


def source_name(source: Source) -> str:
    """The file's name, without its folder."""
    return source.name if isinstance(source, Upload) else Path(source).name


def distinct_paths(sources: Sequence[Source]) -> list[str]:
    """The files' names, with as many of their folders as tell them apart: `S1/quant.sf`."""
    paths = [[it.name] if isinstance(it, Upload) else Path(it).absolute().parts for it in sources]
    for depth in range(1, max(map(len, paths), default=0)):
        if len(set(names := ["/".join(path[-depth:]) for path in paths])) == len(paths):
            return names
    return list(map(source_name, sources))


def read_bytes(source: Source) -> bytes:
    """The file's content, decompressed if it is gzip, bzip2 or xz, within the limit on bytes."""
    name = source_name(source)
    data = source.data if isinstance(source, Upload) else _from_disk(Path(source))
    limits.BYTES.check(len(data), f"'{name}'")
    data = decompressed(data, name)
    if re.fullmatch(rb"(\xef\xbb\xbf|\xff\xfe)?\s*", data):
        raise InputError(f"'{name}' is empty. Save or download it again.")
    return data


def decompressed(data: bytes, name: str) -> bytes:
    for magic, opener in _OPENERS.items():
        if re.match(magic, data):
            data = _expanded(data, opener, name)
    return data


def read_text(source: Source) -> str:
    """The file's text, whatever its encoding, with `\\n` ending each line."""
    return as_utf8(read_bytes(source), source_name(source)).decode()


def as_utf8(data: bytes, name: str) -> bytes:
    """Text as UTF-8 with `\\n` ending each line. Plain ASCII, however large, is not copied."""
    if not data.isascii() or b"\0" in data:
        from charset_normalizer import from_bytes

        # Sound UTF-8 is UTF-8, even where another reading looks more like a language.
        encodings = ["utf_16", "utf_16_le", "utf_16_be", "cp1252"]
        is_utf8 = b"\0" not in data and data.decode(errors="replace").encode() == data
        text = from_bytes(
            data, cp_isolation=["utf_8"] if is_utf8 else encodings, threshold=1.0
        ).best()
        data = b"\0" if text is None else str(text).encode()
    if b"\0" in data:
        raise InputError(f"'{name}' is damaged or is not a text file. Save it again as UTF-8 text.")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def check_expansion(packed: int, unpacked: int, name: str) -> None:
    limits.BYTES.check(unpacked, f"'{name}', decompressed,")
    if unpacked > max(_ALWAYS_EXPANDED, _GREATEST_EXPANSION * packed):
        raise InputError(
            f"'{name}' expands to more than the limit of {_GREATEST_EXPANSION} times its size, "
            "which real data does not. If it is sound, decompress it first."
        )


def _from_disk(path: Path) -> bytes:
    try:
        limits.BYTES.check(path.stat().st_size, f"'{path.name}'")
        with path.open("rb") as file:
            # A pipe reports no size, so its length is only known by reading.
            return file.read() if path.is_file() else file.read(limits.BYTES.value + 1)
    except OSError as error:
        raise InputError(f"Cannot open '{path}': {error.strerror}. Check the path.") from None


def _expanded(data: bytes, opener: Callable[[io.BytesIO], Any], name: str) -> bytes:
    content = io.BytesIO()
    try:
        with opener(io.BytesIO(data)) as stream:
            while chunk := stream.read(_CHUNK):
                check_expansion(len(data), content.tell() + len(chunk), name)
                content.write(chunk)
    except OSError, EOFError, zlib.error, lzma.LZMAError:
        raise InputError(
            f"'{name}' is cut short or damaged: it cannot be decompressed. Download it again."
        ) from None
    return content.getvalue()
