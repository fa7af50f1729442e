"""Takes a function's result apart into arrays, and puts it together again from other arrays."""

import copy
import dataclasses
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rbdlab.compiled.errors import CompileError
from rbdlab.compiled.graph import Recorded

Rebuild = Callable[[Iterator[Any]], Any]


def take_apart(result: Any, arrays: list[np.ndarray]) -> Rebuild:
    """Append the arrays in `result` to `arrays`. Returns what builds its like from new ones.

    >>> arrays = []
    >>> rebuild = take_apart({"a": (1.0, None), "b": [2.0, 3.0]}, arrays)
    >>> rebuild(array.shape for array in arrays)
    {'a': ((), None), 'b': (2,)}
    """
    if result is None or isinstance(result, str):
        return lambda new: result
    if _is_array(result):
        arrays.append(np.asarray(result, dtype=object))
        return next
    if isinstance(result, Mapping):
        entries = {key: take_apart(value, arrays) for key, value in result.items()}
        return lambda new: {key: rebuild(new) for key, rebuild in entries.items()}
    if isinstance(result, tuple | list):
        items = [take_apart(item, arrays) for item in result]
        make = getattr(result, "_make", type(result))
        return lambda new: make([rebuild(new) for rebuild in items])
    if dataclasses.is_dataclass(result) and not isinstance(result, type):
        return _take_apart_fields(result, arrays)
    raise CompileError(
        f"it returns a {type(result).__name__}. Return numbers or arrays, or tuples, "
        "dictionaries or dataclasses of them."
    )


def _is_array(x: Any) -> bool:
    if isinstance(x, list):
        return all(_is_array(item) and np.ndim(item) == 0 for item in x)
    return isinstance(x, np.ndarray | np.bool_ | Recorded | numbers.Real) or (
        hasattr(x, "free_symbols")
    )


def _take_apart_fields(result: Any, arrays: list[np.ndarray]) -> Rebuild:
    fields = {
        field.name: take_apart(getattr(result, field.name), arrays)
        for field in dataclasses.fields(result)
    }
    blank = object.__new__(type(result))  # its checks have been passed, and know no batches

    def rebuild(new: Iterator[Any]) -> Any:
        built = copy.copy(blank)
        for name, rebuild_field in fields.items():
            object.__setattr__(built, name, rebuild_field(new))
        return built

    return rebuild


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where the arrays of a result lie in one flat vector."""

    rebuild: Rebuild
    shapes: tuple[tuple[int, ...], ...]
    places: tuple[slice, ...]

    def unflatten(self, flat: np.ndarray) -> Any:
        """The result whose numbers are `flat`. Its arrays are views of it."""
        return self.rebuild(
            flat[place].reshape(shape) if shape else flat.item(place.start)
            for place, shape in zip(self.places, self.shapes, strict=True)
        )


def flatten(result: Any) -> tuple[Sequence[Any], Layout]:
    """All numbers in `result`, and how they are arranged."""
    arrays: list[np.ndarray] = []
    rebuild = take_apart(result, arrays)
    flat: list[Any] = []
    places = []
    for array in arrays:
        places.append(slice(len(flat), len(flat) + array.size))
        flat.extend(array.flat)
    return flat, Layout(rebuild, tuple(array.shape for array in arrays), tuple(places))
