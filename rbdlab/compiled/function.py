"""A recorded function that runs as machine code, on one state or on many."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from rbdlab.compiled import batch, single
from rbdlab.compiled.graph import Recorded
from rbdlab.compiled.kernel import Kernel
from rbdlab.compiled.machine import host
from rbdlab.compiled.program import pick
from rbdlab.compiled.recording import Recording, Shape


class Compiled:
    """Machine code that is called like the function it was recorded from.

    An argument with more leading axes than one state's is a batch, and the result gets the same
    leading axes. Arguments broadcast, so one state's can stand beside a batch.

    >>> from rbdlab.compiled.recording import record
    >>> dot = Compiled(record(lambda x, y: x @ y, {"x": (2,), "y": (2,)}))
    >>> dot([1, 2], [3, 4])
    11.0
    >>> dot([[1, 0], [0, 1], [1, 1]], [3, 4])
    array([3., 4., 7.])
    """

    __slots__ = ("__call__", "__dict__", "__weakref__")  # so that a call runs no Python at all
    __call__: Callable[..., Any]

    def __init__(
        self,
        recording: Recording,
        defaults: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        self.recording, self.threads = recording, threads
        self.__name__ = recording.name
        self._defaults = dict(defaults or {})
        kernel = Kernel(recording.program, 1)
        self.__call__ = single.door(kernel, recording, self._call_with_anything, self._on_status)

    @cached_property
    def __signature__(self) -> inspect.Signature:
        P = inspect.Parameter
        return inspect.Signature(
            [
                P(name, P.POSITIONAL_OR_KEYWORD, default=self._defaults.get(name, P.empty))
                for name in self.recording.shapes
            ]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.recording, self._defaults, self.threads)

    def __repr__(self) -> str:
        return f"<compiled {self.__name__}({', '.join(self.recording.shapes)})>"

    @cached_property
    def _wide(self) -> Kernel:
        return Kernel(self.recording.program, host().width)

    def _call_with_anything(self, /, *args: Any, **kwargs: Any) -> Any:
        shapes = self.recording.shapes
        if kwargs or len(args) != len(shapes):
            return self(*self._bind(args, kwargs))
        arrays = [_checked(x, *item) for x, item in zip(args, shapes.items(), strict=True)]
        if any(x.ndim > len(shape) for x, shape in zip(arrays, shapes.values(), strict=True)):
            return self._batch(arrays)
        if any(x.dtype == object for x in arrays):  # a function that calls this is being recorded
            program = self.recording.program
            values = program.values([entry for x in arrays for entry in x.flat])
            return self.recording.layout.unflatten(np.array(pick(values, program.outputs)))
        return self(*[x.astype(float, order="C").view(float) for x in arrays])

    def _on_status(self, status: float) -> Any:
        program = self.recording.program
        if not math.isnan(status):
            raise program.error(status)
        return self.recording.layout.unflatten(np.full(len(program.outputs), math.nan))

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        names = list(self.recording.shapes)
        rest, given = names[len(args) :], self._defaults | kwargs
        if len(args) > len(names) or not kwargs.keys() <= set(rest) <= given.keys():
            got = ", ".join([f"{len(args)} by position", *kwargs])
            hint = " The model is built in: leave it out." if len(args) == len(names) + 1 else ""
            raise TypeError(f"{self!r} takes {len(names)} arguments, and got {got}.{hint}")
        return (*args, *(given[name] for name in rest))

    def _batch(self, arrays: list[np.ndarray]) -> Any:
        shapes, layout = self.recording.shapes, self.recording.layout
        leading = {
            name: x.shape[: x.ndim - len(shape)]
            for x, (name, shape) in zip(arrays, shapes.items(), strict=True)
        }
        distinct = set(leading.values())
        try:
            states = np.broadcast_shapes(*distinct) if len(distinct) > 1 else distinct.pop()
        except ValueError:
            counts = ", ".join(f"{name} has {_times(n)}" for name, n in leading.items() if n)
            raise ValueError(f"the arguments must have as many states each, but {counts}") from None
        rows = [
            x if own == states else np.broadcast_to(x, states + shape)
            for x, own, shape in zip(arrays, leading.values(), shapes.values(), strict=True)
        ]
        results = batch.run(self._wide, rows, layout.shapes, self.threads, len(states))
        return layout.rebuild(iter(results))


def _times(shape: Shape) -> str:
    return "x".join(map(str, shape))


def _checked(x: Any, name: str, shape: Shape) -> np.ndarray:
    """`x` as an array of real or recorded numbers whose last axes are `shape`."""
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"{name} must be an array, but its rows differ in length") from error
    if array.dtype.kind not in "fiub":
        if array.dtype != object or not all(hasattr(entry, "__float__") for entry in array.flat):
            raise TypeError(f"{name} must hold real numbers, got {x!r:.80}")
        if not any(isinstance(entry, Recorded) for entry in array.flat):
            array = array.astype(float)
    if array.shape[max(0, array.ndim - len(shape)) :] == shape:
        return array
    if len(shape) == 1 and array.shape in ((*shape, 1), ()) and array.size == shape[0]:
        return array.reshape(shape)  # a column, or a lone number
    many = f"(N, {', '.join(map(str, shape))})"
    raise ValueError(f"{name} must have shape {shape}, or {many} for N states, got {array.shape}")
