"""The files that a user gave, with folders and archives opened."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from markerscope.errors import InputError
from markerscope.sources import Source, Upload, check_expansion, decompressed, read_bytes

_MOST_FILES = 100_000
_ARCHIVE_NAME = re.compile(r"(?i).*\.(zip|tgz|tar(\.\w+)?)")
# What pipelines and operating systems leave beside the results.
_CLUTTER = re.compile(
    r"(?i)(.*/)?((__MACOSX|aux_info|libParams|logs?|[^/]*(\.stat|_fastqc)|\.[^/]+)/.*|(\.|~\$)[^/]*"
    r"|(README|MANIFEST|LICENSE|md5sums?)[^/]*|annotations\.txt|Thumbs\.db|abundance\.h5"
    r"|bs_abundance_\d+\.tsv"
    r"|[^/]*((flag|idx)stats?(\.txt)?|_fastqc\.zip|\.(junction|bg|bedgraph|wig))"
    r"|[^/]*(SJ\.out\.tab|Log(\.\w+)?\.out|\.(bam|bai|cram|bw|bigwig|json|log|html?|png|svg|summary"
    r"|parcel|(fastq|fq|fa|gtf)(\.gz)?)))"
)


@dataclass(frozen=True, eq=False)
class GivenFile:
    source: Source
    path: tuple[str, ...]  # its folders, as far as they are known, and its name
    was_found: bool = False  # in a folder or an archive, where the user did not pick it out

    @property
    def name(self) -> str:
        return "/".join(self.path[-2:]) if self.was_found else self.path[-1]


def gather(sources: Sequence[Source]) -> list[GivenFile]:
    files: list[GivenFile] = []
    for source in sources:
        path = _parts(source.name if isinstance(source, Upload) else str(Path(source).absolute()))
        if not isinstance(source, Upload) and Path(source).is_dir():
            files += _usable(_in_folder(Path(source), path), path[-1])
        elif len(sources) == 1 or _ARCHIVE_NAME.fullmatch(path[-1]):
            whole = Upload(path[-1], read_bytes(source))
            files += (
                _usable(_in_archive(whole), whole.name)
                if _is_archive(whole.data)
                else [GivenFile(whole, path)]
            )
        else:
            # A folder that is dropped on the page arrives as its files, each with its path.
            was_found = isinstance(source, Upload) and len(path) > 1
            if not (was_found and _CLUTTER.fullmatch("/".join(path))):
                files.append(GivenFile(source, path, was_found))
    return _usable(iter(files), "The upload")


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")) or (
        path,
    )


def _usable(files: Iterator[GivenFile], name: str) -> list[GivenFile]:
    usable = []
    for file in files:
        usable.append(file)
        _check_count(len(usable), name)
    if not usable:
        raise InputError(f"'{name}' holds no tables. Give the files with the expression values.")
    return usable


def _check_count(count: int, name: str) -> None:
    if count > _MOST_FILES:
        raise InputError(f"'{name}' holds over {_MOST_FILES:,} files. Give only those with values.")


def _in_folder(folder: Path, path: tuple[str, ...]) -> Iterator[GivenFile]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            file = Path(parent, name)
            within = file.relative_to(folder)
            if file.is_file() and not _CLUTTER.fullmatch(within.as_posix()):
                yield GivenFile(file, (*path, *within.parts), was_found=True)


def _is_archive(data: bytes) -> bool:
    return _is_tar(data) or (data.startswith(b"PK") and _is_plain_zip(data))


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]


def _is_plain_zip(data: bytes) -> bool:
    """A workbook is a zip archive too."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = set(archive.namelist())
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        return False
    return names.isdisjoint({"[Content_Types].xml", "mimetype"})


def _in_archive(archive: Upload) -> Iterator[GivenFile]:
    """The limits hold for all the members together, also once they are decompressed in turn."""
    total, files = 0, []
    try:
        for count, (path, data) in enumerate(_unpacked(archive), 1):
            total += len(data)
            check_expansion(len(archive.data), total, archive.name)
            _check_count(count, archive.name)
            # An inner archive counts towards the limits, and its files follow it.
            if not _is_archive(data):
                member = Upload("/".join(path[-2:]), data)
                files.append(GivenFile(member, (archive.name, *path), was_found=True))
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
    ):
        raise InputError(
            f"'{archive.name}' is an archive that is cut short, damaged or locked by a password. "
            "Download it again, or unpack it and give its files."
        ) from None
    yield from sorted(files, key=lambda file: file.path)


def _unpacked(archive: Upload, is_outer: bool = True) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """GEO's archive of a series may hold an archive for each sample."""
    for name, packed in (_tar_members if _is_tar(archive.data) else _zip_members)(archive):
        path = _parts(name)
        member = Upload(name, decompressed(packed, "/".join(path[-2:])))
        yield path, member.data
        if is_outer and _is_archive(member.data):
            yield from (((*path, *it), data) for it, data in _unpacked(member, is_outer=False))


def _is_wanted(name: str) -> bool:
    return not _CLUTTER.fullmatch("/".join(_parts(name)))


def _zip_members(source: Upload) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        _check_count(len(archive.infolist()), source.name)
        members = [m for m in archive.infolist() if not m.is_dir() and _is_wanted(m.filename)]
        check_expansion(len(source.data), sum(m.file_size for m in members), source.name)
        for member in members:
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size + 1)


def _tar_members(source: Upload) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(source.data), mode="r:") as archive:
        for count, member in enumerate(archive, 1):
            _check_count(count, source.name)
            if member.isfile() and _is_wanted(member.name):
                check_expansion(len(source.data), member.size, source.name)
                if file := archive.extractfile(member):
                    yield member.name, file.read()
        # The library takes a missing header for the end, which a whole archive marks with zeros.
        if source.data[archive.offset :][:512] != bytes(512):
            raise EOFError
