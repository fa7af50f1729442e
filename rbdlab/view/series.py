"""Runs a formula at all times at once, on numbers that each hold a whole time series."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_WORTHWHILE = 24  # times; for fewer, a loop is quicker


class _Series:
    """One more kind of number for `numerics.anynumber`."""

    __slots__ = ("values",)

    def __init__(self, values: Any) -> None:
        self.values = values

    def __bool__(self) -> bool:
        raise TypeError("a formula that runs at all times at once cannot branch on a value")

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, _Series):
            return _Series(self.values * other.values)
        if isinstance(other, np.ndarray):
            return NotImplemented
        return 0.0 if other == 0 else _Series(self.values * float(other))

    def __add__(self, other: Any) -> Any:
        if isinstance(other, _Series):
            return _Series(self.values + other.values)
        if isinstance(other, np.ndarray):
            return NotImplemented
        return self if other == 0 else _Series(self.values + other)

    __rmul__, __radd__ = __mul__, __add__

    def require(self, error: Exception) -> None:
        if not self.values.all():
            raise error


def _method(function: Callable[..., Any], swapped: bool = False) -> Callable[..., Any]:
    def method(*numbers: Any) -> Any:
        if any(isinstance(x, np.ndarray) for x in numbers):
            return NotImplemented
        values = [x.values if isinstance(x, _Series) else x for x in numbers]
        return _Series(function(*(values[::-1] if swapped else values)))

    return method


for _name in ("sub", "truediv", "pow", "and", "or"):
    setattr(_Series, f"__r{_name}__", _method(getattr(operator, f"__{_name}__"), swapped=True))
for _name in "sub truediv pow and or neg abs invert lt le gt ge eq ne".split():  # noqa: SIM905
    setattr(_Series, f"__{_name}__", _method(getattr(operator, f"__{_name}__")))
for _name in ("sin", "cos", "sqrt", "atan2", "where"):
    setattr(_Series, _name, _method(getattr(np, _name)))
_Series.ratan2 = _method(np.atan2, swapped=True)  # type: ignore[attr-defined]


def over_time(function: Callable[..., Any], *arrays: ArrayLike) -> Any:
    """`np.array([function(*row) for row in zip(*arrays)])`, but far sooner for rbdlab's formulas.

    A function that returns a tuple or a dictionary gives a tuple or a dictionary of arrays. It
    may be called just once, so it must not draw random numbers or remember anything.

    >>> over_time(lambda w, r: w @ r, [[1, 0], [0, 2]], [[3, 4], [5, 6]])
    array([ 3., 12.])
    """
    tracks = [np.asarray(a, dtype=float) for a in arrays]
    lengths = {len(track) for track in tracks}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(f"each array needs a row for each time, not {[len(x) for x in tracks]}")
    (count,) = lengths
    if count >= _WORTHWHILE:
        try:
            with np.errstate(all="ignore"):  # `where` computes the branch not taken too
                return _gather([function(*map(_as_series, tracks))], count)
        except (TypeError, ValueError, AttributeError):
            pass  # the function is for floats only, or is at fault: the loop will tell
    return _gather([function(*row) for row in zip(*tracks, strict=True)], count)


def _as_series(track: np.ndarray) -> Any:
    numbers = np.empty(track.shape[1:], dtype=object)
    for index in np.ndindex(numbers.shape):
        numbers[index] = _Series(track[(slice(None), *index)])
    return numbers[()]


def _gather(results: list[Any], count: int) -> Any:
    """Arrays with a first axis for time, from a result for each time or one for all times."""
    first = results[0]
    if isinstance(first, dict):
        return {key: _gather([result[key] for result in results], count) for key in first}
    if isinstance(first, tuple):
        return tuple(_gather(list(parts), count) for parts in zip(*results, strict=True))
    if len(results) == count:
        return np.array(results, dtype=float)
    numbers = np.asarray(first, dtype=object)
    out = np.empty((count, *numbers.shape))
    for index, x in np.ndenumerate(numbers):
        out[(slice(None), *index)] = x.values if isinstance(x, _Series) else x
    return out
