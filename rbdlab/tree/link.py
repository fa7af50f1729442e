"""The parts from which a model is put together."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial

import numpy as np

from rbdlab import se3
from rbdlab.errors import ModelError
from rbdlab.inertia import checked
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, Number
from rbdlab.shapes import Shape
from rbdlab.tree.joints import Joint, fixed


@dataclass(frozen=True)
class Mimic:
    """Makes a joint's coordinate `multiplier * q + offset`, with q that of the joint `leader`."""

    leader: str
    multiplier: Number = 1
    offset: Number = 0


@dataclass(frozen=True, eq=False)
class Link:
    """A named frame with a mass, and the joint that ties it to its parent.

    `parent` is another link's name, or None for the ground. `origin` is the link's pose in its
    parent at the joint's neutral position; a point does for a pose that is not turned. `inertia`
    (6x6) and `shapes` are in the link's own frame. The joint is named after the link unless it
    has a `joint_name`. `damping` acts in `simulate` only; `limits` only bound sliders and
    random poses.
    """

    name: str
    parent: str | None = None
    joint: Joint = field(default_factory=fixed)
    origin: Array = field(default_factory=lambda: np.eye(4))
    inertia: Array = field(default_factory=lambda: np.zeros((6, 6)))
    _: KW_ONLY
    shapes: Sequence[Shape] = ()
    joint_name: str = ""
    limits: tuple[float, float] | None = None
    damping: Number = 0
    mimic: Mimic | None = None

    def __post_init__(self) -> None:
        try:
            if not isinstance(self.joint, Joint):
                raise ValueError(f"expected a joint, as joints.revolute(axis), got {self.joint!r}")
            origin = se3.translation(self.origin) if np.ndim(self.origin) == 1 else self.origin
            I = checked(self.inertia, "the inertia")
            checks.nonnegative(I[5, 5], "the mass")
            settled = {
                "origin": checks.frozen(se3.pose(*se3.split(origin))),
                "inertia": checks.frozen(I),
                "shapes": tuple(self.shapes),
                "joint_name": self.joint_name or self.name,
                "damping": checks.nonnegative(self.damping, "the damping"),
            }
        except ValueError as error:
            raise ModelError(f"link {self.name!r}: {error}") from None
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(Link, **vars(self)), ()  # a copy is checked and frozen like the original
