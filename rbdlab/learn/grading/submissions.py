"""Reads handed-in files as data. Nothing in them is run or evaluated."""

import base64
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbdlab.learn import records
from rbdlab.learn.grading.uploads import File, members
from rbdlab.learn.problem_set import identity
from rbdlab.learn.records import Record

MAX_BYTES = 50_000_000
MAX_ZIPPED = 1000
MAX_ID = 200
MAX_PHOTOS = 100
ID_LINE = re.compile(r"""^student *= *(?:"([^"\\\n]*)"|'([^'\\\n]*)'|(\d+)) *(?:#.*)?$""", re.M)
WRITTEN_START = re.compile(records.WRITTEN_START.format(r"(\w+)"))
NEXT_SECTION = re.compile(r"^## (?:Your score$|\d+\. .*\n\n\*[\d.]+ points?\b)", re.M)


@dataclass(frozen=True)
class Derivation:
    text: str
    images: dict[str, Path]  # by the name in the text; a class's photos would not fit in memory


@dataclass(frozen=True)
class Submission:
    file: str
    trouble: str = ""  # why it cannot be graded, in a word or two
    detail: str = ""
    student: str = ""
    records: list[Record] = field(default_factory=list)  # oldest first
    derivations: dict[str, Derivation] = field(default_factory=dict)
    edited: frozenset[str] = frozenset()  # fingerprints of code that was changed after it ran


def read_upload(file: File, photos: Path) -> list[Submission]:
    """The notebook that a file is, or those in a student's own zip, or why there is none.

    Pictures in derivations are put into the folder `photos`, under names of our own.
    """
    name = text_of(file.name)
    if not file.is_a(".zip") or file.size > MAX_BYTES:
        return [_read_file(file, photos)]
    try:
        with zipfile.ZipFile(io.BytesIO(_bytes(file))) as archive:
            notebooks = [f for f in members(archive, f"{file.name}/") if f.is_a(".ipynb")]
            if len(notebooks) > MAX_ZIPPED or sum(f.size for f in notebooks) > 4 * MAX_BYTES:
                limit = f"{MAX_ZIPPED} notebooks and {4 * MAX_BYTES // 10**6} MB"
                return [Submission(name, "oversized", f"a zip among the files may hold {limit}")]
            found = [_read_file(notebook, photos) for notebook in notebooks]
    except Exception:  # a damaged zip raises all sorts
        return [Submission(name, "corrupt", "it cannot be opened as a zip")]
    return found or [Submission(name, "not a notebook", "the zip holds none")]


def _bytes(file: File) -> bytes:
    with file.open() as stream:
        return stream.read(file.size)


def _read_file(file: File, photos: Path) -> Submission:
    name = text_of(file.name)
    if file.size > MAX_BYTES:
        return Submission(name, "oversized", f"the limit is {MAX_BYTES // 10**6} MB")
    try:
        data = _bytes(file)
        if not data.strip():
            return Submission(name, "empty")
        return _read_notebook(name, json.loads(data)["cells"], photos)
    except records.NewerFormat as error:
        return Submission(name, "newer format", str(error))
    except Exception:  # whatever is wrong with this file, the others are graded
        if ".ipynb" in name.lower():
            return Submission(name, "corrupt", "it cannot be read as a notebook")
        return Submission(name, "not a notebook")


def _read_notebook(name: str, cells: list[Any], photos: Path) -> Submission:
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    if not any(_source(cell).strip() for cell in cells):
        return Submission(name, "empty")
    found, damaged, edited = [], 0, set()
    for cell in code:
        for data, is_own in _recorded(cell):
            try:
                found.append(record := records.read(data))
            except records.NewerFormat:
                raise
            except ValueError:
                damaged += 1
                continue
            if is_own and record.cell and record.cell != records.fingerprint(_source(cell)):
                edited.add(record.cell)
    found.sort(key=lambda record: record.time)
    student = " ".join(text_of(_student(code, found[-1].student if found else "")).split())[:MAX_ID]
    detail = f"{damaged} damaged records" if damaged else ""
    if found:
        derivations = _derivations(cells, photos)
        return Submission(name, "", detail, student, found, derivations, frozenset(edited))
    if damaged:
        return Submission(name, "corrupt", detail, student)
    if not any("Homework(" in _source(cell) for cell in code):
        return Submission(name, "wrong assignment", "it is no homework notebook", student)
    return Submission(name, "not executed", "it was saved without its outputs", student)


def _recorded(cell: dict[str, Any]) -> Iterator[tuple[Any, bool]]:
    """A cell's records, and whether each is its own, or only repeated there."""
    for output in cell.get("outputs", ()):
        if records.MIME in output.get("data", ()):
            yield (data := output["data"][records.MIME]), True
            if isinstance(data, dict) and isinstance(data.get("answers"), list):
                yield from ((answer, False) for answer in data["answers"])


def _student(code: list[Any], last_run: str) -> str:
    """The ID that is typed in. Of several, the one under which the notebook last ran."""
    lines = (match for cell in code for match in ID_LINE.finditer(_source(cell)))
    typed = [text for line in lines if (text := "".join(line.groups("")).strip())]
    return typed[0] if typed and identity(last_run) not in map(identity, typed) else last_run


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source", ""))


def text_of(text: str) -> str:
    """Text without control characters and lone surrogates, which no file can hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def _derivations(cells: list[Any], photos: Path) -> dict[str, Derivation]:
    """What stands between each opening mark and the next problem, in all copies of it."""
    pieces = []
    images: dict[str, Path] = {}
    for n, cell in enumerate(cells):
        text = _source(cell).replace("(attachment:", f"(attachment:{n}/")
        pieces.append(f"```\n{text}\n```" if cell["cell_type"] == "code" and text else text)
        for name, bundle in (cell.get("attachments") or {}).items():
            for kind in ("png", "jpeg", "gif", "webp"):
                if f"image/{kind}" in bundle and len(images) < MAX_PHOTOS:
                    with suppress(ValueError):  # a damaged picture shows as its Markdown
                        data = base64.b64decode("".join(bundle[f"image/{kind}"]))
                        path = photos / f"{hashlib.sha256(data).hexdigest()[:24]}.{kind}"
                        path.write_bytes(data)
                        images[f"{n}/{name}"] = path
    _, *marked = WRITTEN_START.split("\n\n".join(pieces))
    texts: dict[str, list[str]] = {}
    for name, rest in zip(marked[::2], marked[1::2], strict=True):
        text = NEXT_SECTION.split(rest, maxsplit=1)[0]
        for ours in (
            f"{records.WRITTEN_END}\n\n---",
            records.WRITTEN_END,
            records.WRITTEN_PROMPT,
            records.WRITTEN_ADVICE,
        ):
            text = text.replace(ours, "")
        texts.setdefault(name, []).append(text.strip())
    return {
        name: Derivation(text_of("\n\n".join(dict.fromkeys(copies)).strip()), images)
        for name, copies in texts.items()
    }
