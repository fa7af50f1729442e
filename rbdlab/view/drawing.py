"""What one call of a drawing function leaves behind: a dictionary of items for the browser."""

import base64
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Item = dict[str, Any]


def pack(x: ArrayLike, dtype: str = "f4") -> Item:
    """An array as JSON."""
    array = np.asarray(x, dtype="<" + dtype)
    data = base64.b64encode(array.tobytes()).decode()
    return {"shape": list(array.shape), "dtype": dtype, "data": data}


class Drawing:
    """Items are named by their kind and their order, so that two drawings can be compared."""

    def __init__(self) -> None:
        self.items: dict[str, Item] = {}
        self.deferred: dict[str, Callable[[], Item]] = {}  # slow items, made after the rest is sent
        self._times: Floats | None = None
        self._counts: Counter[str] = Counter()
        self._order = 0

    def play(
        self, t: ArrayLike, *, speed: float = 1.0, autoplay: bool = True, unit: str = "s"
    ) -> None:
        """Add a time slider. After this, any argument may have a first axis as long as `t`."""
        times = np.asarray(t, dtype=float)
        if times.ndim != 1 or len(times) < 2 or not (np.diff(times) > 0).all():
            raise ValueError("t must be a list of at least two increasing times")
        if self._times is not None:
            raise ValueError("a scene has one clock: call scene.play(t) once")
        self._times = times
        clock = {"t": pack(times, "f8"), "speed": float(speed), "autoplay": bool(autoplay)}
        self.items["clock"] = {"kind": "clock", "unit": unit, **clock}

    def _key(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}/{self._counts[kind]}"

    def _add(self, kind: str, **fields: Any) -> None:
        self.items[self._key(kind)] = {"kind": kind, **fields}

    def _place(self, below: bool) -> Item:
        """The next place in the panel."""
        self._order += 1
        return {"order": self._order, "below": below}

    def _track(self, value: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
        """`value` with a first axis for time, of length 1 if it stands still. -1: any length."""
        x = np.asarray(value, dtype=float)
        if x.size == 0 and shape[:1] in ((-1,), (0,)):
            return np.zeros((1, 0, *(max(n, 0) for n in shape[1:])))
        given = x.shape
        if x.ndim == len(shape):
            x = x[None]
        lengths = (1,) if self._times is None else (1, len(self._times))
        fits = x.ndim == len(shape) + 1 and all(
            wanted in (-1, n) for wanted, n in zip(shape, x.shape[1:], strict=True)
        )
        if not fits or len(x) not in lengths:
            still = str(shape).replace("-1", "any")
            moving = (
                "call scene.play(t) first to give one for each time"
                if self._times is None
                else f"or one such for each of the {len(self._times)} times"
            )
            raise ValueError(f"{name} must have shape {still}, not {given} ({moving})")
        if not (np.abs(x) < 1e30).all():
            raise ValueError(f"{name} holds NaN or infinity, which cannot be drawn")
        return x
