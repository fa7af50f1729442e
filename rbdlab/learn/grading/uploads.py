"""The files in a course platform's export. Nothing is unpacked to disk."""

import io
import re
import zipfile
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from rbdlab.learn.problem_set import HomeworkError

MAX_FILES = 200_000
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "index.html", "submission_metadata.yml"}


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def is_a(self, suffix: str) -> bool:
        return self.name.lower().endswith(suffix)


def find_files(source: Path, stack: ExitStack, ignore: Collection[Path] = ()) -> list[File]:
    """What a folder or zip holds, less what platforms and operating systems add."""
    if not source.exists():
        raise HomeworkError(f"{source} does not exist.")
    skipped, source = {path.resolve() for path in ignore}, source.resolve()
    root, found = (source, source.rglob("*")) if source.is_dir() else (source.parent, [source])
    paths = list(islice(found, MAX_FILES + 1))
    files = [
        File(name, path.stat().st_size, partial(io.FileIO, path))
        for path in paths
        if not _is_clutter(name := path.relative_to(root).as_posix())
        and path.is_file()
        and skipped.isdisjoint((path, *path.parents))
    ]
    if len(files) == 1 and files[0].is_a(".zip"):
        try:
            files = members(stack.enter_context(zipfile.ZipFile(root / files[0].name)))
        except Exception as error:  # a damaged zip raises all sorts
            if not source.is_dir():  # in a folder, it gets a row
                raise HomeworkError(f"{source} cannot be opened as a zip: {error}") from None
    if max(len(paths), len(files)) > MAX_FILES:
        raise HomeworkError(f"{source} holds more than the limit of {MAX_FILES:,} files.")
    # Blackboard describes each upload NAME_hw.ipynb in a NAME.txt.
    stems = {file.name[: cut.start()] for file in files for cut in re.finditer("_", file.name)}
    files = [f for f in files if not (f.is_a(".txt") and f.name[:-4] in stems)]
    return sorted(files, key=lambda file: file.name)


def members(archive: zipfile.ZipFile, prefix: str = "") -> list[File]:
    return [
        File(prefix + member.filename, member.file_size, partial(archive.open, member))
        for member in archive.infolist()
        if not member.is_dir() and not _is_clutter(member.filename)
    ]


def _is_clutter(name: str) -> bool:
    *folders, last = PurePosixPath(name.replace("\\", "/").casefold()).parts or [""]
    hidden = last.startswith("._") or last.startswith(".") and not last.endswith(".ipynb")
    in_hidden = any(re.match(r"\.[^.]|__macosx$|__pycache__$", folder) for folder in folders)
    return hidden or in_hidden or last in CLUTTER
