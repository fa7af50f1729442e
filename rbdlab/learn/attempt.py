"""Takes a student's answer, runs it if it is a function, and keeps what came out as plain data."""

import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from rbdlab.learn.answers import Unreadable, Unsolved, chosen, plain
from rbdlab.learn.problem import Question, fresh


@dataclass(frozen=True)
class Attempt:
    """Either `values`, one for each trial, or the reason why there are none."""

    status: str  # "answered", "unsolved", "unreadable" or "error"
    values: list[Any] = field(default_factory=list)
    message: str = ""
    notes: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)  # the functions that it was meant to replace


def attempt(question: Question, answer: Any) -> Attempt:
    """Never raises because of the answer; only an interrupt gets through."""
    try:
        if question.kind == "function":
            return _run(question, answer)
        if question.kind == "choice":
            return Attempt("answered", [chosen(answer, question.choices)])
        known = question.shown if question.kind == "expression" else {}
        return Attempt("answered", [plain(answer, known | trial) for trial in question.trials])
    except (Unsolved, NotImplementedError):
        return Attempt("unsolved", message=_unsolved(question, answer))
    except Unreadable as reason:
        return Attempt("unreadable", message=str(reason))
    except (Exception, SystemExit) as error:
        if "ellipsis" in str(error):  # a `...` that is still inside a formula
            return Attempt("unsolved", message=_unsolved(question, None))
        return Attempt("error", message=_explain(error))


def _run(question: Question, function: Any) -> Attempt:
    if function is None or function is ...:
        raise Unsolved
    names = list(question.trials[0])
    if not callable(function):
        raise Unreadable(
            f"I need a function of `({', '.join(names)})`, to try on inputs of my own. "
            "Pass its name, without brackets."
        )
    if not _accepts(function, names):
        raise Unreadable(f"Your function should take the arguments `({', '.join(names)})`.")
    values, changed = [], set()
    with _watch(question.instead_of) as calls, np.errstate(all="ignore"):
        for trial in question.trials:
            arguments = fresh(trial)
            values.append(plain(function(*arguments.values()), {}))
            changed |= {
                name
                for name, before in trial.items()
                if isinstance(before, np.ndarray) and not np.array_equal(before, arguments[name])
            }
    notes = [
        f"Your function writes into its argument `{name}`, which will surprise whoever calls it. "
        "Work on a copy."
        for name in sorted(changed)
    ]
    notes += [
        f"Your function calls `{name}`, which it was meant to do without. Try writing it yourself."
        for name in sorted(calls)
    ]
    return Attempt("answered", values, notes=notes, calls=sorted(calls))


def _accepts(function: Callable[..., Any], names: list[str]) -> bool:
    try:
        inspect.signature(function).bind(*names)
    except TypeError:
        return False
    except ValueError:  # built-in functions have no signature: calling them will tell
        pass
    return True


@contextmanager
def _watch(names: list[str]) -> Iterator[set[str]]:
    """Collect which of the named functions get called, under whatever alias."""
    calls: set[str] = set()

    def profile(frame: FrameType, event: str, _: Any) -> None:
        if event == "call":
            name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
            if name in names:
                calls.add(name)

    if not names or sys.getprofile():  # leave a running profiler alone
        yield calls
        return
    sys.setprofile(profile)
    try:
        yield calls
    finally:
        sys.setprofile(None)


def _unsolved(question: Question, answer: Any) -> str:
    if question.kind == "function" and callable(answer):
        return "Fill in the function, make it `return` its result, and run the cell again."
    return "Put your answer in place of the `...` and run the cell again."


def _explain(error: BaseException) -> str:
    """The exception, with the last line of the student's own code that it passed through."""
    text = f"Your code raised `{type(error).__name__}`" + (f": {error}" if str(error) else ".")
    ours, pythons = Path(__file__).parents[1], Path(traceback.__file__).parent
    others = (f"{ours}{os.sep}", f"{pythons}{os.sep}", "<frozen")
    own = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(others) and "site-packages" not in frame.filename
    ]
    if own:
        text += f"\nIt happened in line {own[-1].lineno}, in `{own[-1].name}`"
        text += f": `{own[-1].line}`" if own[-1].line else "."
    return text
