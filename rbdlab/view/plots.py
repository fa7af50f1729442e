"""Plots that keep up with a slider.

Matplotlib draws the axes, once for each pair of limits. The browser lays the data over them, so
that new data and the moving cursor cost next to nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.colors import CYCLE, Color, css
from rbdlab.view.drawing import Floats, Item, pack
from rbdlab.view.text import rich


@dataclass
class Plot:
    """Each method returns the plot, so that calls can be chained. NaN leaves a gap."""

    xlabel: str
    ylabel: str
    limits: tuple[Sequence[float | None], Sequence[float | None]]
    log: tuple[bool, bool]
    equal: bool
    times: Floats | None
    _series: list[tuple[Floats, Floats, Item]] = field(default_factory=list)
    _names: tuple[str, ...] = ()

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str | Sequence[str] = "",
        color: Color | Sequence[str] | None = None,
        *,
        dashed: bool = False,
        width: float = 1.0,
        opacity: float = 1.0,
        follow: bool = False,
    ) -> "Plot":
        """A curve, or one for each column of `y`, with a list of labels and colours.

        A curve over the scene's times gets a cursor. `follow` puts a moving dot on any other
        curve that has a point for each time, such as a phase portrait.
        """
        looks = {"dashed": bool(dashed), "width": float(width), "opacity": float(opacity)}
        timed = self.times is not None and np.array_equal(x, self.times)
        if follow and (self.times is None or np.shape(x) != self.times.shape):
            raise ValueError("follow=True needs scene.play(t) first, and a point for each time")
        if np.ndim(y) < 2:
            return self._add("line", x, y, label, color, cursor=timed, dot=timed or follow, **looks)
        for k, column in enumerate(np.transpose(y)):
            name = (label if k == 0 else "") if isinstance(label, str) else label[k]
            hue = color if color is None or isinstance(color, str) else color[k]
            self._add("line", x, column, name, hue, cursor=timed, dot=timed or follow, **looks)
        return self

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        color: Color | None = None,
        *,
        size: float = 1.0,
        opacity: float = 1.0,
    ) -> "Plot":
        """One dot, or many."""
        return self._add("points", x, y, label, color, width=float(size), opacity=float(opacity))

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        label: str = "",
        color: Color = "grey",
    ) -> "Plot":
        """Shade the area between two curves."""
        x, low, high = np.broadcast_arrays(x, low, high)
        return self._add("band", [*x, *x[::-1]], [*low, *high[::-1]], label, color, opacity=0.22)

    def bars(
        self, names: Sequence[str], heights: ArrayLike, label: str = "", color: Color | None = None
    ) -> "Plot":
        """A bar for each name. Further calls put their bars beside these."""
        self._names = tuple(str(name) for name in names)
        return self._add("bars", np.arange(len(names)), heights, label, color)

    def hline(self, y: float, label: str = "", color: Color = "grey") -> "Plot":
        """A dashed line across the plot."""
        return self._add("hline", np.nan, y, label, color, dashed=True, width=0.7)

    def vline(self, x: float, label: str = "", color: Color = "grey") -> "Plot":
        """A dashed line up the plot."""
        return self._add("vline", x, np.nan, label, color, dashed=True, width=0.7)

    def _add(
        self, kind: str, x: ArrayLike, y: ArrayLike, label: Any, color: Any, **looks: Any
    ) -> "Plot":
        xs, ys = (np.array(values, dtype=float, ndmin=1) for values in (x, y))
        if xs.ndim != 1 or xs.shape != ys.shape:
            raise ValueError(f"x and y must be lists of one length, not {xs.shape} and {ys.shape}")
        hue = css(CYCLE[len(self._series) % len(CYCLE)] if color is None else color)
        self._series.append((xs, ys, {"kind": kind, "label": rich(label), "color": hue, **looks}))
        return self

    def item(self) -> Item:
        """The axes as SVG, and the data in its coordinates."""
        from rbdlab.view import figures

        xs = np.concatenate([[], *(x for x, _, _ in self._series)])
        ys = np.concatenate([[0.0] if self._names else [], *(y for _, y, _ in self._series)])
        sweeps = [(np.diff(x) > 0).all() for x, _, looks in self._series if looks["kind"] == "line"]
        tight = any(sweeps) and not self.equal  # a curve over x fills the width
        xlim = figures.limits(xs, self.limits[0], self.log[0], tight=tight)
        ylim = figures.limits(ys, self.limits[1], self.log[1], tight=False)
        if self._names:
            xlim = (-0.5, len(self._names) - 0.5)
        if self.equal:
            xlim, ylim = figures.to_same_scale(xlim, ylim)

        series = [
            {**looks, "at": pack(figures.to_pixels(x, y, xlim, ylim, self.log))}
            for x, y, looks in self._series
        ]
        return {
            "kind": "plot",
            "axes": figures.axes(xlim, ylim, self.log, numbered=not self._names),
            "size": figures.SIZE,
            "box": figures.BOX,
            "zero": float(figures.to_pixels(np.ones(1), np.zeros(1), xlim, ylim, self.log)[0, 1]),
            "names": [rich(name) for name in self._names],
            "xlabel": rich(self.xlabel),
            "ylabel": rich(self.ylabel),
            "series": series,
        }
