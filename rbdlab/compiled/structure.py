"""Takes a function's result apart into arrays, and puts it together again from other arrays."""

import dataclasses
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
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
        return partial(_same, result)
    if _is_array(result):
        arrays.append(np.asarray(result, dtype=object))
        return next
    if isinstance(result, tuple | list):
        items = [take_apart(item, arrays) for item in result]
        return partial(_sequence, type(result), items)
    if isinstance(result, Mapping):
        entries = {key: take_apart(x, arrays) for key, x in result.items()}
        kind = type(result) if type(result).__init__ is dict.__init__ else dict
        flat = all(rebuild is next for rebuild in entries.values())
        return partial(_flat_dictionary if flat else _dictionary, kind, entries)
    if dataclasses.is_dataclass(result) and not isinstance(result, type):
        fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
        return partial(_instance, type(result), take_apart(fields, arrays))
    raise CompileError(
        f"it returns a {type(result).__name__}. Return numbers or arrays, or tuples, "
        "dictionaries or dataclasses of them."
    )


def _is_array(x: Any) -> bool:
    if isinstance(x, list):  # of numbers, or of such lists, all alike
        items = [item for item in x if _is_array(item) and not getattr(item, "ndim", 0)]
        return len(items) == len(x) and len(set(map(np.shape, items))) <= 1
    number = isinstance(x, np.bool_ | Recorded | numbers.Real) or hasattr(x, "free_symbols")
    return number or isinstance(x, np.ndarray)


def _same(result: Any, new: Iterator[Any]) -> Any:
    return result


def _sequence(kind: Any, items: list[Rebuild], new: Iterator[Any]) -> Any:
    return getattr(kind, "_make", kind)([rebuild(new) for rebuild in items])


def _dictionary(kind: Any, entries: dict[Any, Rebuild], new: Iterator[Any]) -> Any:
    return kind({key: rebuild(new) for key, rebuild in entries.items()})


def _flat_dictionary(kind: Any, keys: dict[Any, Rebuild], new: Iterator[Any]) -> Any:
    return kind(zip(keys, new, strict=False))


def _instance(kind: type, fields: Rebuild, new: Iterator[Any]) -> Any:
    instance: Any = object.__new__(kind)  # its checks have been passed, and know no batches
    for name, value in fields(new).items():
        object.__setattr__(instance, name, value)
    return instance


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
