"""Stand-ins for NumPy and `math`, with which everyday code can be recorded.

`tau = np.zeros(n)` makes an array that only floats fit into, and `np.linalg.solve` looks at
values. So a user's function is copied, with its helpers, and in the copies the name `np` means a
NumPy whose arrays hold any kind of number. The real NumPy and the real function stay as they are.
"""

import builtins
import copy
import functools
import inspect
import math
import operator
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from rbdlab.compiled.graph import LIBRARY, Recorded
from rbdlab.compiled.program import perform, require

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


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for bound, limited in (a_min, _maximum), (min, _maximum), (a_max, _minimum), (max, _minimum):
        a = a if bound is None else _each(limited)(a, bound)
    return a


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
        require(rows[k, k] != 0, np.linalg.LinAlgError("Singular matrix"))
        rows[k, k:] = rows[k, k:] / rows[k, k]
        rows[k + 1 :, k:] -= np.outer(rows[k + 1 :, k], rows[k, k:])
    for k in reversed(range(n)):
        rows[k, n:] -= rows[k, k + 1 : n] @ rows[k + 1 :, n:]
    return rows[:, n:].reshape(b.shape)


def _determinant(A: Any) -> Any:
    """By expansion along rows, which needs no pivots."""
    A = np.asarray(A, dtype=object)
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise np.linalg.LinAlgError(f"a matrix of shape {A.shape} has no determinant")

    @functools.cache
    def minor(left: tuple[int, ...]) -> Any:
        row = A[len(A) - len(left)] if left else None
        return (
            1.0
            if row is None
            else sum(
                (-1) ** k * row[j] * minor(left[:k] + left[k + 1 :]) for k, j in enumerate(left)
            )
        )

    return minor(tuple(range(len(A))))


def _each(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *x: np.frompyfunc(function, len(x), 1)(*x)


def _fold(pair: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda a, axis=None: np.frompyfunc(pair, 2, 1).reduce(np.asarray(a, object), axis=axis)


def _as_objects(convert: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, dtype=None, **options: convert(x, dtype=object, **options)


#: What takes a function's place when recorded numbers are among its arguments.
_RECORDING: dict[Any, Callable[..., Any]] = {
    np.where: _each(_where),
    np.maximum: _each(_maximum),
    np.minimum: _each(_minimum),
    np.clip: _clip,
    np.sign: _each(lambda x: _where(x > 0, 1.0, _where(x < 0, -1.0, x))),
    np.max: _fold(_maximum),
    np.min: _fold(_minimum),
    np.array: _as_objects(np.array),
    np.asarray: _as_objects(np.asarray),
    np.zeros_like: lambda x, dtype=None: np.zeros(np.shape(x)),
    np.empty_like: lambda x, dtype=None: np.zeros(np.shape(x)),
    np.ceil: _each(math.ceil),
    np.linalg.det: _determinant,
    np.linalg.solve: _solve,
    np.linalg.inv: lambda A: _solve(A, np.eye(len(A))),
    builtins.max: lambda *x: functools.reduce(_maximum, x if len(x) > 1 else x[0]),
    builtins.min: lambda *x: functools.reduce(_minimum, x if len(x) > 1 else x[0]),
    math.hypot: lambda *x: perform("sqrt", sum(a * a for a in x)),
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
    return np.array(x, dtype=float) if isinstance(x, np.ndarray) and x.dtype == object else x


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    def one(a: Any, b: Any) -> Any:
        holds = getattr(operator, name)(a, b)
        return holds if isinstance(holds, Recorded) else np.bool_(holds)

    def compare(a: Any, b: Any) -> Any:
        if _holds_recorded([a, b]):
            return _each(one)(a, b)
        return getattr(operator, name)(np.asarray(a), np.asarray(b))

    return compare


class _Array(np.ndarray):
    """An object array that can be compared. NumPy's own asks each comparison for its truth."""

    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(  # type: ignore[assignment]
        _comparison, ("lt", "le", "gt", "ge", "eq", "ne")
    )
    clip = _clip  # type: ignore[assignment]

    def astype(self, dtype: Any, **options: Any) -> Any:  # type: ignore[override]
        return super().astype(object if np.dtype(dtype) == float else dtype, **options)

    def __array_wrap__(self, result: Any, context: Any = None, scalar: bool = False) -> Any:
        return result[()] if scalar else _comparable(result)


def _comparable(x: Any) -> Any:
    return x.view(_Array) if isinstance(x, np.ndarray) and x.dtype == object else x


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
            result = result.astype(object)
        return _comparable(result)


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
        return types.MethodType(_copy(x.__func__, copies), _copy_object(x.__self__, copies))
    return _copy(x, copies) if isinstance(x, types.FunctionType) else _copy_object(x, copies)


def _copy_object(x: Any, copies: dict[int, Any]) -> Any:
    """The like of an object of the user's own class, with methods that see the stand-ins."""
    kind = type(x)
    if id(x) in copies or not is_users(kind.__module__):
        return copies.get(id(x), x)
    twin = copies[id(x)] = copy.copy(x)
    if twin is not x and type(twin) is kind:
        own = {name: m for base in kind.__mro__[::-1] for name, m in vars(base).items()}
        methods = {k: with_standins(m, copies) for k, m in own.items() if inspect.isfunction(m)}
        object.__setattr__(
            twin, "__class__", type(kind.__name__, (kind,), {**methods, "__slots__": ()})
        )
    return twin


def _copy(function: types.FunctionType, copies: dict[int, Any]) -> Callable[..., Any]:
    users = is_users(function.__globals__.get("__name__"))
    names = {"max": max, "min": min, **function.__globals__} if users else function.__globals__
    old_cells = function.__closure__ or ()
    cells = tuple(types.CellType() for _ in old_cells)
    twin = types.FunctionType(function.__code__, names, None, function.__defaults__, cells)
    twin.__kwdefaults__ = function.__kwdefaults__

    @functools.wraps(function)
    def outside(*args: Any, **options: Any) -> Any:
        return twin(*map(_comparable, args), **{k: _comparable(x) for k, x in options.items()})

    copies[id(function)] = outside if users else twin
    for cell, old in zip(cells, old_cells, strict=True):
        if old != types.CellType():  # one that is not empty
            value = old.cell_contents
            mine = users or isinstance(value, _FUNCTIONS) or is_users(type(value).__module__)
            cell.cell_contents = with_standins(value, copies) if mine else value
    if users:
        for name in global_names(function.__code__) & names.keys():
            names[name] = with_standins(names[name], copies)
    return copies[id(function)]


def global_names(code: types.CodeType) -> set[str]:
    """The names of the globals and attributes that `code` and its inner functions use."""
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*map(global_names, inner))
