"""Stand-ins for NumPy and `math`, with which everyday code can be recorded.

`tau = np.zeros(n)` makes an array that only floats fit into, and `np.linalg.solve` looks at
values. So a user's function is copied, with its helpers, and in the copies the name `np` means a
NumPy whose arrays hold any kind of number. The real NumPy and the real function stay as they are.
"""

import builtins
import functools
import math
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from rbdlab.compiled.graph import LIBRARY, Recorded
from rbdlab.compiled.program import perform

_FUNCTIONS = (types.FunctionType, types.MethodType, functools.partial)
_NOT_THE_USERS = {"rbdlab", *sys.stdlib_module_names} - {"__main__"}


def is_users(module: str | None) -> bool:
    """Whether the module of this name is a notebook or script, and no installed library."""
    package = (module or "").partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    installed = package != "__main__" and ("site-packages" in file or "dist-packages" in file)
    return package not in _NOT_THE_USERS and not installed


def _where(condition: Any, a: Any, b: Any) -> Any:
    return perform("where", condition, a, b)


def _maximum(a: Any, b: Any) -> Any:
    return _where(a < b, b, _where(b <= a, a, a + b))  # neither holds for a NaN, which stays


def _minimum(a: Any, b: Any) -> Any:
    return -_maximum(-a, -b)


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    a = a if a_min is None else _maximum(a, a_min)
    return a if a_max is None else _minimum(a, a_max)


def _solve(A: Any, b: Any) -> np.ndarray:
    """Gaussian elimination for any regular matrix. The machine code picks the pivots."""
    A, b = np.asarray(A, dtype=object), np.asarray(b, dtype=object)
    if A.shape != (len(b), len(b)) or b.ndim > 2:
        raise np.linalg.LinAlgError(f"cannot solve a system of shapes {A.shape} and {b.shape}")
    rows, n, choose = np.column_stack((A, b)), len(A), np.frompyfunc(_where, 3, 1)
    for k in range(n):
        for i in range(k + 1, n):
            if isinstance(rows[i, k], Recorded) or rows[i, k] != 0:
                swap = abs(rows[k, k]) < abs(rows[i, k])
                rows[[k, i], k:] = choose(swap, rows[[i, k], k:], rows[[k, i], k:])
        regular, singular = rows[k, k] != 0, np.linalg.LinAlgError("Singular matrix")
        if isinstance(regular, Recorded):
            regular.require(singular)
        elif not regular:
            raise singular
        rows[k, k:] = rows[k, k:] / rows[k, k]
        rows[k + 1 :, k:] -= np.outer(rows[k + 1 :, k], rows[k, k:])
    for k in reversed(range(n)):
        rows[k, n:] -= rows[k, k + 1 : n] @ rows[k + 1 :, n:]
    return rows[:, n:].reshape(b.shape)


def _each(function: Callable[..., Any]) -> Callable[..., Any]:
    def elementwise(*x: Any, **options: Any) -> Any:
        return np.frompyfunc(functools.partial(function, **options), len(x), 1)(*x)

    return elementwise


