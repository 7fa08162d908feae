"""What commands write with `--out`: never over an input, and never among stale results."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import click
import pandas as pd

from markerscope.errors import InputError
from markerscope.saved.tables import file_stem, table_csv

# By command, the files that it wrote to the folder and their checksums.
_RECORD = ".markerscope-written.json"


def check_folder(folder: Path) -> None:
    """Refuse, before the work, a folder that could not be made or written to."""
    try:
        nearest = next(it for it in (folder, *folder.parents) if it.exists() or it.is_symlink())
        with tempfile.TemporaryDirectory(dir=nearest) as trial:
            for name in folder.relative_to(nearest).parts:
                Path(trial, name).mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"--out cannot write to '{folder}': {error.strerror}.") from None


def check_file(path: Path) -> None:
    check_folder(path.parent)
    _refuse_inputs([path])


def write_results(
    folder: Path, tables: Mapping[str, pd.DataFrame], texts: Mapping[str, str] | None = None
) -> None:
    """Write each table as CSV, and `texts` by file name, in place of this command's last results.

    An earlier file is removed only if this command wrote it, and nobody has changed it since.
    """
    files = {f"{file_stem(title)}.csv": table_csv(table) for title, table in tables.items()}
    files |= {name: text.encode() for name, text in (texts or {}).items()}
    _refuse_inputs(folder / name for name in files)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    record, command = _read_record(folder), str(click.get_current_context().info_name)
    stale = {name: it for name, it in record.get(command, {}).items() if name not in files}
    for path in [it for it in folder.iterdir() if it.name in stale and it.is_file()]:
        if _checksum(path.read_bytes()) == stale[path.name] and not _is_input(path):
            path.unlink()
        else:
            click.echo(f"'{path}' is from an earlier run. It is in use, so it stays.", err=True)
    record[command] = {name: _checksum(content) for name, content in files.items()}
    (folder / _RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")


def _read_record(folder: Path) -> dict[str, dict[str, str]]:
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return {command: dict(files) for command, files in record.items()}
    except OSError, ValueError, TypeError, AttributeError:
        return {}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _refuse_inputs(paths: Iterable[Path]) -> None:
    for path in filter(_is_input, paths):
        raise InputError(
            f"--out would overwrite '{path}', which is an input. Nothing was written: choose "
            "another place."
        )


def _is_input(path: Path) -> bool:
    """Whether the command was given this file, by any name or link, or as a table in a folder."""
    flags = click.get_current_context().params
    values = [it if isinstance(it, tuple) else (it,) for name, it in flags.items() if name != "out"]
    given = [it for value in values for it in value if isinstance(it, Path) and it.exists()]
    inside = [it for one in given if one.is_dir() for it in one.rglob(path.name)]
    inputs = given if path.suffix == ".html" else given + inside
    return path.exists() and any(map(path.samefile, inputs))
