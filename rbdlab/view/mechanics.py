"""Mechanics in the 3D picture: twists, wrenches, inertias and robots."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import rbdlab
from rbdlab import inertia, se3
from rbdlab.shapes import Shape
from rbdlab.view.colors import Color
from rbdlab.view.drawing import Floats, Item
from rbdlab.view.geometry import ORIGIN, affine, bounds, moved, turned, unit
from rbdlab.view.series import over_time
from rbdlab.view.solids import Solids, triangles


class MechanicsGlyphs(Solids):
    """Six-vectors and inertias are expressed in the world's frame, or in the frame `pose`."""

    def twist(
        self,
        V: ArrayLike,
        label: str = "",
        color: Color | None = None,
        *,
        scale: float = 1.0,
        length: float = 3.0,
        near: ArrayLike = ORIGIN,
        pose: ArrayLike | None = None,
    ) -> None:
        """A twist as a screw: its dashed axis, ω along it, and the velocity of the axis' points.

        The arrows start at the point of the axis that is nearest to the world's point `near`.
        """
        V = self._track(V, (6,), "the twist V")
        colors = ("angular_velocity", "velocity") if color is None else (color, color)
        self._screw(V, label, colors, True, scale, length, near, pose)

    def wrench(
        self,
        W: ArrayLike,
        label: str = "",
        color: Color | None = None,
        *,
        scale: float = 1.0,
        length: float = 3.0,
        near: ArrayLike = ORIGIN,
        pose: ArrayLike | None = None,
    ) -> None:
        """A wrench as its dashed line of action, the force along it, and the torque about it."""
        W = np.roll(self._track(W, (6,), "the wrench W"), 3, axis=1)
        colors = ("force", "torque") if color is None else (color, color)
        self._screw(W, label, colors, False, scale, length, near, pose)

    def inertia(
        self,
        I: ArrayLike,
        pose: ArrayLike | None = None,
        label: str = "",
        color: Color = "inertia",
        *,
        opacity: float = 0.25,
    ) -> None:
        """The uniform solid ellipsoid that has the 6x6 inertia I, and its centre of mass."""
        parts = [inertia.to_com(each) for each in self._track(I, (6, 6), "the inertia I")]
        m, com, J = (np.array(part) for part in zip(*parts, strict=True))
        if not (m > 0).all():
            return
        moments, axes = np.linalg.eigh(J)
        squares = 5 * (moments.sum(-1, keepdims=True) / 2 - moments) / m[:, None]
        H = self._pose(pose) @ affine(axes, com)
        self.ellipsoid(np.sqrt(np.maximum(squares, 0)), H, color, opacity=opacity)
        self.point(H[:, :3, 3], label, color)

    def solid(
        self,
        shapes: Shape | Iterable[Shape],
        pose: ArrayLike | None = None,
        color: Color | None = None,
        *,
        opacity: float = 1.0,
    ) -> None:
        """One or several `rbdlab.shapes` that are fixed in the frame `pose`."""
        frame = self._pose(pose)
        for shape in [shapes] if isinstance(shapes, Shape) else shapes:
            H = frame @ self._pose(shape.pose)
            if shape.kind == "mesh":
                for key, geometry, hull, own in _mesh_parts(shape):
                    self.items[key] = geometry
                    self._solid(key, H, *_coat(color, own, opacity), hull)
            else:
                size = np.array(shape.size, dtype=float)[_SIZE_ALONG_AXES[shape.kind]]
                H = self._stretched(H, self._track(size, (3,), "the shape's size"))
                self._solid(shape.kind, H, *_coat(color, shape.color, opacity))

    def robot(
        self,
        model: Any,
        q: ArrayLike,
        color: Color | None = None,
        *,
        highlight: str | Iterable[str] | Mapping[str, Color] = (),
        fade: str | Iterable[str] = (),
        ghost: bool = False,
        opacity: float = 1.0,
        pose: ArrayLike | None = None,
    ) -> dict[str, Floats]:
        """A model at `q`. Returns each link's pose in the world, at each time if q has times.

        `highlight` and `fade` name links; `highlight` may also give each its colour. A `ghost` is
        pale and see-through. A model with no shapes at all is drawn as a skeleton.
        """
        lit, faded = _links(model, highlight), _links(model, fade)
        track = self._track(q, (model.nq,), "q")
        poses = over_time(lambda q: rbdlab.forward_kinematics(model, q), track)
        poses = {name: self._pose(pose) @ H for name, H in poses.items()}
        if ghost:
            color, opacity = "grey" if color is None else color, 0.25 * opacity
        bare = not any(link.shapes for link in model.links.values())
        for name, link in model.links.items():
            paint, alpha = lit.get(name, color), opacity
            if name in faded:  # not in its own colour, which may be that of the background
                paint, alpha = "body" if paint is None else paint, min(0.5 * opacity, 0.25)
            self.solid(link.shapes, poses[name], paint, opacity=alpha)
            if bare:
                ends = [H[:, :3, 3] for k, H in poses.items() if model.links[k].parent == name]
                mass_center = inertia.to_com(link.inertia)[1]
                start, paint = poses[name][:, :3, 3], "body" if paint is None else paint
                self.point(start, "", paint, opacity=alpha)
                for end in ends or [moved(poses[name], mass_center[None])]:
                    self.segment(start, end, "", paint, width=2.5, opacity=alpha)
        return {name: H[0] if len(H) == 1 else H for name, H in poses.items()}

    def _screw(
        self,
        screw: Floats,
        label: str,
        colors: tuple[Color, Color],
        turning: bool,
        scale: float,
        length: float,
        near: ArrayLike,
        pose: ArrayLike | None,
    ) -> None:
        H, near = self._pose(pose), self._track(near, (3,), "near")
        point, direction, pitch = over_time(se3.screw_axis, screw)
        has_axis = (np.isfinite(pitch) & screw.any(axis=1))[:, None]
        point, direction = moved(H, point), turned(H, direction)
        first, second = turned(H, screw[:, :3]), turned(H, screw[:, 3:])
        foot = point + direction * ((near - point) * direction).sum(-1, keepdims=True)
        foot = np.where(has_axis, foot, near)
        second = direction * (direction * second).sum(-1, keepdims=True)
        half = has_axis * direction * length / 2
        self.segment(foot - half, foot + half, "", colors[0], dashed=True, width=0.6)
        self.arrow(foot, first, "", colors[0], scale=scale, angular=turning)
        # The two arrows share a line: the second is thinner, and drawn a little to one side.
        aside = has_axis * 0.02 * length * unit(np.cross(direction, (0.6, 0.5, 0.62)))
        self.arrow(foot + aside, second, "", colors[1], scale=scale, angular=not turning, width=0.8)
        shown = np.where(has_axis, first, second)
        self._label(foot + scale * shown, label, colors[0 if has_axis.any() else 1], away=shown)


_SIZE_ALONG_AXES = {"box": [0, 1, 2], "cylinder": [0, 0, 1], "sphere": [0, 0, 0]}


def _coat(asked: Color | None, own: Any, opacity: float) -> tuple[Color, float]:
    """The colour asked for, else the shape's own RGBA, else that of any body."""
    if asked is None and own is not None:
        return own, opacity * own[3]
    return "body" if asked is None else asked, opacity


def _links(model: Any, names: str | Iterable[str] | Mapping[str, Color]) -> dict[str, Color]:
    names = [names] if isinstance(names, str) else names
    colors = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, "highlight")
    if unknown := colors.keys() - model.links.keys():
        raise ValueError(f"no link is named {min(unknown)!r}; there are {list(model.links)}")
    return colors  # type: ignore[return-value]


@lru_cache(maxsize=256)
def _mesh_parts(shape: Shape) -> list[tuple[str, Item, Floats, Any]]:
    from rbdlab.files import meshes

    parts = []
    for part in meshes.load(shape):
        key, geometry = triangles(np.asarray(part.vertices), part.faces)
        parts.append((key, {**geometry, "keep": True}, bounds(part.vertices), part.color))
    return parts
