"""Machine code for a part of a computation whose whole cannot be recorded."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rbdlab.compiled.function import Compiled
from rbdlab.compiled.program import require
from rbdlab.compiled.recording import RECORDING, Recording, Shape, record

Kept: TypeAlias = dict[tuple[Shape, ...], Recording]

PATIENCE = 20  # calls; a trial before a recording makes one or two, and a simulation thousands


class CompiledIfBusy:
    """A pure function of arrays of fixed shapes, which is compiled once it is called often.

    With a dictionary `kept`, it is recorded once for all who share that dictionary. Other
    recordings then hold one call of it, in place of its operations.

    >>> double = CompiledIfBusy(lambda x: 2 * x)
    >>> sum(double(np.ones(2)) for _ in range(100))
    array([200., 200.])
    """

    def __init__(self, function: Callable[..., Any], kept: Kept | None = None) -> None:
        self.plain, self.fast, self.calls, self.kept = function, function, 0, kept

    def __call__(self, *arrays: Any) -> Any:
        if (graph := RECORDING.get()) is not None:
            if self.kept is None or all(np.asarray(x).dtype != object for x in arrays):
                return self.plain(*arrays)
            recording = self._recording(arrays)
            *outputs, status = recording.program.call(graph, np.concatenate(arrays, axis=None))
            for number, error in enumerate(recording.program.errors, 1):
                require(status != number, error)
            return recording.layout.unflatten(np.array(outputs))
        self.calls += 1
        if self.calls == PATIENCE:
            with contextlib.suppress(Exception):  # a true fault shows again in the plain call
                self.fast = Compiled(self._recording(arrays))
        return self.fast(*arrays)

    def _recording(self, arrays: tuple[Any, ...]) -> Recording:
        kept, shapes = {} if self.kept is None else self.kept, tuple(map(np.shape, arrays))
        if shapes not in kept:
            kept[shapes] = record(self.plain, {f"x{k}": shape for k, shape in enumerate(shapes)})
        return kept[shapes]
