"""What a body looks like. Shapes are for drawing only: the dynamics never see them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from rbdlab import se3, so3
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, is_float

Color: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Shape:
    """A solid, centred on the origin of `pose`.

    `size` is (x, y, z) for a box, (radius, length) for a cylinder along z, (radius,) for a
    sphere, and the scale along (x, y, z) for the mesh in `file`. `color` is RGBA from 0 to 1.
    """

    kind: Literal["box", "cylinder", "sphere", "mesh"]
    size: tuple[Number, ...]
    pose: Array = field(default_factory=lambda: np.eye(4))
    color: Color | None = None
    file: Path | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "pose", checks.frozen(se3.pose(*se3.split(self.pose))))


def _placed(at: ArrayLike) -> Array:
    return at if np.ndim(at) == 2 else se3.translation(at)


def box(size: ArrayLike, at: ArrayLike = (0, 0, 0), color: Color | None = None) -> Shape:
    """A box, centred `at` a point or a pose."""
    return Shape("box", tuple(checks.vector(size, 3, "size").tolist()), _placed(at), color)


def cylinder(
    radius: Number, length: Number, at: ArrayLike = (0, 0, 0), color: Color | None = None
) -> Shape:
    """A cylinder along z, centred `at` a point or a pose."""
    return Shape("cylinder", (radius, length), _placed(at), color)


def sphere(radius: Number, at: ArrayLike = (0, 0, 0), color: Color | None = None) -> Shape:
    """A ball, centred `at` a point or a pose."""
    return Shape("sphere", (radius,), _placed(at), color)


def mesh(file: str | Path, scale: ArrayLike = (1, 1, 1), at: ArrayLike = (0, 0, 0)) -> Shape:
    """The triangles in an STL, OBJ or DAE file."""
    return Shape("mesh", tuple(checks.vector(scale, 3, "scale")), _placed(at), None, Path(file))


def bar(start: ArrayLike, end: ArrayLike, radius: Number, color: Color | None = None) -> Shape:
    """A cylinder between two points. Between symbols, which cannot be drawn, it has no length."""
    start, end = checks.vector(start, 3, "start"), checks.vector(end, 3, "end")
    if not is_float(end - start):
        return cylinder(radius, 0, start, color)
    x, y, z = end - start
    R = so3.from_rpy(0, np.arctan2(np.hypot(x, y), z), np.arctan2(y, x))
    length = float(np.linalg.norm(end - start))
    return cylinder(radius, length, se3.pose(R, (start + end) / 2), color)
