"""Reads handed-in files as data. Nothing in them is run, evaluated or unpacked to disk."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rbdlab.learn import records
from rbdlab.learn.problem_set import HomeworkError
from rbdlab.learn.records import Record

MAX_BYTES = 50_000_000
MAX_FILES = 50_000
MAX_ZIP_DEPTH = 2  # the platform's zip, and a student's own inside it
MAX_ID = 200
CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "index.html", "submission_metadata.yml"}
ID_LINE = re.compile(r"""^student *= *(?:"([^"\\\n]*)"|'([^'\\\n]*)'|(\d+)) *(?:#.*)?$""", re.M)
WRITTEN_START = re.compile(records.WRITTEN_START.format(r"(\w+)"))


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Derivation:
    text: str
    images: dict[str, tuple[str, str]]  # by name: the MIME type and base64


@dataclass(frozen=True)
class Submission:
    file: str
    trouble: str = ""  # why it cannot be graded, in a word or two
    detail: str = ""
    student: str = ""
    records: list[Record] = field(default_factory=list)  # oldest first
    derivations: dict[str, Derivation] = field(default_factory=dict)


def find_files(source: Path, stack: ExitStack, ignore: Collection[Path] = ()) -> list[File]:
    """The files in a folder or zip, zips within included, less what platforms and systems add."""
    if not source.exists():
        raise HomeworkError(f"{source} does not exist.")
    skipped = {path.resolve() for path in ignore}
    source = source.resolve()
    root, paths = (source, source.rglob("*")) if source.is_dir() else (source.parent, [source])
    files = []
    for path in paths:
        name = path.relative_to(root).as_posix()
        if path.is_file() and not _is_clutter(name) and skipped.isdisjoint((path, *path.parents)):
            file = File(name, path.stat().st_size, partial(io.FileIO, path))
            for found in _unzipped(file, "" if path == source else f"{name}/", 0, stack):
                files.append(found)
                if len(files) > MAX_FILES:
                    raise HomeworkError(f"{source} holds more than {MAX_FILES:,} files.")
    # Blackboard describes each upload NAME_hw.ipynb in a NAME.txt.
    stems = {file.name[: cut.start()] for file in files for cut in re.finditer("_", file.name)}
    files = [f for f in files if not (f.name.endswith(".txt") and f.name[:-4] in stems)]
    return sorted(files, key=lambda file: file.name)


def _is_clutter(name: str) -> bool:
    *folders, last = PurePosixPath(name.replace("\\", "/").casefold()).parts or [""]
    hidden = last.startswith("._") or last.startswith(".") and not last.endswith(".ipynb")
    in_hidden = any(re.match(r"\.[^.]|__macosx$|__pycache__$", folder) for folder in folders)
    return hidden or in_hidden or last in CLUTTER


def _unzipped(file: File, prefix: str, depth: int, stack: ExitStack) -> Iterator[File]:
    """The file itself, or what it holds if it is a zip that can be opened."""
    is_export = not prefix
    if (
        not file.name.lower().endswith(".zip")
        or depth >= MAX_ZIP_DEPTH
        or depth
        and file.size > MAX_BYTES
    ):
        yield file
    else:
        try:
            with ExitStack() as listing:
                archive = _archive(file, depth, stack if is_export else listing)
                members = [m for m in archive.infolist() if not _is_clutter(m.filename)]
        except Exception as error:  # a damaged zip raises all sorts
            if is_export:
                raise HomeworkError(f"{file.name} cannot be opened as a zip: {error}") from None
            members = []
        members = [member for member in members if not member.is_dir()]
        if not members and not is_export:
            yield file
        for member in members:
            name = prefix + member.filename
            opener = (
                partial(archive.open, member) if is_export else partial(_one, file, depth, member)
            )
            yield from _unzipped(File(name, member.file_size, opener), f"{name}/", depth + 1, stack)


def _archive(file: File, depth: int, stack: ExitStack) -> zipfile.ZipFile:
    stream = io.BytesIO(_bytes(file)) if depth else stack.enter_context(file.open())
    return stack.enter_context(zipfile.ZipFile(stream))


def _one(file: File, depth: int, member: zipfile.ZipInfo) -> IO[bytes]:
    """A member of a student's own zip, which is not kept open: there may be thousands."""
    with ExitStack() as stack, _archive(file, depth, stack).open(member) as stream:
        return io.BytesIO(stream.read(MAX_BYTES + 1))


def _bytes(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(min(file.size, MAX_BYTES) + 1)


def read_submission(file: File) -> Submission:
    """What a file holds, or why it cannot be graded."""
    name = text_of(file.name)
    if file.size > MAX_BYTES:
        return Submission(name, "oversized", f"the limit is {MAX_BYTES // 10**6} MB")
    try:
        data = _bytes(file)
        if not data.strip():
            return Submission(name, "empty")
        return _read_notebook(name, json.loads(data)["cells"])
    except records.NewerFormat as error:
        return Submission(name, "newer format", str(error))
    except Exception:  # whatever is wrong with this file, the others are graded
        if ".ipynb" in name.lower() or name.lower().endswith(".zip"):
            return Submission(name, "corrupt", "it cannot be read as a notebook")
        return Submission(name, "not a notebook")


def _read_notebook(name: str, cells: list[Any]) -> Submission:
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    if not any(_source(cell).strip() for cell in cells):
        return Submission(name, "empty")
    found, damaged = [], 0
    for output in (output for cell in code for output in cell.get("outputs", ())):
        if records.MIME in output.get("data", ()):
            try:
                found.append(records.read(output["data"][records.MIME]))
            except records.NewerFormat:
                raise
            except ValueError:
                damaged += 1
    found.sort(key=lambda record: record.time)
    lines = (match for cell in code for match in ID_LINE.finditer(_source(cell)))
    line = next(lines, None)
    typed = "".join(line.groups("")).strip() if line else ""
    student = " ".join(text_of(typed or (found[-1].student if found else "")).split())[:MAX_ID]
    detail = f"{damaged} damaged records" if damaged else ""
    if found:
        return Submission(name, "", detail, student, found, dict(_derivations(cells)))
    if damaged:
        return Submission(name, "corrupt", detail, student)
    if not any("Homework(" in _source(cell) for cell in code):
        return Submission(name, "wrong assignment", "it is no homework notebook", student)
    return Submission(name, "not executed", "it was saved without its outputs", student)


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source", ""))


def text_of(text: str) -> str:
    """Text without control characters and lone surrogates, which no file can hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def _derivations(cells: list[Any]) -> Iterator[tuple[str, Derivation]]:
    """What stands between each pair of marks, if the student wrote anything there."""
    pieces, images = [], {}
    for n, cell in enumerate(cells):
        text = _source(cell).replace("(attachment:", f"(attachment:{n}/")
        pieces.append(f"```\n{text}\n```" if cell["cell_type"] == "code" and text else text)
        for name, bundle in (cell.get("attachments") or {}).items():
            for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
                if kind in bundle:
                    images[f"{n}/{name}"] = kind, re.sub(r"[^\w+/=]", "", "".join(bundle[kind]))
    _, *marked = WRITTEN_START.split("\n\n".join(pieces))
    for name, rest in zip(marked[::2], marked[1::2], strict=True):
        text = rest.split(records.WRITTEN_END)[0].replace(records.WRITTEN_PROMPT, "").strip()
        if text:
            yield name, Derivation(text_of(text), images)
