"""An instructor's own set, packed into the one notebook that is handed out.

An open set travels as its source. A closed set travels as each student's statements, inputs and
pictures, which are data: none of the instructor's code goes with it.
"""

import base64
import dataclasses
import hashlib
import json
import zlib
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from rbdlab.learn.pictures import Picture, picture_of
from rbdlab.learn.problem import Question
from rbdlab.learn.problem_set import HomeworkError, ProblemSet, from_source, identity
from rbdlab.tree.model import Model

FORMAT = 1


@dataclasses.dataclass(frozen=True)
class ClosedSet:
    """What students have of a closed set."""

    name: str
    title: str
    term: str
    sheets: dict[str, Any]  # by a hash of the ID, so that the notebook is no class list

    def sheet(self, student: str) -> dict[str, tuple[Question, Picture | None]]:
        if (key := _alias(self.name, student)) not in self.sheets:
            raise HomeworkError(
                f"This set has no numbers for the ID {student!r}. Check how you typed it, and "
                "if it is right, ask your instructor to add you."
            )
        return {question.name: (question, picture) for question, picture in _thaw(self.sheets[key])}


def _alias(name: str, student: str) -> str:
    return hashlib.sha256(f"{name}/{identity(student)}".encode()).hexdigest()[:16]


def pack_open(source: str) -> str:
    return _pack({"source": source})


def pack_closed(problems: ProblemSet, term: str, students: Iterable[str]) -> str:
    """The empty ID gets a sheet as well, so that the notebook runs as it is handed out."""
    sheets = {}
    for student in ("", *students):
        sheet = []
        for problem in problems.current.values():
            question = problems.ask(problem, student, term)
            visible = dataclasses.replace(question, given=question.shown)
            sheet.append((visible, picture_of(problem, question)))
        sheets[_alias(problems.name, student)] = _freeze(sheet)
    closed = ClosedSet(problems.name, problems.title, term, dict(sorted(sheets.items())))
    return _pack({"closed": vars(closed)})


def _pack(content: dict[str, Any]) -> str:
    text = json.dumps({"format": FORMAT, **content}, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def unpack(packed: str) -> ProblemSet | ClosedSet:
    """The set that a handed-out notebook carries."""
    content = json.loads(zlib.decompress(base64.b64decode(packed)))
    if content["format"] > FORMAT:
        raise HomeworkError("This notebook was made with a later release. Update rbdlab.")
    if "closed" in content:
        return ClosedSet(**content["closed"])
    return from_source(content["source"], "<problem set>")


def _freeze(value: Any) -> Any:
    """JSON for numbers, text, arrays, containers, and rbdlab's own value types."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return {"array": value.tolist(), "shape": value.shape}
    if isinstance(value, list):
        return [_freeze(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _freeze(list(value))}
    if isinstance(value, dict):
        return {"dict": [[_freeze(key), _freeze(item)] for key, item in value.items()]}
    kind = type(value)
    if isinstance(value, Model):
        fields = {"links": list(value.links.values())}
        fields |= {name: getattr(value, name) for name in ("gravity", "name", "loops")}
    elif dataclasses.is_dataclass(value) and kind.__module__.startswith("rbdlab."):
        fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    else:
        raise HomeworkError(
            f"A closed set cannot hand out a {kind.__name__}. Its inputs may be numbers, text, "
            "arrays, framed objects and models, and lists, tuples and dicts of these."
        )
    return {"class": [kind.__module__, kind.__name__], "fields": _freeze(fields)}


def _thaw(data: Any) -> Any:
    if isinstance(data, list):
        return [_thaw(item) for item in data]
    if not isinstance(data, dict):
        return data
    if "array" in data:
        return np.reshape(data["array"], data["shape"])[()]
    if "tuple" in data:
        return tuple(_thaw(data["tuple"]))
    if "dict" in data:
        return dict(_thaw(data["dict"]))
    module, name = data["class"]
    return getattr(import_module(module), name)(**_thaw(data["fields"]))
