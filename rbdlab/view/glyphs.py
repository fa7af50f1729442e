"""Geometry in the 3D picture: arrows, points, lines, solids, frames and labels.

Inside this module every array has a first axis for time, of length 1 for what stands still.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.colors import Color, css, text_css
from rbdlab.view.drawing import Drawing, Floats, Item, pack
from rbdlab.view.text import rich

ORIGIN = (0.0, 0.0, 0.0)
ANGULAR = ("angular_velocity", "angular_momentum", "torque")
Colors = Color | Sequence[str]


def turned(H: Floats, vectors: Floats) -> Floats:
    """Vectors (time, ..., 3) in the axes of the poses H (time, 4, 4), in the world's axes."""
    flat = vectors.reshape(len(vectors), vectors[0].size // 3, 3) @ H[:, :3, :3].transpose(0, 2, 1)
    return flat.reshape(len(flat), *vectors.shape[1:])


def moved(H: Floats, points: Floats) -> Floats:
    """Points (time, ..., 3) in the frames H, in the world's frame."""
    return turned(H, points) + H[:, :3, 3].reshape(len(H), *[1] * (points.ndim - 2), 3)


def affine(A: Floats, origin: Floats) -> Floats:
    """The maps x -> A x + origin, as 4x4 matrices."""
    H = np.tile(np.eye(4), (max(len(A), len(origin)), 1, 1))
    H[:, :3, :3], H[:, :3, 3] = A, origin
    return H


def unit(vectors: Floats) -> Floats:
    """Unit vectors; a zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def along(start: Floats, end: Floats, radius: float) -> Floats:
    """Maps that take z from 0 to 1 onto the segments, and the unit circle to one of `radius`."""
    z = unit(end - start)
    x = unit(np.cross(z, np.where(np.abs(z[:, 1:2]) < 0.99, [0.0, 1, 0], [1.0, 0, 0])))
    return affine(np.stack([radius * x, radius * np.cross(z, x), end - start], axis=-1), start)


def _paint(color: Colors, opacity: float, count: int = 1) -> Item:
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
        self._add("points", at=pack(at), radius=radii, **_paint(color, opacity, count))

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
        paint = _paint(["x", "y", "z"] if color is None else color, opacity, 3)
        length = None if size is None else float(size)
        self._add("frame", pose=pack(H[:, :3]), size=length, letters=bool(letters), **paint)
        away = -H[:, :3, :3].sum(-1)
        self._label(H[:, :3, 3], name and f"{{{name}}}", "ink" if color is None else color, away)

    def box(
        self,
        size: ArrayLike,
        pose: ArrayLike | None = None,
        color: Color = "body",
        *,
        opacity: float = 1.0,
    ) -> None:
        """A box with edges `size` = (x, y, z), centred on `pose`."""
        self._solid("box", self._stretched(pose, self._track(size, (3,), "size")), color, opacity)

    def cylinder(
        self,
        radius: float,
        length: float,
        pose: ArrayLike | None = None,
        color: Color = "body",
        *,
        opacity: float = 1.0,
    ) -> None:
        """A cylinder along the z axis of `pose`, and centred on it."""
        size = self._track((radius, radius, length), (3,), "size")
        self._solid("cylinder", self._stretched(pose, size), color, opacity)

    def cone(
        self,
        radius: float,
        length: float,
        pose: ArrayLike | None = None,
        color: Color = "body",
        *,
        opacity: float = 1.0,
    ) -> None:
        """A cone with its tip at the origin of `pose`, which opens along the z axis."""
        size = self._track((radius, radius, length), (3,), "size")
        self._solid("cone", self._stretched(pose, size), color, opacity)

    def sphere(
        self,
        radius: float,
        center: ArrayLike = ORIGIN,
        color: Color = "body",
        *,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """A ball."""
        A = self._track(radius, (), "radius")[:, None, None] * np.eye(3)
        H = self._pose(pose) @ affine(A, self._track(center, (3,), "center"))
        self._solid("sphere", H, color, opacity)

    def rod(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: Color = "body",
        *,
        radius: float = 0.02,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> None:
        """A round bar between two points."""
        a, b = self._track(start, (3,), "start"), self._track(end, (3,), "end")
        H = along((a + b) / 2, (3 * b - a) / 2, radius)
        self._solid("cylinder", self._pose(pose) @ H, color, opacity)

    def ellipsoid(
        self,
        radii: ArrayLike,
        pose: ArrayLike | None = None,
        color: Color = "inertia",
        *,
        opacity: float = 0.25,
    ) -> None:
        """The ellipsoid with semi-axes `radii` along the axes of `pose`, and its three equators."""
        radii = np.abs(self._track(radii, (3,), "radii"))
        H = self._stretched(pose, np.maximum(radii, 1e-3 * radii.max(-1, keepdims=True)))
        self._solid("sphere", H, color, opacity)
        turn = np.linspace(0, 2 * np.pi, 49)
        circle = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
        equators = np.array([[np.roll(circle, k, axis=1) for k in range(3)]])
        self._lines(equators, H, color, 0.4, min(1.0, 3 * opacity))

    def quadric(
        self,
        A: ArrayLike,
        center: ArrayLike = ORIGIN,
        color: Color = "inertia",
        *,
        scale: float = 1.0,
        opacity: float = 0.25,
        pose: ArrayLike | None = None,
    ) -> None:
        """The ellipsoid x^T A x = 1 about `center`, for a symmetric positive definite A."""
        values, axes = np.linalg.eigh(self._track(A, (3, 3), "A"))
        if values.min() <= 0:
            raise ValueError(
                f"A must be positive definite, but has the eigenvalue {values.min():g}"
            )
        H = self._pose(pose) @ affine(axes, self._track(center, (3,), "center"))
        self.ellipsoid(scale / np.sqrt(values), H, color, opacity=opacity)

    def mesh(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        pose: ArrayLike | None = None,
        color: Color = "body",
        *,
        opacity: float = 1.0,
    ) -> None:
        """Triangles: each row of `faces` holds three indices into `vertices`, of shape (k, 3)."""
        corners = Drawing()._track(vertices, (-1, 3), "vertices")[0]
        key, geometry = triangles(corners, faces)
        self.items[key] = geometry
        self._solid(key, self._pose(pose), color, opacity, bounds(corners))

    def _pose(self, pose: ArrayLike | None) -> Floats:
        return np.eye(4)[None] if pose is None else self._track(pose, (4, 4), "pose")

    def _stretched(self, pose: ArrayLike | None, size: Floats) -> Floats:
        return self._pose(pose) * np.column_stack([size, np.ones(len(size))])[:, None]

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
        paint = _paint(color, opacity, tails.shape[1])
        self._add("arrows", at=pack(tails), vector=pack(shafts), **looks, **paint)

    def _lines(
        self, at: Floats, H: Floats, color: Colors, width: float, opacity: float, **looks: Any
    ) -> None:
        if at.size:
            self._reach.append(moved(H[:1], at))
            paint = _paint(color, opacity, at.shape[1])
            self._add("lines", at=pack(at), pose=pack(H[:, :3]), width=width, **looks, **paint)

    def _solid(
        self, shape: str, H: Floats, color: Color, opacity: float, hull: Floats | None = None
    ) -> None:
        self._reach.append(moved(H, (_HULLS[shape] if hull is None else hull)[None]))
        self._add("solid", shape=shape, pose=pack(H[:, :3]), **_paint(color, opacity))


def bounds(points: Floats) -> Floats:
    """The eight corners of the box around `points`."""
    ends = np.column_stack([points.min(0), points.max(0)])
    return np.stack(np.meshgrid(*ends), axis=-1).reshape(8, 3)


def triangles(vertices: Floats, faces: ArrayLike) -> tuple[str, Item]:
    """A mesh as an item that is named after its content, so that it is sent once."""
    indices = np.asarray(faces, dtype=int).reshape(-1, 3)
    if not indices.size or indices.min() < 0 or indices.max() >= len(vertices):
        raise ValueError(f"faces must hold indices into the {len(vertices)} vertices")
    name = hashlib.sha256(vertices.tobytes() + indices.tobytes()).hexdigest()[:16]
    item = {"kind": "geometry", "vertices": pack(vertices), "faces": pack(indices, "u4")}
    return f"geometry/{name}", item


_HULLS = {
    "box": bounds(np.array([[-0.5] * 3, [0.5] * 3])),
    "cylinder": bounds(np.array([[-1, -1, -0.5], [1, 1, 0.5]])),
    "cone": bounds(np.array([[-1.0, -1, 0], [1, 1, 1]])),
    "sphere": np.vstack([np.eye(3), -np.eye(3)]),
}
