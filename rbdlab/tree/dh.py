"""Arms from Denavit-Hartenberg parameters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rbdlab import se3, shapes, so3
from rbdlab.errors import ModelError
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import ArrayLike, is_float
from rbdlab.tree import joints
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model


def from_dh(
    d: ArrayLike,
    a: ArrayLike,
    alpha: ArrayLike,
    inertias: Sequence[ArrayLike] | None = None,
    *,
    theta: ArrayLike = None,
    kinds: str | None = None,
    modified: bool = False,
    gravity: ArrayLike = (0, 0, -9.81),
    name: str = "",
) -> Model:
    """A chain of the links "link1", "link2", ... with one entry of each argument for each.

    A link's pose in its parent is Rz(theta) Tz(d) Tx(a) Rx(alpha), or, if `modified` (Craig's
    convention), Tx(a) Rx(alpha) Rz(theta) Tz(d). Its 6x6 inertia is in the frame at the end of
    that product. `kinds`, such as "RRP", says whether q adds to theta (R, the default) or d (P).

    >>> from_dh(d=[0, 0], a=[1, 0.7], alpha=[0, 0]).joint_names
    ['joint1', 'joint2']
    """
    n = len(d)
    table = {"d": d, "a": a, "alpha": alpha, "theta": np.zeros(n) if theta is None else theta}
    rows = np.column_stack([checks.vector(column, n, key) for key, column in table.items()])
    kinds = ("R" * n if kinds is None else kinds).upper()
    inertias = [np.zeros((6, 6))] * n if inertias is None else inertias
    if len(kinds) != n or set(kinds) - set("RP") or len(inertias) != n:
        raise ModelError(
            f"expected {n} inertias and {n} kinds, R or P: got {len(inertias)}, {kinds!r}"
        )
    radius = 0.025 * (np.hypot(rows[:, 0], rows[:, 1]).sum() or 1) if is_float(rows) else 0.03

    links = [Link("link0")]
    for i, (d_i, a_i, alpha_i, theta_i) in enumerate(rows, 1):
        Z = se3.pose(so3.rotation([0, 0, 1], theta_i), [0, 0, d_i])
        X = se3.pose(so3.rotation([1, 0, 0], alpha_i), [a_i, 0, 0])
        H_axis = np.eye(4) if modified else se3.inv(X)  # its z is the joint's axis
        axis, point, turns = H_axis[:3, 2], H_axis[:3, 3], kinds[i - 1] == "R"
        joint = joints.revolute(axis, point) if turns else joints.prismatic(axis)
        drawn = [shapes.cylinder(1.4 * radius, 3 * radius, H_axis)]
        if modified:  # the way to this frame belongs to the parent
            bars = _bars([0, 0, 0], X[:3, 3], (X @ Z)[:3, 3], radius)
            links[-1] = replace(links[-1], shapes=[*links[-1].shapes, *bars])
        else:
            drawn = _bars(point - axis * d_i, point, [0, 0, 0], radius)
            drawn.append(shapes.cylinder(1.4 * radius, 3 * radius, se3.inv(Z @ X)))
        origin, I = X @ Z if modified else Z @ X, inertias[i - 1]
        links.append(
            Link(f"link{i}", f"link{i - 1}", joint, origin, I, shapes=drawn, joint_name=f"joint{i}")
        )
    return Model(links, gravity, name)


def _bars(start: ArrayLike, bend: ArrayLike, end: ArrayLike, radius: float) -> list[shapes.Shape]:
    bars = shapes.bar(start, bend, radius), shapes.bar(bend, end, radius)
    return [bar for bar in bars if bar.size[1] > 0]
