"""Block diagrams, laid out by hand on a grid: x to the right and y downwards."""

from collections.abc import Sequence

import numpy as np

from rbdlab.view.colors import Color, css
from rbdlab.view.drawing import Floats
from rbdlab.view.text import rich

GRID = np.array([150.0, 90.0])  # pixels
End = str | tuple[float, float]


class Diagram:
    """Each method returns the diagram, so that calls can be chained."""

    def __init__(self) -> None:
        self._boxes: dict[str, tuple[Floats, Floats]] = {}  # centre and half size
        self._parts: list[str] = []
        self._reach: list[Floats] = []

    def block(
        self,
        name: str,
        x: float,
        y: float,
        text: str,
        note: str = "",
        color: Color = "ink",
        *,
        width: float = 0.55,
    ) -> "Diagram":
        """A box that holds `text`, with a `note` under it. Wires refer to it by `name`."""
        center, half = GRID * (x, y), np.array([width * GRID[0] / 2, 22])
        self._outline(name, center, half, 5, color)
        self._text(center, text, "ink", 17)
        if note:
            self._text(center + (0, 35), note, "grey", 12)
            self._reach += [center + (-65, 40), center + (65, 40)]
        return self

    def sum(self, name: str, x: float, y: float, text: str = "+") -> "Diagram":
        """A circle where signals add."""
        self._outline(name, GRID * (x, y), np.array([13.0, 13.0]), 13, "ink")
        self._text(GRID * (x, y), text, "ink", 16)
        return self

    def wire(
        self,
        start: End,
        end: End,
        label: str = "",
        color: Color = "ink",
        *,
        via: Sequence[tuple[float, float]] = (),
    ) -> "Diagram":
        """An arrow between blocks or points (x, y), with corners at `via`."""
        path = np.array([self._center(stop) for stop in (start, *via, end)])
        for stop, at, neighbour in ((start, 0, 1), (end, -1, -2)):
            if isinstance(stop, str):  # end at the block's edge
                out = path[neighbour] - path[at]
                path[at] += out / np.max(np.abs(out) / self._boxes[stop][1])
        legs = np.diff(path, axis=0)
        lengths = np.linalg.norm(legs, axis=1)
        ahead = legs[-1] / lengths[-1]
        side = np.array([-ahead[1], ahead[0]])
        head = [path[-1], path[-1] - 10 * ahead + 4.5 * side, path[-1] - 10 * ahead - 4.5 * side]
        shaft = [*path[:-1], path[-1] - 8 * ahead]
        self._parts += [
            f'<polyline points="{_points(shaft)}" '
            f'style="fill:none;stroke-width:1.8;stroke:{css(color)}"/>',
            f'<polygon points="{_points(head)}" style="fill:{css(color)}"/>',
        ]
        self._reach += list(path)
        if label:
            k = lengths.argmax()
            level = abs(legs[k, 0]) >= abs(legs[k, 1])
            at_label = path[k] + legs[k] / 2 + ((0, -15) if level else (8, 0))
            self._text(at_label, label, color, 15, centered=level)
            self._reach += [at_label + (30, -5)]
        return self

    def svg(self) -> str:
        low, high = np.min(self._reach, axis=0) - 14, np.max(self._reach, axis=0) + 14
        (x, y), (width, height) = low, high - low
        box = f'viewBox="{x:g} {y:g} {width:g} {height:g}" width="{width:g}" height="{height:g}"'
        return f'<svg {box} style="overflow:visible">{"".join(self._parts)}</svg>'

    def _center(self, stop: End) -> Floats:
        if not isinstance(stop, str):
            return GRID * stop
        if stop not in self._boxes:
            raise ValueError(f"no block is named {stop!r}; there are {list(self._boxes)}")
        return self._boxes[stop][0]

    def _outline(self, name: str, center: Floats, half: Floats, radius: int, color: Color) -> None:
        self._boxes[name] = center, half
        self._reach += [center - half, center + half]
        (x, y), (width, height) = center - half, 2 * half
        self._parts.append(
            f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius}" '
            f'style="fill:{css(color)};fill-opacity:0.07;stroke:{css(color)};stroke-width:1.5"/>'
        )

    def _text(self, at: Floats, text: str, color: Color, size: int, centered: bool = True) -> None:
        x, side = (at[0] - 150, "center") if centered else (at[0], "start")
        self._parts.append(
            f'<foreignObject x="{x:g}" y="{at[1] - 25:g}" width="300" height="50">'
            f'<div style="display:grid;height:50px;place-content:center {side};'
            f'font-size:{size}px;color:{css(color)}"><span>{rich(text)}</span></div></foreignObject>'
        )


def _points(points: Sequence[Floats]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)