def _fold(pair: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda a, axis=None: np.frompyfunc(pair, 2, 1).reduce(np.asarray(a, object), axis=axis)


def _as_objects(convert: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, dtype=None, **options: convert(x, dtype=object, **options)


#: What takes a function's place when recorded numbers are among its arguments.
_RECORDING: dict[Any, Callable[..., Any]] = {
    np.where: _each(_where),
    np.maximum: _each(_maximum),
    np.minimum: _each(_minimum),
    np.clip: _each(_clip),
    np.sign: _each(lambda x: _where(x > 0, 1.0, _where(x < 0, -1.0, x))),
    np.max: _fold(_maximum),
    np.min: _fold(_minimum),
    np.array: _as_objects(np.array),
    np.asarray: _as_objects(np.asarray),
    np.zeros_like: lambda x, dtype=None: np.zeros(np.shape(x)),
    np.empty_like: lambda x, dtype=None: np.zeros(np.shape(x)),
    np.linalg.solve: _solve,
    np.linalg.inv: lambda A: _solve(A, np.eye(len(A))),
    builtins.max: lambda *x: functools.reduce(_maximum, x if len(x) > 1 else x[0]),
    builtins.min: lambda *x: functools.reduce(_minimum, x if len(x) > 1 else x[0]),
    math.hypot: lambda *x: sum(a * a for a in x).sqrt(),
    math.radians: Recorded.radians,
    math.degrees: Recorded.degrees,
    math.fabs: abs,
    math.pow: pow,
}
for _name in {"sin", "cos", "sqrt", *LIBRARY} - {"pow"}:
    _RECORDING[getattr(math, _name)] = functools.partial(perform, _name)
    _RECORDING[getattr(np, _name)] = _each(functools.partial(perform, _name))
_RECORDING[math.log] = lambda x, base=math.e: perform("log", x) / perform("log", base)


def _holds_recorded(x: Any) -> bool:
    if isinstance(x, np.ndarray):
        return x.dtype == object and any(map(_holds_recorded, x.flat))
    return any(map(_holds_recorded, x)) if isinstance(x, list | tuple) else isinstance(x, Recorded)


def _as_floats(x: Any) -> Any:
    return x.astype(float) if isinstance(x, np.ndarray) and x.dtype == object else x


class _Function:
    """A library's function that takes recorded numbers, and whose arrays can hold them."""

    def __init__(self, real: Callable[..., Any]) -> None:
        self.real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if _holds_recorded([args, *options.values()]):
            result = _RECORDING.get(self.real, self.real)(*args, **options)
        else:
            try:
                result = self.real(*args, **options)
            except (TypeError, AttributeError):  # it takes floats only as a float array
                result = self.real(*map(_as_floats, args), **options)
        if isinstance(result, np.ndarray) and result.dtype.kind == "f":
            return result.astype(object)
        return result


class _Module:
    def __init__(self, real: types.ModuleType) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return with_standins(getattr(self._real, name))


def with_standins(x: Any, copies: dict[int, Any] | None = None) -> Any:
    """A copy of the function `x` that sees the stand-ins. What is no function stays itself."""
    copies = {} if copies is None else copies
    if id(x) in copies:
        return copies[id(x)]
    if isinstance(x, types.ModuleType):
        return _Module(x) if x in (np, np.linalg, math) or is_users(x.__name__) else x
    if isinstance(x, type) or not callable(x):
        return x
    library = (getattr(x, "__module__", None) or "").partition(".")[0]
    if library in ("numpy", "math") or isinstance(x, np.ufunc) or x is max or x is min:
        return _Function(x)
    if isinstance(x, functools.partial):
        return functools.partial(with_standins(x.func, copies), *x.args, **x.keywords)
    if isinstance(x, types.MethodType) and isinstance(x.__func__, types.FunctionType):
        return types.MethodType(with_standins(x.__func__, copies), x.__self__)
    return _copy(x, copies) if isinstance(x, types.FunctionType) else x


def _copy(function: types.FunctionType, copies: dict[int, Any]) -> types.FunctionType:
    users = is_users(function.__globals__.get("__name__"))
    names = {"max": max, "min": min, **function.__globals__} if users else function.__globals__
    old_cells = function.__closure__ or ()
    cells = tuple(types.CellType() for _ in old_cells)
    twin = types.FunctionType(function.__code__, names, None, function.__defaults__, cells)
    twin.__kwdefaults__ = function.__kwdefaults__
    twin.__dict__.update(function.__dict__)
    copies[id(function)] = twin
    for cell, old in zip(cells, old_cells, strict=True):
        if old != types.CellType():  # one that is not empty
            value = old.cell_contents
            if not users and callable(value) and is_users(type(value).__module__):
                value = value.__call__  # the library only ever calls it
            mine = users or isinstance(value, _FUNCTIONS)
            cell.cell_contents = with_standins(value, copies) if mine else value
    if users:
        for name in global_names(function.__code__) & names.keys():
            names[name] = with_standins(names[name], copies)
    return twin


def global_names(code: types.CodeType) -> set[str]:
    """The names of the globals and attributes that `code` and its inner functions use."""
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*map(global_names, inner))
