"""Ready models to learn on. Masses and lengths may be floats or SymPy symbols.

The floating ones are written in `floating_robots`. Every chain ends in a massless link named "tip".
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rbdlab import inertia, se3, shapes, so3
from rbdlab.floating_robots import cat, cat_wriggle, satellite  # noqa: F401
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import ArrayLike, Number, array, is_float
from rbdlab.tree import joints
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model

X, Y, Z = np.eye(3)
HUB = (0.33, 0.36, 0.42, 1.0)


def limb(
    name: str,
    parent: str | None,
    joint: joints.Joint,
    origin: ArrayLike,
    mass: Number,
    end: ArrayLike,
    radius: float = 0.03,
    **more: Any,
) -> Link:
    """A link that is a solid bar from its origin to `end`, drawn with its joint."""
    end = checks.vector(end, 3, "end")
    I = inertia.rod(mass, [0, 0, 0], end)
    if radius:  # a disc's inertia, m r²/4 (1 + n nᵀ), gives the rod its thickness
        disc = (np.eye(3) + np.outer(end, end) / (end @ end)) * mass * radius**2 / 4
        I = I + inertia.from_com(0, [0, 0, 0], disc)
    drawn = [shapes.bar([0, 0, 0], end, radius or 0.02), _hub(joint, 1.45 * (radius or 0.025))]
    return Link(name, parent, joint, origin, I, shapes=drawn, **more)


def _hub(joint: joints.Joint, radius: float) -> shapes.Shape:
    if joint.nv == 1 and is_float(joint.S) and joint.S[:3].any():
        return shapes.bar(-joint.S[:3, 0] * radius, joint.S[:3, 0] * radius, radius, HUB)
    return shapes.sphere(radius, color=HUB)


def _bobs(
    name: str, joint: joints.Joint, bobs: Sequence[tuple[Number, Number]], g: Number
) -> Model:
    links: list[Link] = []
    parent, origin = None, array([0, 0, 0])
    for i, (mass, length) in enumerate(bobs, 1):
        end = array([0, 0, -checks.positive(length, "length")])
        size = 0.08 * float(mass) ** (1 / 3) if is_float(mass) and mass > 0 else 0.08
        drawn = [_hub(joint, 0.03), shapes.bar([0, 0, 0], end, 0.012), shapes.sphere(size, end)]
        I = inertia.point(mass, end)
        links.append(
            Link(f"link{i}", parent, joint, origin, I, shapes=drawn, joint_name=f"joint{i}")
        )
        parent, origin = f"link{i}", end
    return Model([*links, Link("tip", parent, origin=origin)], [0, 0, -g], name)


def pendulum(mass: Number = 1, length: Number = 1, g: Number = 9.81) -> Model:
    """A point mass on a massless rod. It hangs straight down at q = 0, and turns about y."""
    return _bobs("pendulum", joints.revolute(Y), [(mass, length)], g)


def double_pendulum(
    m1: Number = 1, m2: Number = 1, l1: Number = 1, l2: Number = 1, g: Number = 9.81
) -> Model:
    """One pendulum hanging from another. The second angle is relative to the first rod."""
    return _bobs("double pendulum", joints.revolute(Y), [(m1, l1), (m2, l2)], g)


def spherical_pendulum(
    mass: Number = 1, length: Number = 1, radius: float = 0.08, g: Number = 9.81
) -> Model:
    """A solid ball on a massless rod, hanging from a ball joint."""
    model = _bobs("spherical pendulum", joints.spherical(), [(mass, length)], g)
    ball = inertia.transform(se3.translation([0, 0, -length]), inertia.sphere(mass, radius))
    return model.with_link("link1", inertia=ball)


def planar_arm(
    lengths: Sequence[Number] = (1, 0.7), masses: ArrayLike = None, g: Number = 9.81
) -> Model:
    """Thin rods in the upright x-z plane, of 1 kg unless given. At q = 0 they point along x,
    and a positive angle lifts them (the axes are -y)."""
    masses = checks.vector([1] * len(lengths) if masses is None else masses, len(lengths), "masses")
    links: list[Link] = []
    parent, origin = None, array([0, 0, 0])
    for i, (mass, length) in enumerate(zip(masses, lengths, strict=True), 1):
        end, hinge = X * checks.positive(length, "length"), joints.revolute(-Y)
        links.append(limb(f"link{i}", parent, hinge, origin, mass, end, 0, joint_name=f"joint{i}"))
        parent, origin = f"link{i}", end
    return Model([*links, Link("tip", parent, origin=origin)], [0, 0, -g], "planar arm")


def spatial_arm() -> Model:
    """Three joints that leave every plane: a waist, a shoulder and an elbow."""
    yaw, pitch = joints.revolute(Z), joints.revolute(-Y)
    links = [
        _pedestal(),
        limb("column", "base", yaw, 0.05 * Z, 3, 0.35 * Z, 0.05, joint_name="waist"),
        limb("upper_arm", "column", pitch, [0, 0.1, 0.35], 2, 0.5 * X, joint_name="shoulder"),
        limb("forearm", "upper_arm", pitch, [0.5, -0.08, 0], 1, 0.4 * X, joint_name="elbow"),
        Link("tip", "forearm", origin=0.4 * X),
    ]
    return Model(links, name="spatial arm")


def arm(payload: Number = 0) -> Model:
    """A six-joint arm with a spherical wrist, and a point mass at its tip.

    At q = 0 it is stretched out along x, which is a singular pose.
    """
    hinge = joints.revolute
    fingers = [shapes.box([0.05, 0.008, 0.025], [0, y, 0], HUB) for y in (-0.025, 0.025)]
    wrist = [
        limb("cuff", "forearm", hinge(X), 0.3 * X, 0.6, 0.1 * X, 0.026, joint_name="forearm_roll"),
        limb("palm", "cuff", hinge(-Y), 0.1 * X, 0.4, 0.08 * X, 0.022, joint_name="wrist_pitch"),
        limb("hand", "palm", hinge(X), 0.08 * X, 0.3, 0.05 * X, 0.03, joint_name="wrist_roll"),
        Link("tip", "hand", origin=0.075 * X, inertia=inertia.point(payload), shapes=fingers),
    ]
    forearm = limb(
        "forearm", "upper_arm", hinge(-Y), [0.5, -0.08, 0], 1, 0.3 * X, joint_name="elbow"
    )
    return Model([*list(spatial_arm().links.values())[:3], forearm, *wrist], name="six-joint arm")


def redundant_arm() -> Model:
    """The six-joint arm with a seventh, "upper_roll", which turns about the upper arm."""
    links, roll, half = dict(arm().links), joints.revolute(X), 0.25 * X
    upper, forearm = links["upper_arm"], links["forearm"]
    links["upper_arm"] = limb(
        "upper_arm", "column", upper.joint, upper.origin, 1, half, joint_name="shoulder"
    )
    links["sleeve"] = limb("sleeve", "upper_arm", roll, half, 1, half, joint_name="upper_roll")
    links["forearm"] = replace(forearm, parent="sleeve", origin=forearm.origin[:3, 3] - half)
    return Model(links.values(), name="seven-joint arm")


def branched_tree() -> Model:
    """A trunk that turns, with two arms of two joints that end in "left_tip" and "right_tip"."""
    hinge = joints.revolute
    links = [_pedestal(), limb("trunk", "base", hinge(Z), 0.05 * Z, 4, 0.7 * Z, 0.06)]
    for side, y in ("left", 1), ("right", -1):
        upper, lower = f"{side}_upper", f"{side}_lower"
        links += [
            limb(upper, "trunk", hinge(y * X), [0, 0.1 * y, 0.65], 1.5, 0.4 * y * Y, 0.035),
            limb(lower, upper, hinge(-y * Z), 0.4 * y * Y, 1, 0.35 * y * Y, 0.028),
            Link(f"{side}_tip", lower, origin=0.35 * y * Y),
        ]
    return Model(links, name="branched tree")


def chain(n: int, branches: int = 1) -> Model:
    """`n` hinged bars whose axes point all ways, in one chain or in `branches` equal ones."""
    if not 1 <= branches <= n:
        raise ValueError(f"expected 1 <= branches <= n, got n = {n} and branches = {branches}")
    links = []
    for i in range(n):
        R = so3.from_rpy(0.9 + 0.7 * i, 0.5, 0.3 + 2 * np.pi * (i % branches) / branches)
        parent = f"link{i + 1 - branches}" if i >= branches else None
        origin = se3.pose(R, 0.2 * X * (parent is not None))
        links.append(limb(f"link{i + 1}", parent, joints.revolute(Z), origin, 1, 0.2 * X, 0.02))
    return Model([*links, Link("tip", f"link{n}", origin=0.2 * X)], name=f"chain of {n}")


def _pedestal() -> Link:
    return Link("base", shapes=[shapes.cylinder(0.14, 0.05, 0.025 * Z, HUB)])
