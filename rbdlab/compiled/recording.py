"""Runs a function once on recorded numbers, and explains where that fails."""

import linecache
import math
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rbdlab.compiled.errors import CompileError, TooLargeError
from rbdlab.compiled.graph import Graph, no_collection
from rbdlab.compiled.program import Program
from rbdlab.compiled.standin import is_users, with_standins
from rbdlab.compiled.structure import Layout, flatten

Shape = tuple[int, ...]
T = TypeVar("T")

RECORDING: ContextVar[Graph | None] = ContextVar("the graph being written", default=None)


@dataclass(frozen=True)
class Recording:
    """A function as a program on flat vectors, and the shapes that go in and come out."""

    name: str
    shapes: Mapping[str, Shape]
    program: Program
    layout: Layout


def record(function: Callable[..., Any], shapes: Mapping[str, Shape], name: str = "") -> Recording:
    """Record `function`, whose positional arguments have these names and shapes.

    A SymPy symbol that it meets stands for the single-number argument of the same name.

    >>> record(lambda x: x @ x, {"x": (2,)}).program.nodes[3:]
    (('mul', 1, 1), ('mul', 2, 2), ('add', 3, 4))
    """
    name = name or name_of(function)

    def attempt(function: Callable[..., Any]) -> Recording:
        graph, arguments = Graph(), []
        for key, shape in shapes.items():
            inputs = np.array([graph.input() for _ in range(math.prod(shape))], dtype=object)
            arguments.append(inputs.reshape(shape)[()])
            if not shape:
                graph.symbols[key] = arguments[-1]
        outputs, layout = run(function, arguments, graph)
        return Recording(name, shapes, Program.of(graph, outputs), layout)

    try:
        return with_help(attempt, function, f"{name} cannot be compiled")
    except (ValueError, IndexError) as error:
        sizes = ", ".join(f"{key} of shape {shape}" for key, shape in shapes.items())
        error.add_note(f"This happened while {name} was being recorded, with {sizes}.")
        raise


@no_collection()
def with_help(attempt: Callable[[Any], T], function: Callable[..., Any], heading: str) -> T:
    """`attempt(function)`; if that fails, again with NumPy's stand-ins; else the line to blame."""
    try:
        try:
            return attempt(function)
        except TooLargeError:
            raise
        except Exception:
            pass  # try again outside this handler, so that a second failure is reported alone
        return attempt(with_standins(function))
    except Exception as error:
        reason = _reason(error)
        if reason is None or hasattr(error, "explained"):
            raise
        if isinstance(error, TooLargeError):
            explained: Any = TooLargeError(f"{heading}: {reason}")
        else:
            explained = CompileError(f"{heading}: {reason}{_line(error)}")
        explained.explained = True
        raise explained from error


def run(
    function: Callable[..., Any], arguments: Sequence[Any], graph: Graph
) -> tuple[Sequence[Any], Layout]:
    """Call `function` on numbers of `graph`: all numbers in its result, and their layout."""
    token, graph.refusal = RECORDING.set(graph), None
    try:
        result = function(*arguments)
    finally:
        RECORDING.reset(token)
    if graph.refusal:
        raise graph.refusal
    if result is None:
        raise CompileError("it returns nothing. Is a `return` missing?")
    return flatten(result)


def name_of(function: Callable[..., Any]) -> str:
    name = getattr(getattr(function, "func", function), "__name__", "")
    return name if name.isidentifier() else "the function"


def _reason(error: Exception) -> str | None:
    """Why recorded numbers are to blame for `error`, or None if floats would meet it too."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, CompileError):
            return str(cause)
        cause = cause.__cause__ or cause.__context__
    signs = ("Recorded", "dtype('O')", "dtype object", "object arrays", "ufunc", "of integer")
    if any(sign in str(error) for sign in signs):
        return (
            f"it does something that works only on floats ({error}). Keep to arithmetic, matrix "
            "products, np.cross, np.linalg.solve and functions such as np.sin and np.where."
        )
    return None


def _line(error: Exception) -> str:
    """The last line that the user wrote on the way to `error`, or else the library's."""
    users, ours = [], []
    for frame, number in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if is_users(module):
            users.append((frame, number))
        elif module.startswith("rbdlab") and not module.startswith(__package__):
            ours.append((frame, number))
    if not users and not ours:
        return ""
    frame, number = (users or ours)[-1]
    code = frame.f_code
    text = linecache.getline(code.co_filename, number, frame.f_globals).strip()
    return f'\n  File "{code.co_filename}", line {number}, in {code.co_name}\n    {text}'.rstrip()
