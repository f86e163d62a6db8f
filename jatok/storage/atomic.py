"""Writes to a disk that either happen whole or leave things as they were."""

import filecmp
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_PARTIAL_NAME = re.compile(r"\.(.+)\.[0-9a-f]{12}\.partial")
# Called if a file already has the name that is being written. It raises, unless that file may be replaced.
IfTaken = Callable[[], object] | None


def partial_name(name: str) -> str:
    """A hidden name for a file while it is being written."""
    return f".{name}.{os.urandom(6).hex()}.partial"


def _partial_beside(path: Path) -> Path:
    return path.with_name(partial_name(path.name))


def finished_name(name: str) -> str | None:
    """The name that the file of an unfinished write would have had. None for any other file."""
    found = _PARTIAL_NAME.fullmatch(name)
    return found[1] if found else None


def files_under(folder: Path) -> dict[str, Path]:
    """The files of a folder and its subfolders, each by its path within the folder."""
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


@contextmanager
def atomic_file(path: Path, if_taken: IfTaken = None) -> Iterator[BinaryIO]:
    """A file to write, which replaces `path` once it is complete."""
    partial = _partial_beside(path)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if if_taken and os.path.lexists(path):
            if_taken()
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, Path | bytes]) -> None:
    """Writes each file under its name, which may have one subfolder. A `Path` is copied."""
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with atomic_file(folder / name) as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                with content.open("rb") as source:
                    shutil.copyfileobj(source, file)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to fill. Once it is complete it becomes `path`, or its files move into an existing `path`.

    A file that already has the same bytes stays, as it may be a dictionary that is open.
    """
    if path.exists() and not path.is_dir():
        raise NotADirectoryError(f"{path} is a file. Name a folder.")
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_beside(path / "files" if path.is_dir() else path)
    partial.mkdir()
    try:
        yield partial
        if not path.is_dir():
            partial.rename(path)
            return
        for name, file in files_under(partial).items():
            target = path / name
            if target.is_symlink() or not (target.is_file() and filecmp.cmp(file, target, shallow=False)):
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
