"""Checks of input that say what was expected. Values are checked only where they are floats."""

import math

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike, Number, array, forbid

ROTATION_TOLERANCE = 1e-3  # admits a rotation typed to four decimals, and 0.707 for cos 45°


def shaped(x: ArrayLike, shape: tuple[int, ...], name: str) -> Array:
    """`x` as an array of this shape. A column, or a lone number, does for a vector."""
    try:
        a = array(x)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be {_words(shape)}, all real, got {x!r:.80}") from error
    if a.shape == shape:
        return a
    lone = a.shape == () and shape == (1,) and hasattr(a.item(), "__neg__")
    if lone or (len(shape) == 1 and a.shape == (*shape, 1)):
        return a.reshape(shape)
    got = _words(a.shape) if a.ndim or a.dtype != object else f"{x!r:.80}"
    raise ValueError(f"{name} must be {_words(shape)}, got {got}")


def _words(shape: tuple[int, ...]) -> str:
    if len(shape) < 2:
        return f"a vector of length {shape[0]}" if shape else "a single number"
    return f"a {'x'.join(map(str, shape))} {'matrix' if len(shape) == 2 else 'array'}"


def matrix(x: ArrayLike, shape: tuple[int, ...], name: str) -> Array:
    """`x` as an array of this shape, with no NaN, infinity or None in it."""
    a = shaped(x, shape, name)
    if a.dtype == object:
        bad = [not hasattr(entry, "__neg__") or entry is math.nan for entry in a.flat]
    elif math.isfinite(np.vdot(a, a)):
        return a
    else:
        bad = (~np.isfinite(a)).ravel().tolist()
    if any(bad):
        k = bad.index(True)
        place = str(list(map(int, np.unravel_index(k, shape)))) if shape else ""
        raise ValueError(f"{name} must be finite, with no NaN, but {name}{place} is {a.flat[k]}")
    return a


def vector(x: ArrayLike, n: int, name: str) -> Array:
    """`x` as a vector of `n` finite numbers."""
    return matrix(x, (n,), name)


def number(x: Number, name: str) -> Number:
    """`x` as one finite number."""
    return matrix(x, (), name).item()


def nonnegative(x: Number, name: str) -> Number:
    """`x` as one finite number that is zero or more."""
    x = number(x, name)
    if isinstance(x, float) and x < 0:
        raise ValueError(f"{name} must not be negative, got {x:g}")
    if hasattr(x, "require"):  # a parameter of compiled code is checked when it gets its value
        forbid(x < 0, lambda: ValueError(f"{name} must not be negative"))
    return x


def positive(x: Number, name: str) -> Number:
    """`x` as one finite number above zero."""
    x = number(x, name)
    if isinstance(x, float) and x <= 0:
        raise ValueError(f"{name} must be positive, got {x:g}")
    if hasattr(x, "require"):
        forbid(x <= 0, lambda: ValueError(f"{name} must be positive"))
    return x


def direction(x: ArrayLike, name: str) -> Array:
    """`x` scaled to length 1. Symbols are taken to be of length 1 already."""
    a = vector(x, 3, name)
    if a.dtype == object:
        return a
    if not a.any():
        raise ValueError(f"{name} must have a direction, got the zero vector")
    return a / math.hypot(*a.tolist())


def symmetric_matrix(x: ArrayLike, n: int, name: str) -> Array:
    """`x` as a symmetric n x n matrix."""
    a = matrix(x, (n, n), name)
    if a.dtype != object and abs(a - a.T).max() > 1e-6 * abs(a).max():
        i, j = np.unravel_index(abs(a - a.T).argmax(), a.shape)
        raise ValueError(
            f"{name} must be symmetric, but [{i}, {j}] is {a[i, j]:g} and [{j}, {i}] is {a[j, i]:g}"
        )
    return a


def rotation(R: ArrayLike, name: str = "R") -> Array:
    """`R` as a rotation matrix. One that is off by rounding becomes the nearest true rotation."""
    R = shaped(R, (3, 3), name)
    if R.dtype == object:
        return R
    x, y, (z0, z1, z2) = R.tolist()
    (x0, x1, x2), (y0, y1, y2) = x, y
    flaw = math.hypot(  # rows of length 1, at right angles, and right-handed
        x0 * x0 + x1 * x1 + x2 * x2 - 1,
        y0 * y0 + y1 * y1 + y2 * y2 - 1,
        x0 * y0 + x1 * y1 + x2 * y2,
        x1 * y2 - x2 * y1 - z0,
        x2 * y0 - x0 * y2 - z1,
        x0 * y1 - x1 * y0 - z2,
    )
    if flaw < 1e-13:
        return R
    U, stretch, Vt = np.linalg.svd(matrix(R, (3, 3), name))
    if abs(stretch**2 - 1).max() > ROTATION_TOLERANCE:
        raise ValueError(
            f"{name} is not a rotation: it scales lengths by {stretch[2]:.5g} to {stretch[0]:.5g}."
            " Its columns must have length 1 and be at right angles, to four decimals."
        )
    if np.linalg.det(R) < 0:
        raise ValueError(
            f"{name} is a reflection, not a rotation: its determinant is -1."
            " Its third column must be the cross product of the first two."
        )
    return U @ Vt


def times(t: ArrayLike) -> Array:
    """`t` as one or more increasing times."""
    if np.ndim(t) != 1 or len(t) == 0:
        raise ValueError(f"t must list the times wanted, as np.linspace(0, 5, 301), got {t!r:.80}")
    t = vector(t, len(t), "t").astype(float)
    if (np.diff(t) <= 0).any():
        k = int(np.argmax(np.diff(t) <= 0))
        raise ValueError(f"t must increase, but t[{k + 1}] = {t[k + 1]:g} follows {t[k]:g}")
    return t


def frozen(x: ArrayLike) -> Array:
    """A read-only copy, so that a value cannot change after it has been checked."""
    a = array(x).copy()
    a.flags.writeable = False
    return a
