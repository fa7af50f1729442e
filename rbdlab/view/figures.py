"""Matplotlib's part in a plot, as SVG that takes its colours from the notebook's theme."""

import io
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib import ticker
from matplotlib.figure import Figure

from rbdlab.view.colors import COLORS, CYCLE, TONES, css
from rbdlab.view.drawing import Floats

Limits = tuple[float, float]

SIZE = (350, 158)  # of a plot, in pixels
BOX = (46, 6, 338, 138)  # its axes: left, top, right, bottom
_STYLE: Any = {
    **dict.fromkeys(["text.color", "axes.labelcolor"], COLORS["ink"]),
    **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor"], COLORS["ink"]),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color", "grid.color"], COLORS["grey"]),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    **dict.fromkeys(["axes.facecolor", "figure.facecolor", "savefig.facecolor"], "none"),
    "axes.prop_cycle": cycler(color=[COLORS[name] for name in CYCLE]),
    "font.size": 9,
    "grid.alpha": 0.25,
    "savefig.bbox": "standard",
    "svg.hashsalt": "rbdlab",
}
_STEPS = [1, 2, 5, 10]
_lock = threading.RLock()  # a kernel may run sliders in one thread and cells in another


def limits(data: Floats, given: Sequence[float | None], log: bool, tight: bool) -> Limits:
    """Limits around the data. Round ones change seldom, so that the same axes serve again."""
    data = data[(np.abs(data) < 1e300) & ((data > 0) | (not log))]
    data = np.append(data, [end for end in given if end is not None])
    low, high = (data.min(), data.max()) if data.size else (1.0, 1.0)
    low, high = (low if given[0] is None else given[0]), (high if given[1] is None else given[1])
    if log:
        if min(low, high) <= 0:
            raise ValueError(f"the limits of a logarithmic axis must be positive, not {given}")
        if not tight or low == high:
            low, high = 10 ** np.floor(np.log10(low)), 10 ** (np.floor(np.log10(high)) + 1)
    else:
        size = max(abs(low), abs(high))
        if high - low <= 1e-4 * size:  # a constant, whose rounding errors are of no interest
            low, high = low - (0.1 * size or 1), high + (0.1 * size or 1)
        if not tight:
            slack = 1e-6 * (high - low)
            ticks = ticker.MaxNLocator(5, steps=_STEPS).tick_values(low + slack, high - slack)
            low, high = ticks[0], ticks[-1]
    low, high = (low if given[0] is None else given[0]), (high if given[1] is None else given[1])
    if low == high:
        raise ValueError(f"the limits of an axis must differ, not {given}")
    return float(low), float(high)


def to_same_scale(xlim: Limits, ylim: Limits) -> tuple[Limits, Limits]:
    """Widen one of the two, so that a circle looks round."""
    width, height = BOX[2] - BOX[0], BOX[3] - BOX[1]
    scale = max((xlim[1] - xlim[0]) / width, (ylim[1] - ylim[0]) / height) / 2
    x, y = sum(xlim) / 2, sum(ylim) / 2
    return (x - scale * width, x + scale * width), (y - scale * height, y + scale * height)


def to_pixels(x: Floats, y: Floats, xlim: Limits, ylim: Limits, log: tuple[bool, bool]) -> Floats:
    """Where data lie on `axes(xlim, ylim, log)`."""
    fractions = []
    for data, ends, logarithmic in ((x, xlim, log[0]), (y, ylim, log[1])):
        both = np.append(data, ends)
        both = np.log10(np.maximum(both, 1e-300)) if logarithmic else both
        fractions.append(np.clip((both[:-2] - both[-2]) / (both[-1] - both[-2]), -1e3, 1e3))
    left, top, right, bottom = BOX
    return np.column_stack(fractions) * (right - left, top - bottom) + (left, bottom)


@lru_cache(maxsize=128)
def axes(xlim: Limits, ylim: Limits, log: tuple[bool, bool], numbered: bool) -> str:
    """Empty axes with their ticks and grid."""
    with _lock, matplotlib.rc_context({**_STYLE, "font.size": 11, "svg.fonttype": "none"}):
        ax = _reused_axes(log, numbered)
        ax.set(xlim=xlim, ylim=ylim)
        return _svg(ax.figure)


@cache
def _reused_axes(log: tuple[bool, bool], numbered: bool) -> Any:
    (width, height), (left, top, right, bottom) = SIZE, BOX
    box = (left / width, 1 - bottom / height, (right - left) / width, (bottom - top) / height)
    ax = Figure(figsize=(width / 72, height / 72)).add_axes(box)
    ax.set(xscale="log" if log[0] else "linear", yscale="log" if log[1] else "linear")
    for axis, logarithmic in zip((ax.xaxis, ax.yaxis), log, strict=True):
        axis.set_major_locator(_Decades() if logarithmic else ticker.MaxNLocator(6, steps=_STEPS))
        axis.set_minor_locator(ticker.NullLocator())
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _tick(value)))
        axis.set_label_coords(0, 0)  # or matplotlib measures every tick to place an empty label
    ax.set_title("", y=1)
    if not numbered:
        ax.set_xticks([])
    ax.grid(True)
    return ax


class _Decades(ticker.LogLocator):
    """Powers of ten, and their doubles and halves where there is room."""

    def tick_values(self, vmin: float, vmax: float) -> Any:
        subs = (1.0, 2.0, 5.0) if vmax / vmin <= 200 else (1.0,)
        return ticker.LogLocator(subs=subs, numticks=7).tick_values(vmin, vmax)


def _tick(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e5:
        return f"{value:z.6g}".replace("-", "−")
    digits, exponent = f"{value:.3e}".split("e")
    power = str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{float(digits):g}·10{power}".removeprefix("1·").replace("-", "−")


def free_figure(draw: Callable[[Any], Any], size: tuple[float, float]) -> str:
    """What `draw(ax)` draws."""
    with _lock, matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.add_subplot())
        return _svg(figure)


def _svg(figure: Figure) -> str:
    file = io.StringIO()
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    svg = file.getvalue()
    svg = re.sub("<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)  # page-wide
    for name, (light, _) in TONES.items():
        svg = svg.replace(f": {light}", f": {css(name)}")
    return svg
