"""Machine code for a part of a computation whose whole cannot be recorded."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from rbdlab.compiled.function import Compiled
from rbdlab.compiled.recording import RECORDING, record

PATIENCE = 20  # calls; a trial before a recording makes one or two, and a simulation thousands


class CompiledIfBusy:
    """A pure function of arrays of fixed shapes, which is compiled once it is called often.

    >>> double = CompiledIfBusy(lambda x: 2 * x)
    >>> sum(double(np.ones(2)) for _ in range(100))
    array([200., 200.])
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.plain, self.fast, self.calls = function, function, 0

    def __call__(self, *arrays: Any) -> Any:
        if RECORDING.get() is not None:
            return self.plain(*arrays)
        self.calls += 1
        if self.calls == PATIENCE:
            shapes = {f"x{k}": np.shape(x) for k, x in enumerate(arrays)}
            with contextlib.suppress(Exception):  # a true fault shows again in the plain call
                self.fast = Compiled(record(self.plain, shapes))
        return self.fast(*arrays)
