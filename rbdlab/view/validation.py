"""The plot of a validation: each joint's measured torque beside the predicted one."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rbdlab.identification.result import Validation
from rbdlab.view.colors import COLORS
from rbdlab.view.figures import free_figure

POINTS = 3000  # of a curve; a longer one is drawn by its highs and lows


def as_figure(validation: Validation) -> Figure:
    """For a script to save."""
    figure = Figure(figsize=_size(validation), layout="constrained")
    _draw(figure, validation)
    return figure


def as_html(validation: Validation) -> str:
    """For a notebook to show, in the colours of its theme."""

    def draw(ax: Any) -> None:
        figure = ax.figure
        ax.remove()
        _draw(figure, validation)

    svg = free_figure(draw, _size(validation))
    return svg.replace("<svg", '<svg style="max-width: 100%; height: auto"', 1)


def _size(validation: Validation) -> tuple[float, float]:
    return 7.5, 0.9 + 1.3 * len(validation.joints)


def _draw(figure: Figure, v: Validation) -> None:
    axes = figure.subplots(len(v.joints), sharex=True, squeeze=False)[:, 0]
    for j, ax in enumerate(axes):
        measured, predicted = v.measured[:, j], v.predicted[:, j]
        ax.plot(*_thinned(v.t, measured), color=COLORS["torque"], lw=3, alpha=0.6, label="measured")
        ax.plot(*_thinned(v.t, predicted), color=COLORS["ink"], lw=1, ls="--", label="predicted")
        ax.plot(*_thinned(v.t, measured - predicted), color=COLORS["wrong"], lw=1, label="error")
        title = f"{v.joints[j]}: RMS error {v.rms[j]:.2g} {v.units[j]}"
        ax.set_title(title, loc="left", fontsize="medium", parse_math=False)
        ax.set(ylabel=f"τ ({v.units[j]})", xlim=(v.t[0], v.t[-1]))
        ax.grid(True, alpha=0.25)
    axes[-1].set_xlabel(
        f"time (s); below {v.cutoff:.3g} Hz the error is {v.error:.1%} of the torque"
    )
    figure.legend(handles=axes[0].lines, loc="outside upper right", ncols=3, frameon=False)


def _thinned(t: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Few enough points to draw, with every peak kept, and broken where the time has a gap."""
    size = -(-2 * len(t) // POINTS)
    blocks = np.pad(x, (0, -len(x) % size), mode="edge").reshape(-1, size)
    picks = np.add([blocks.argmin(1), blocks.argmax(1)], size * np.arange(len(blocks)))
    gaps = np.flatnonzero(np.diff(t) > 20 * np.median(np.diff(t)))
    keep = np.unique([0, *picks.ravel(), *gaps, *(gaps + 1), len(t) - 1])
    breaks = np.searchsorted(keep, gaps + 1)
    return np.insert(t[keep], breaks, np.nan), np.insert(x[keep], breaks, np.nan)
