"""Closed loops: a tree, and cut joints that pin points of two of its links together."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rbdlab import se3
from rbdlab.errors import ModelError
from rbdlab.multipliers import Constraint, System
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, array, is_float, is_symbolic
from rbdlab.so3 import tilde
from rbdlab.tree.crba import crba
from rbdlab.tree.inputs import state
from rbdlab.tree.kinematics import forward_kinematics, jacobian, jacobian_rate
from rbdlab.tree.model import Model


@dataclass(frozen=True, eq=False)
class Cut:
    """A joint that the tree leaves out. Each of the `points`, in either link's frame, is a pin."""

    link_a: str
    link_b: str
    kind: str
    points: Array


def close_loop(
    model: Model,
    link_a: str,
    link_b: str,
    kind: Literal["pin", "hinge", "weld"] = "pin",
    axis: ArrayLike = None,
) -> Model:
    """A new model in which the origins of two links are held together.

    A "pin" is a ball joint, and will do for any planar linkage. A "hinge" also lines up `axis`,
    which is given in both links' frames, and a "weld" makes the two frames one. To pin another
    point, or a point of the ground, add a fixed link there.

    >>> from rbdlab import Link, models
    >>> arm = models.planar_arm([1, 2, 2])
    >>> arm = arm.changed(links=[*arm.links.values(), Link("anchor", origin=[2, 0, 0])])
    >>> close_loop(arm, "anchor", "tip").loops[0].kind
    'pin'
    """
    if model.frame(link_a)[0] == model.frame(link_b)[0]:
        raise ModelError(f"{link_a!r} and {link_b!r} make no loop: no joint lies between them")
    if kind not in ("pin", "hinge", "weld"):
        raise ValueError(f"kind must be 'pin', 'hinge' or 'weld', got {kind!r}")
    if (kind == "hinge") != (axis is not None):
        raise ValueError("a hinge needs an axis, as in axis=[0, 1, 0], and no other kind takes one")
    further = list(np.eye(3)[:2]) if kind == "weld" else []  # three pins make a weld,
    further += [checks.direction(axis, "the axis")] if kind == "hinge" else []  # and two a hinge
    points = checks.frozen(array([np.zeros(3), *further]) * size(model))
    return model.changed(loops=(*model.loops, Cut(link_a, link_b, kind, points)))


def tree_state(model: Model, q: ArrayLike, **rates: ArrayLike) -> list[Array]:
    """`q` and the named vectors as arrays, whether or not they close the loops."""
    return state(getattr(model, "tree", model), q, **rates)


def size(model: Model) -> float:
    """A typical length: the longest offset of a link that hangs on a moving one, or else 1 m."""
    offsets = [
        link.origin[:3, 3]
        for link in model.links.values()
        if link.parent is not None and model.frame(link.parent)[0] >= 0
    ]
    return max((float(np.linalg.norm(array(x))) for x in offsets if is_float(x)), default=0) or 1


def loop_constraint(model: Model, q: ArrayLike, qd: ArrayLike) -> Constraint:
    """Three rows for each pin: g is the gap from its point on link a to that on b, in {s}."""
    q, qd = tree_state(model, q, qd=qd)
    H_s, g, A, bias = forward_kinematics(model, q), [], [], []
    for cut in model.loops:
        on_a = _pins(model, q, qd, cut.link_a, H_s[cut.link_a], cut.points)
        on_b = _pins(model, q, qd, cut.link_b, H_s[cut.link_b], cut.points)
        for (xi_a, J_a, a_a), (xi_b, J_b, a_b) in zip(on_a, on_b, strict=True):
            g += [*(xi_b - xi_a)]
            A += [*(J_b - J_a)]
            bias += [*(a_b - a_a)]
    J = array(A).reshape(len(g), model.nv)
    return Constraint(array(g), J @ qd, J, array(bias))


def _pins(
    model: Model, q: Array, qd: Array, link: str, H: Array, points: Array
) -> list[tuple[Array, Array, Array]]:
    """For each point of a link, in {s}: position, Jacobian, and acceleration if q̈ were zero."""
    J, Vd = jacobian(model, q, link), jacobian_rate(model, q, qd, link) @ qd
    R, w, pins = H[:3, :3], J[:3] @ qd, []
    for p in points:
        J_p = J[3:] - tilde(p) @ J[:3]
        a = se3.point_velocity(Vd, p) + tilde(w) @ (J_p @ qd)
        pins.append((se3.apply(H, p), R @ J_p, R @ a))
    return pins


def loop_gap(model: Model, q: ArrayLike) -> Array:
    """For each loop, how far it is from closed, in metres."""
    g = loop_constraint(model, q, np.zeros(model.nv)).g
    return array([(part.ravel() @ part.ravel()) ** 0.5 for part in per_cut(model, g)])


def per_cut(model: Model, x: Array) -> list[Array]:
    """A vector with an entry for each constraint, as a row for each pin of each cut."""
    ends = np.cumsum([len(cut.points) for cut in model.loops], dtype=int)
    return np.split(x.reshape(-1, 3), ends)[:-1]


def stiffening(model: Model, A: Array) -> Array:
    """A mass, times Aᵀ, for the gaps. They never open, so it changes no motion, but it lets the
    tree have links without mass, which only the loop holds."""
    mass = sum(body.I[5, 5] for body in model.bodies)
    return A.T * (0 if is_symbolic(A) or is_symbolic(mass) else mass)


def as_system(model: Model) -> System:
    """The model as `rbdlab.multipliers` sees it."""

    def mass(q: Array) -> Array:
        A = loop_constraint(model, q, np.zeros(model.nv)).A
        return crba(model.tree, q).M + stiffening(model, A) @ A

    return System(
        mass,
        lambda q, qd, t: loop_constraint(model, q, qd),
        lambda q, step: model.normalized(q + model.q_rate(q, step)),
        model.nv,
        size(model),
    )
