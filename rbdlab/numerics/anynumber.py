"""The few operations that a formula needs to run on floats, symbols and recorded numbers.

Floats live in float arrays, and everything else in object arrays. A number that is neither a
float nor SymPy's brings its own methods: `x.sin()`, `y.atan2(x)`, `condition.where(a, b)`.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import numpy as np

Number: TypeAlias = Any
Array: TypeAlias = np.ndarray
ArrayLike: TypeAlias = Any

_REAL = (float, int, np.floating, np.integer)
_FLOAT = np.dtype(float)


def array(x: ArrayLike) -> Array:
    """An array of floats, unless `x` holds another kind of number.

    >>> array([1, 2])
    array([1., 2.])
    """
    a = np.asarray(x)
    if a.dtype is _FLOAT or not is_float(a):
        return a
    return a.astype(float, casting="unsafe" if a.dtype == object else "same_kind")


def is_float(x: ArrayLike) -> bool:
    """Whether `x` holds only plain numbers, whose values can be looked at."""
    a = np.asarray(x)
    return a.dtype != object or all(isinstance(entry, _REAL) for entry in a.flat)


def zeros(shape: int | tuple[int, ...]) -> Array:
    """Zeros that any kind of number can be written into. Pass the filled array to `array`."""
    return np.zeros(shape, dtype=object)


def block(A: Array, B: Array, C: Array, D: Array) -> Array:
    """[[A, B], [C, D]] of four squares of one size, much sooner than `np.block` builds it."""
    return np.concatenate((A, B, C, D)).take(_block_order(len(A)))


@cache
def _block_order(n: int) -> Array:
    A, B, C, D = np.arange(4 * n * n).reshape(4, n, n)
    return np.block([[A, B], [C, D]])


def _elementary(name: str) -> Callable[[Number], Number]:
    of_float = getattr(math, name)

    def function(x: Number) -> Number:
        if isinstance(x, _REAL):
            return of_float(x)
        if isinstance(x, np.ndarray):
            return array(np.frompyfunc(function, 1, 1)(x))
        if hasattr(x, name):
            return getattr(x, name)()
        import sympy

        return getattr(sympy, name)(x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"`math.{name}` for any kind of number, or for an array of them."
    return function


sin, cos, sqrt = _elementary("sin"), _elementary("cos"), _elementary("sqrt")
exp, log = _elementary("exp"), _elementary("log")


def atan2(y: Number, x: Number) -> Number:
    """The angle of the point (x, y), in (-π, π]."""
    if isinstance(y, _REAL) and isinstance(x, _REAL):
        return math.atan2(y, x)
    if hasattr(y, "atan2"):
        return y.atan2(x)
    if hasattr(x, "ratan2"):
        return x.ratan2(y)
    import sympy

    return sympy.atan2(y, x)


def where(condition: Any, a: Number, b: Number) -> Number:
    """`a if condition else b`, also where the condition has no value yet. Both are computed."""
    if isinstance(condition, (bool, np.bool_)):
        return a if condition else b
    if np.ndim(a) or np.ndim(b):
        return array(np.frompyfunc(lambda x, y: where(condition, x, y), 2, 1)(a, b))
    if hasattr(condition, "where"):
        return condition.where(a, b)
    import sympy

    return sympy.Piecewise((a, condition), (b, True))


def is_symbolic(x: ArrayLike) -> bool:
    """Whether `x` holds a SymPy expression."""
    a = np.asarray(x)
    return a.dtype == object and any(hasattr(entry, "free_symbols") for entry in a.flat)


def forbid(condition: Any, error: Callable[[], Exception]) -> None:
    """Raise `error()` if `condition` holds: now for floats, and at run time in compiled code."""
    if isinstance(condition, (bool, np.bool_)):
        if condition:
            raise error()
    elif hasattr(condition, "require"):
        (~condition).require(error())


def solve(A: ArrayLike, b: ArrayLike) -> Array:
    """The x with A x = b, for a symmetric, positive definite A and a vector or matrix b.

    Such a matrix needs no pivoting, so no step depends on a value. Elimination starts from the
    last row: in a tree's mass matrix that is leaves first, and its zeros stay zeros.

    >>> solve([[2, 1], [1, 3]], [4, 7])
    array([1., 2.])
    """
    A, b = array(A), array(b)
    if A.dtype != object and b.dtype != object:
        return np.linalg.solve(A, b)
    L, x = factorize(A), b.astype(object)
    for k in reversed(range(len(A))):
        for i in _nonzero(L[k, :k]):
            x[i] = x[i] - x[k] * L[k, i]
    for k in range(len(A)):
        below = _nonzero(L[k, :k])
        x[k] = x[k] * (1 / L[k, k]) - L[k, below] @ x[below]
    return array(x)


def factorize(A: Array) -> Array:
    """A = Lᵀ D L in one matrix: D on the diagonal, and below it L, whose own diagonal is 1."""
    L = A.astype(object)
    for k in reversed(range(len(A))):
        for i in reversed(_nonzero(L[k, :k])):
            factor = L[k, i] * (1 / L[k, k])
            L[i, : i + 1] = L[i, : i + 1] - L[k, : i + 1] * factor
            L[k, i] = factor
    return L


def _nonzero(row: Array) -> list[int]:
    return [i for i, x in enumerate(row) if not (isinstance(x, _REAL) and x == 0)]


def inverse(A: Array) -> Array:
    """The inverse of a small, symmetric, positive definite matrix."""
    return 1 / A if len(A) == 1 else solve(A, np.eye(len(A)))


def symmetric(A: Array) -> Array:
    """A matrix that is symmetric but for rounding, with its upper triangle mirrored."""
    return np.where(_upper(len(A)), A, A.T)


@cache
def _upper(n: int) -> Array:
    return np.tri(n, dtype=bool).T


def tidy(x: ArrayLike) -> Any:
    """`array(x)`, with SymPy's `1.0*m` written `m`. A single number stays a single number."""
    a = array(x)
    if is_symbolic(a):
        import sympy

        @cache
        def whole(e: Any) -> Any:
            if e.is_Float and float(e).is_integer():
                return sympy.Integer(int(e))
            args = tuple(map(whole, e.args))
            return e if args == e.args else e.func(*args)

        return np.frompyfunc(lambda entry: whole(sympy.sympify(entry, strict=True)), 1, 1)(a)
    return a if a.ndim else a.item()
