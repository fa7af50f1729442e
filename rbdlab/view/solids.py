"""Solids in the 3D picture."""

import hashlib

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.colors import Color
from rbdlab.view.drawing import Drawing, Floats, Item, pack
from rbdlab.view.geometry import ORIGIN, affine, along, bounds, moved
from rbdlab.view.glyphs import Glyphs, painted


class Solids(Glyphs):
    """Each is a unit solid or a mesh, under an affine map."""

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

    def _stretched(self, pose: ArrayLike | None, size: Floats) -> Floats:
        return self._pose(pose) * np.column_stack([size, np.ones(len(size))])[:, None]

    def _solid(
        self, shape: str, H: Floats, color: Color, opacity: float, hull: Floats | None = None
    ) -> None:
        self._reach.append(moved(H, (_HULLS[shape] if hull is None else hull)[None]))
        self._add("solid", shape=shape, pose=pack(H[:, :3]), **painted(color, opacity))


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
