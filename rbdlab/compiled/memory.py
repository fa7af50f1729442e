"""Finds out, before a function is recorded unasked, whether it has a memory.

Machine code repeats only the arithmetic of one call. That is wrong for a function that counts,
logs, prints or draws random numbers, and recording it would leave recorded numbers in its lists.
"""

import dis
import functools
import gc
import types
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rbdlab.compiled.program import Program
from rbdlab.compiled.recording import record
from rbdlab.compiled.standin import global_names, is_users

_MOST_OBJECTS = 100_000
_CONTAINERS = (list, tuple, dict, set, deque, types.SimpleNamespace, functools.partial)
_OUTPUT = {"print", "display", "write", "info", "debug", "warning", "warn"}


def _parts(x: Any) -> Iterator[Any]:
    """What code can reach through `x`. Of a library's objects, only closures are looked into."""
    if isinstance(x, types.FunctionType):
        for cell in x.__closure__ or ():
            yield from gc.get_referents(cell)
        if _is_users_function(x):
            yield from (x.__defaults__, x.__kwdefaults__, x.__dict__)
            yield from map(x.__globals__.get, sorted(global_names(x.__code__)))
    elif isinstance(x, types.MethodType):
        yield from (x.__func__, x.__self__)
    elif isinstance(x, types.BuiltinMethodType):
        yield x.__self__
    elif isinstance(x, types.ModuleType):
        if is_users(x.__name__):
            yield from (value for name, value in vars(x).items() if not name.startswith("__"))
    elif isinstance(x, type):
        if is_users(x.__module__):
            yield from (*vars(x).values(), *x.__bases__)
    elif isinstance(x, _CONTAINERS) or is_users(type(x).__module__):
        getattr(x, "__dict__", None)  # made on demand, which would look like a change
        yield from gc.get_referents(x)


def _is_users_function(x: Any) -> bool:
    return isinstance(x, types.FunctionType) and is_users(x.__globals__.get("__name__"))


def _reachable(root: Any) -> list[Any]:
    found, seen = [root], set()
    for x in found:
        if id(x) not in seen and len(found) <= _MOST_OBJECTS:
            seen.add(id(x))
            found.extend(_parts(x))
    return found


def _contents(found: list[Any]) -> list[Any]:
    arrays = (x for x in found if isinstance(x, np.ndarray) and x.flags.writeable)
    return [*map(id, found), *(hash(array.tobytes()) for array in arrays)]


def _acts(code: types.CodeType) -> bool:
    """Whether it prints, or assigns to something that outlives the call."""
    stores = (
        step.opname in ("STORE_ATTR", "STORE_GLOBAL")
        or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in dis.get_instructions(code)
    )
    return not code.co_name.endswith("init__") and bool(_OUTPUT & global_names(code) or any(stores))


def record_if_pure(function: Callable[..., Any], **example: Any) -> Program | None:
    """The program of `function`, unless it does more than compute its result from its arguments.

    If any of the user's code is behind it, it is first tried on the `example` arguments.

    >>> record_if_pure(np.sin, x=1.0).nodes[1:]
    (('input', 0), ('sin', 1))
    """
    shapes = {name: np.shape(x) for name, x in example.items()}
    before = _reachable(function)
    users = list(filter(_is_users_function, before))
    if len(before) > _MOST_OBJECTS or any(_acts(f.__code__) for f in users):
        return None
    if not users:
        return record(function, shapes).program
    contents = _contents(before)
    function(*example.values())
    if _contents(_reachable(function)) != contents:
        return None
    first, again = (record(function, shapes).program for _ in range(2))
    return first if first.same_as(again) else None
