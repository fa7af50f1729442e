"""What a homework notebook keeps in its outputs for the grader.

Format 1 is a JSON object under the MIME type below. Every record has `format`, `set`, `term`,
`student` and `time` (Unix seconds). That of an answer adds `problem`, `version`, `status`,
`values` (plain data, one entry for each trial) and `calls`. It may have `cell`, the
fingerprint of the code that made it. Any record may repeat earlier answers that still count, as
`answers`. No record holds a score. Every later release must go on reading this format.
"""

import hashlib
import json
import time
from dataclasses import dataclass
from typing import Any

from rbdlab.learn.attempt import Attempt
from rbdlab.learn.problem import Question

MIME = "application/vnd.rbdlab.homework+json"
FORMAT = 1
WRITTEN_START, WRITTEN_END = "<!-- derivation: {} -->", "<!-- end of derivation -->"
WRITTEN_PROMPT = "*Double-click here and write your derivation.*"
WRITTEN_ADVICE = (
    "Write below, in as many text cells as you need, with LaTeX between dollar signs. You may also "
    "paste a photo into a text cell."
)
NO_VALUES = {
    "unsolved": "No answer was given.",
    "unreadable": "The answer was not in the form asked for.",
    "error": "The code raised an exception.",
}


class NewerFormat(ValueError):
    """The record comes from a later release."""


@dataclass(frozen=True)
class Record:
    set: str
    term: str
    student: str
    time: float
    problem: str = ""  # none in the record that opens a notebook
    version: int = 0
    attempt: Attempt | None = None
    cell: str = ""


def fingerprint(code: str) -> str:
    """Of a cell's code, whatever its spacing."""
    return hashlib.sha256(ascii("".join(code.split())).encode()).hexdigest()[:12]


def opening(name: str, term: str, student: str) -> dict[str, Any]:
    return {"format": FORMAT, "set": name, "term": term, "student": student, "time": time.time()}


def answer(question: Question, attempt: Attempt) -> dict[str, Any]:
    """What an answer adds to the opening record."""
    return {
        "problem": question.name,
        "version": question.version,
        "status": attempt.status,
        "values": json.loads(json.dumps(attempt.values, default=lambda array: array.tolist())),
        "calls": attempt.calls,
    }


def read(data: Any) -> Record:
    """A record from a handed-in file, in which anything may stand. Raises ValueError."""

    def field(name: str, kind: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get(name), kind):
            raise ValueError(f"a record has no proper {name!r}")
        return data[name]

    if field("format", int) > FORMAT:
        raise NewerFormat(f"its records have format {data['format']}: update rbdlab")
    who = field("set", str), field("term", str), field("student", str), field("time", int | float)
    if "problem" not in data:
        return Record(*who)
    status = field("status", str)
    if status != "answered" and status not in NO_VALUES:
        raise ValueError("a record has no proper 'status'")
    calls = [name for name in field("calls", list) if isinstance(name, str)]
    attempt = Attempt(status, field("values", list), NO_VALUES.get(status, ""), calls=calls)
    cell = field("cell", str) if "cell" in data else ""
    return Record(*who, field("problem", str), field("version", int), attempt, cell)
