"""A student's copy of the lectures, kept up to date without losing any work.

A manifest in the folder records which version of each file was handed out. A file that still
matches its record may be replaced. Any other file is the student's.
"""

import json
import os
import shutil
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".rbdlab-course.json"
EARLIER_RUNS = "earlier-runs"


class Version(NamedTuple):
    """Two hashes of a file. Stored in manifests, so their definition must stay as it is."""

    exact: str  # of its bytes
    written: str  # of what a person wrote in it; running and saving a notebook leaves this alone


@dataclass(frozen=True)
class Report:
    """What an update did, as names of files."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    earlier_runs: list[str] = field(default_factory=list)  # copies kept for their outputs
    outdated: list[str] = field(default_factory=list)  # changed here, and newer in the course
    foreign: list[str] = field(default_factory=list)  # not known to come from the course

    def notes(self) -> list[str]:
        """Lines for the student."""
        lines = [f"Files copied from the course: {len(self.added)}"] if self.added else []
        lines += [f"Updated {name}" for name in self.updated]
        lines += [f"Your earlier run, with its outputs, is in {name}" for name in self.earlier_runs]
        lines += [f"Kept your changed {name}; a newer version exists" for name in self.outdated]
        lines += [f"Kept your {name}, which differs from the course's" for name in self.foreign]
        if self.outdated or self.foreign:
            lines.append("To get the course's version, rename yours and run this command again.")
        return lines


def shipped() -> Path:
    """The lectures: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "lectures" if (package / "lectures").is_dir() else package.parent / "lectures"


def course_files(source: Path) -> list[str]:
    """The files to hand out, without checkpoints, caches and other hidden files."""
    paths = (path.relative_to(source) for path in source.rglob("*") if path.is_file())
    return sorted(
        path.as_posix()
        for path in paths
        if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    )


def first_lecture(source: Path) -> str:
    """The name of the notebook to open, or "" if there is none."""
    return min((path.name for path in source.glob("[0-9]*.ipynb")), default="")


def update(folder: Path, source: Path) -> Report:
    """Copy what `folder` lacks from `source`, and renew what the student has not changed."""
    folder, source, report = folder.resolve(), source.resolve(), Report()
    if folder == source:  # an author opens the originals
        return report
    if folder.is_relative_to(source):
        raise ValueError(f"{folder} is among the original lectures; name a folder elsewhere")
    if folder.is_file():
        raise ValueError(f"{folder} is a file; name a folder for your copy of the course")

    folder.mkdir(parents=True, exist_ok=True)
    before = _read_manifest(folder)
    after = dict(before)
    for name in course_files(source):
        target, data = folder / name, (source / name).read_bytes()
        old, new = before.get(name), _version(name, data)
        if not os.path.lexists(target):
            _write(target, data)
            report.added.append(name)
        elif old != new:
            if target.is_symlink() or not target.is_file():
                report.foreign.append(name)
                continue
            own = _version(name, target.read_bytes())
            if old and own.written == old.written and own != new:
                if own != old:
                    report.earlier_runs.append(_keep_run(folder, name))
                _write(target, data)
                report.updated.append(name)
            elif own.written != new.written and not (old and old.written == new.written):
                (report.outdated if old else report.foreign).append(name)
                continue
        after[name] = new
    if after != before:  # last: after an interruption, files equal to the course's are adopted
        _write(folder / MANIFEST, json.dumps(after, indent=1).encode())
    return report


def _version(name: str, data: bytes) -> Version:
    exact = sha256(data).hexdigest()
    if not name.endswith(".ipynb"):
        return Version(exact, exact)
    try:
        cells = [
            (cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or {})
            for cell in json.loads(data)["cells"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError):  # damaged, but may be repaired
        return Version(exact, exact)
    cells = [cell for cell in cells if cell[1] or cell[2]]  # running the last cell adds a blank one
    return Version(exact, sha256(json.dumps(cells, sort_keys=True).encode()).hexdigest())


def _read_manifest(folder: Path) -> dict[str, Version]:
    try:
        entries = json.loads((folder / MANIFEST).read_bytes())
        return {name: Version(*hashes) for name, hashes in entries.items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}  # with no record, nothing is replaced


def _keep_run(folder: Path, name: str) -> str:
    """Copy a notebook to a free name among the earlier runs, and return that name."""
    names = (f"{EARLIER_RUNS}/{name.removesuffix('.ipynb')}.{n}.ipynb" for n in count(1))
    free = next(candidate for candidate in names if not os.path.lexists(folder / candidate))
    (folder / free).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(folder / name, folder / free)
    return free


def _write(path: Path, data: bytes) -> None:
    """Write all or nothing: half a notebook would later pass for the student's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
