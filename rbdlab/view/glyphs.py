"""What is thin in the 3D picture: arrows, points, lines, frames and labels.

Inside this module every array has a first axis for time, of length 1 for what stands still.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.colors import Color, css, text_css
from rbdlab.view.drawing import Drawing, Floats, Item, pack
from rbdlab.view.geometry import ORIGIN, along, moved, turned, unit
from rbdlab.view.text import rich

ANGULAR = ("angular_velocity", "angular_momentum", "torque")
Colors = Color | Sequence[str]


def painted(color: Colors, opacity: float, count: int = 1) -> Item:
    if isinstance(color, str) or not (len(color) == 0 or isinstance(color[0], str)):
        return {"color": css(color), "opacity": float(opacity)}  # type: ignore[arg-type]
    if len(color) != count:
        raise ValueError(f"{len(color)} colours were given for {count} things")
    return {"color": [css(str(c)) for c in color], "opacity": float(opacity)}


class Glyphs(Drawing):
    """Positions are in the world's frame, or in the frame `pose` where that is given."""

    def __init__(self) -> None:
        super().__init__()
        self._reach: list[Floats] = []  # points that the camera should see

    def label(
        self,
        point: ArrayLike,
        text: str,
        color: Color = "ink",
        *,
        pose: ArrayLike | None = None,
    ) -> None:
        """Text, with $mathematics$, near a point. Labels move out of each other's way."""
        self._label(moved(self._pose(pose), self._track(point, (3,), "point")), text, color)

    def arrow(
        self,
        start: ArrayLike,
        vector: ArrayLike,
        label: str = "",
        color: Color = "ink",
        *,
        scale: float = 1.0,
        angular: bool | None = None,
        width: float = 1.0,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """The arrow from `start` to `start + scale * vector`.

        It has two heads if `angular`, as it is by default for the colours of angular quantities.
        """
        H = self._pose(pose)
        tail = moved(H, self._track(start, (3,), "start"))
        shaft = scale * turned(H, self._track(vector, (3,), "vector"))
        self._arrows(tail[:, None], shaft[:, None], color, angular, width, opacity)
        self._label(tail + shaft, label, color, away=shaft)

    def arrows(
        self,
        starts: ArrayLike,
        vectors: ArrayLike,
        color: Colors = "ink",
        *,
        scale: float = 1.0,
        angular: bool | None = None,
        width: float = 0.55,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """Many arrows at once, such as a velocity field: both arrays have shape (k, 3)."""
        H = self._pose(pose)
        tails = moved(H, self._track(starts, (-1, 3), "starts"))
        shafts = scale * turned(H, self._track(vectors, (tails.shape[1], 3), "vectors"))
        self._arrows(tails, shafts, color, angular, width, opacity)

    def point(
        self,
        point: ArrayLike,
        label: str = "",
        color: Color = "ink",
        *,
        radius: float | None = None,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """A dot, or a ball if it is given a `radius`."""
        at = moved(self._pose(pose), self._track(point, (3,), "point"))
        self.points(at[:, None], color, radius=radius, opacity=opacity)
        self._label(at, label, color, clear=0.0 if radius is None else float(np.max(radius)))

    def points(
        self,
        points: ArrayLike,
        color: Colors = "ink",
        *,
        radius: ArrayLike | None = None,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """Many dots at once, of shape (k, 3), with one radius and colour for all or for each."""
        at = moved(self._pose(pose), self._track(points, (-1, 3), "points"))
        count = at.shape[1]
        if radius is not None:
            each = np.full(count, radius) if np.ndim(radius) == 0 else radius
            radius = self._track(each, (count,), "radius")
        self._reach.append(at)
        radii = None if radius is None else pack(radius)
        self._add("points", at=pack(at), radius=radii, **painted(color, opacity, count))

    def line(
        self,
        points: ArrayLike,
        label: str = "",
        color: Color = "grey",
        *,
        dashed: bool = False,
        width: float = 1.0,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """The line through `points`, of shape (k, 3). Its label stands halfway."""
        at, H = self._track(points, (-1, 3), "points"), self._pose(pose)
        self._lines(at[:, None], H, color, width, opacity, dashed=dashed)
        if label and (k := at.shape[1]):
            self._label(moved(H, (at[:, (k - 1) // 2] + at[:, k // 2]) / 2), label, color)

    def segment(
        self, start: ArrayLike, end: ArrayLike, label: str = "", color: Color = "grey", **style: Any
    ) -> None:
        """The line between two points, of which either may move. It takes `line`'s options."""
        ends = np.broadcast_arrays(self._track(start, (3,), "start"), self._track(end, (3,), "end"))
        self.line(np.stack(ends, axis=1), label, color, **style)

    def lines(
        self,
        points: ArrayLike,
        color: Colors = "grey",
        *,
        dashed: bool = False,
        width: float = 0.6,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """Many lines at once: `points` has shape (lines, k, 3)."""
        at = self._track(points, (-1, -1, 3), "points")
        self._lines(at, self._pose(pose), color, width, opacity, dashed=dashed)

    def trail(
        self,
        points: ArrayLike,
        color: Color = "grey",
        *,
        last: float | None = None,
        width: float = 0.8,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """Where a point has been up to the time shown, or in the `last` seconds of that.

        Without `scene.play`, the whole path.
        """
        count = -1 if self._times is None else len(self._times)
        at = self._track(points, (count, 3), "points")[:, None]
        memory = {"trail": self._times is not None, "last": None if last is None else float(last)}
        self._lines(at, self._pose(pose), color, width, opacity, **memory)

    def spring(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: Color = "grey",
        *,
        radius: float = 0.06,
        coils: int = 8,
    ) -> None:
        """A coil spring between two points."""
        s = np.linspace(0, 1, 12 * coils + 1)
        turn = 2 * np.pi * coils * s
        helix = np.column_stack([np.cos(turn), np.sin(turn), 0.1 + 0.8 * s])
        wire = np.vstack([ORIGIN, (0, 0, 0.1), helix, (0, 0, 0.9), (0, 0, 1)])
        H = along(self._track(start, (3,), "start"), self._track(end, (3,), "end"), radius)
        self._lines(wire[None, None], H, color, 1.0, 1.0)

    def arc(
        self,
        center: ArrayLike,
        axis: ArrayLike,
        start: ArrayLike,
        angle: ArrayLike,
        label: str = "",
        color: Color = "ink",
        *,
        pose: ArrayLike | None = None,
    ) -> None:
        """Mark an angle: the path of `center + start` as it turns by `angle` about `axis`."""
        n = unit(self._track(axis, (3,), "axis"))[:, None]
        r = self._track(start, (3,), "start")[:, None]
        turn = (self._track(angle, (), "angle")[:, None] * np.linspace(0, 1, 33))[..., None]
        height = n * (n * r).sum(-1, keepdims=True)
        path = height + np.cos(turn) * (r - height) + np.sin(turn) * np.cross(n, r)
        at = self._track(center, (3,), "center")[:, None] + path
        self.line(at, label, color, width=0.7, pose=pose)

    def frame(
        self,
        pose: ArrayLike | None = None,
        name: str = "",
        color: Color | None = None,
        *,
        size: float | None = None,
        letters: bool = True,
        opacity: float = 1.0,
    ) -> None:
        """A frame's three axes, labelled {name}; with no pose, the world's. `size` is in metres."""
        H = self._pose(pose)
        self._reach.append(H[:, :3, 3])
        paint = painted(["x", "y", "z"] if color is None else color, opacity, 3)
        length = None if size is None else float(size)
        self._add("frame", pose=pack(H[:, :3]), size=length, letters=bool(letters), **paint)
        away = -H[:, :3, :3].sum(-1)
        self._label(H[:, :3, 3], name and f"{{{name}}}", "ink" if color is None else color, away)

    def _pose(self, pose: ArrayLike | None) -> Floats:
        return np.eye(4)[None] if pose is None else self._track(pose, (4, 4), "pose")

    def _label(
        self, at: Floats, text: str, color: Color, away: Floats | None = None, clear: float = 0.0
    ) -> None:
        """Text on the side `away` of a point, outside the radius `clear`; none if `away` is 0."""
        if text:
            self._reach.append(at)
            side = None if away is None else pack(away)
            self._add(
                "label", at=pack(at), away=side, clear=clear, html=rich(text), color=text_css(color)
            )

    def _arrows(
        self,
        tails: Floats,
        shafts: Floats,
        color: Colors,
        angular: bool | None,
        width: float,
        opacity: float,
    ) -> None:
        if angular is None:
            angular = isinstance(color, str) and color in ANGULAR
        self._reach += [tails, tails + shafts]
        looks = {"heads": 2 if angular else 1, "width": float(width)}
        paint = painted(color, opacity, tails.shape[1])
        self._add("arrows", at=pack(tails), vector=pack(shafts), **looks, **paint)

    def _lines(
        self, at: Floats, H: Floats, color: Colors, width: float, opacity: float, **looks: Any
    ) -> None:
        if at.size:
            self._reach.append(moved(H[:1], at))
            paint = painted(color, opacity, at.shape[1])
            self._add("lines", at=pack(at), pose=pack(H[:, :3]), width=width, **looks, **paint)
