"""What stands beside the 3D picture: numbers, equations, text, code, plots and diagrams."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.colors import Color, css
from rbdlab.view.diagram import Diagram
from rbdlab.view.drawing import Drawing, pack
from rbdlab.view.listing import source
from rbdlab.view.plots import Plot
from rbdlab.view.text import mathml, rich


class Panel(Drawing):
    """Things stand in the order of the calls. `below=True` puts one under the picture instead."""

    def readout(
        self,
        label: str,
        value: ArrayLike,
        unit: str = "",
        color: Color = "ink",
        *,
        digits: int = 2,
        scientific: bool = False,
        split: int | None = None,
        mark: ArrayLike | None = None,
        below: bool = False,
    ) -> None:
        """label = value unit, for a number, a vector or a matrix. NaN shows as a dot.

        A first axis as long as the times of `scene.play` follows the time slider. `split` rules a
        line after so many rows and columns (3 by default, for sizes 4x4, 6 and 6x6), and `mark`
        is a mask of the entries to highlight.
        """
        x = np.asarray(value, dtype=float)
        if self._times is None or x.shape[:1] != self._times.shape:
            x = x[None]
        if x.ndim > 3:
            raise ValueError(f"value must be a number, a vector or a matrix, not {np.shape(value)}")
        if split is None:
            split = 3 if x.shape[1:] in ((4, 4), (6,), (6, 6)) else 0
        marked = np.broadcast_to(False if mark is None else mark, x.shape[1:])
        self._add(
            "readout",
            label=rich(label),
            value=pack(x, "f8"),
            unit=rich(unit),
            color=css(color),
            digits=int(digits),
            scientific=bool(scientific),
            split=int(split),
            mark=np.flatnonzero(marked).tolist(),
            **self._place(below),
        )

    def text(
        self, text: str, color: Color = "ink", *, bold: bool = False, below: bool = False
    ) -> None:
        """A sentence, with $mathematics$."""
        html = f"<b>{rich(text)}</b>" if bold else rich(text)
        self._add("text", html=html, color=css(color), **self._place(below))

    def equation(self, latex: str, color: Color = "ink", *, below: bool = False) -> None:
        """A typeset equation, without dollar signs. `view.tex` puts numbers into it."""
        html = mathml(latex).replace("<math", '<math displaystyle="true"', 1)
        self._add("text", html=html, color=css(color), **self._place(below))

    def source(
        self,
        function: Any,
        *,
        mark: str | Iterable[str] = (),
        docstring: bool = False,
        first: str | None = None,
        last: str | None = None,
        below: bool = True,
    ) -> None:
        """A function's own source, as `view.source` shows it, scrolled to the marked lines."""
        listing = source(function, mark=mark, docstring=docstring, first=first, last=last)
        self._add("source", html=listing.html, **self._place(below))

    def plot(
        self,
        xlabel: str = "",
        ylabel: str = "",
        *,
        xlim: Sequence[float | None] = (None, None),
        ylim: Sequence[float | None] = (None, None),
        xlog: bool = False,
        ylog: bool = False,
        equal: bool = False,
        below: bool = False,
    ) -> Plot:
        """New axes, to which `.line`, `.points`, `.bars`, `.band`, `.hline` and `.vline` add."""
        plot = Plot(xlabel, ylabel, (xlim, ylim), (xlog, ylog), equal, self._times)
        place = self._place(below)
        self.deferred[self._key("plot")] = lambda: {**plot.item(), **place}
        return plot

    def figure(
        self,
        draw: Callable[[Any], Any],
        *,
        size: tuple[float, float] = (3.6, 2.4),
        below: bool = False,
    ) -> None:
        """Any matplotlib picture: `draw(ax)` is called once the 3D picture is on its way.

        This is several times slower than `plot`. `size` is in inches.
        """
        place = self._place(below)

        def item() -> dict[str, Any]:
            from rbdlab.view.figures import free_figure

            return {"kind": "figure", "html": free_figure(draw, size), **place}

        self.deferred[self._key("figure")] = item

    def diagram(self, *, below: bool = True) -> Diagram:
        """A new block diagram, to which `.block`, `.sum` and `.wire` add."""
        diagram, place = Diagram(), self._place(below)
        self.deferred[self._key("figure")] = lambda: {
            "kind": "figure",
            "html": diagram.svg(),
            **place,
        }
        return diagram
