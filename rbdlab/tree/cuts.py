"""Closed loops: a tree, and cut joints that pin points of two of its links together."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rbdlab import se3
from rbdlab.errors import ModelError
from rbdlab.multipliers import Constraint, System
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, array, is_float, is_symbolic, tidy
from rbdlab.so3 import tilde
from rbdlab.tree.crba import crba
from rbdlab.tree.inputs import state
from rbdlab.tree.kinematics import body_poses
from rbdlab.tree.model import GROUND, Model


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
    pins = [np.zeros(3)]
    if kind == "hinge":  # two pins on its axis
        pins.append(checks.direction(axis, "the axis"))
    if kind == "weld":  # three pins that are not in line
        pins.extend(np.eye(3)[:2])
    points = checks.frozen(array(pins) * size(model))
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
    H_s, J_s, Vd_s = _spatial_motion(model, q, qd)

    def pin(link: str, point: Array) -> tuple[Array, Array, Array]:
        """A point's position, its Jacobian, and its acceleration if q̈ were zero."""
        i, H_i_link = model.frame(link)
        xi, J_w = se3.apply(H_s[i], se3.apply(H_i_link, point)), J_s[i][:3]
        J = J_s[i][3:] - tilde(xi) @ J_w
        return xi, J, se3.point_velocity(Vd_s[i], xi) + tilde(J_w @ qd) @ (J @ qd)

    g, rows, bias = [], [], []
    for cut in model.loops:
        for point in cut.points:
            (xi_a, J_a, a_a), (xi_b, J_b, a_b) = pin(cut.link_a, point), pin(cut.link_b, point)
            g.extend(xi_b - xi_a)
            rows.extend(J_b - J_a)
            bias.extend(a_b - a_a)
    A = array(rows).reshape(len(g), model.nv)
    return Constraint(tidy(g), tidy(A @ qd), tidy(A), tidy(bias))


def _spatial_motion(model: Model, q: Array, qd: Array) -> tuple[dict[int, Array], ...]:
    """For each body, in {s}: its pose, its Jacobian, and its twist's rate if q̈ were zero."""
    H_s, one = body_poses(model, q), np.eye(model.nv)
    J_s, V_s, Vd_s = {GROUND: np.zeros((6, model.nv))}, {GROUND: np.zeros(6)}, {GROUND: np.zeros(6)}
    for i, body in enumerate(model.bodies):
        p, S_s = body.parent, se3.Ad(H_s[i]) @ body.joint.S
        V_joint = S_s @ qd[body.v]
        J_s[i] = J_s[p] + S_s @ one[body.v]
        V_s[i] = V_s[p] + V_joint
        Vd_s[i] = Vd_s[p] + se3.ad(V_s[p]) @ V_joint
    return H_s, J_s, Vd_s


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
    tree have links without mass, which only the loop holds. Other trees get zero."""
    mass = sum(body.I[5, 5] for body in model.bodies)
    if is_symbolic(A) or is_symbolic(mass):
        return np.zeros(A.T.shape, dtype=int)
    light = 1e-4 * mass * size(model) ** 2
    felt = (array(body.joint.S.T @ body.I @ body.joint.S) for body in model.bodies)
    if is_float(light) and all(is_float(M) and min(np.linalg.eigvalsh(M)) > light for M in felt):
        return np.zeros(A.T.shape)
    return A.T * mass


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
