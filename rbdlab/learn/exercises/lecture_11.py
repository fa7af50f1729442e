"""Lecture 11: your own robot."""

import numpy as np

from rbdlab import inertia, se3, so3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.dynamics import bias_torque, gravity_torque, inverse_dynamics, mass_matrix

X, Y, Z = np.eye(3)


def _screw(axis: Array, angle: float, distance: float) -> Array:
    return se3.pose(so3.rotation(axis, angle), axis * distance)


dh_pose = Problem(
    "dh_pose",
    "Write `dh_pose(theta, d, a, alpha)`: the pose of a link in its parent, in standard DH.",
    inputs=lambda draw: {name: draw.signed() for name in ("theta", "d", "a", "alpha")},
    answer=lambda theta, d, a, alpha: _screw(Z, theta, d) @ _screw(X, alpha, a),
    what="pose",
    reread=(11, "Four numbers for each link"),
    mistakes=[
        Mistake(
            "modified convention",
            "You make the move along x first and the one along z second. That is the modified "
            "convention. A move along the moving frame's own axes multiplies on which side?",
            lambda theta, d, a, alpha: _screw(X, alpha, a) @ _screw(Z, theta, d),
        ),
        Mistake(
            "a along the parent's x",
            "Your origin is at (a, 0, d), whatever θ is. The step a follows the x axis that θ has "
            "already turned.",
            lambda theta, d, a, alpha: se3.pose(so3.from_rpy(alpha, 0, theta), [a, 0, d]),
        ),
        Mistake(
            "elementwise product",
            "You multiply poses entry by entry. In NumPy, the matrix product is `@`, not `*`.",
            lambda theta, d, a, alpha: _screw(Z, theta, d) * _screw(X, alpha, a),
        ),
        Mistake(
            "a and d exchanged",
            "You have exchanged the two lengths. Which of a and d runs along the joint's axis?",
            lambda theta, d, a, alpha: _screw(Z, theta, a) @ _screw(X, alpha, d),
        ),
    ],
)

urdf_inertial = Problem(
    "urdf_inertial",
    "Write `urdf_inertial(m, xyz, rpy, J)`: the 6×6 inertia in the link's frame.",
    inputs=lambda draw: {
        "m": draw.number(1, 3),
        "xyz": draw.vector(3),
        "rpy": draw.vector(3),
        "J": draw.rotational_inertia(),
    },
    answer=lambda m, xyz, rpy, J: _turned(m, xyz, so3.from_rpy(*rpy), J),
    what="inertia",
    reread=(11, "Where a URDF takes its inertia"),
    mistakes=[
        Mistake(
            "rpy ignored",
            "You use J as it stands. In which axes does the file give it, and in which do you "
            "need it?",
            lambda m, xyz, J: inertia.from_com(m, xyz, J),
        ),
        Mistake(
            "J turned the wrong way",
            "You compute Rᵀ J R. Read the product from the right: it must first take ω from the "
            "link's axes into those in which J is given. Does R do that, or Rᵀ?",
            lambda m, xyz, rpy, J: _turned(m, xyz, so3.from_rpy(*rpy).T, J),
        ),
        Mistake(
            "centre of mass turned",
            "You turn `xyz` by R too. It is the translation of a pose, and so is in the link's "
            "axes already.",
            lambda m, xyz, rpy, J: _turned(m, so3.from_rpy(*rpy) @ xyz, so3.from_rpy(*rpy), J),
        ),
        Mistake(
            "J taken about the link's origin",
            "Your upper left block is R J Rᵀ alone, as if the file gave J about the link's origin. "
            "It is about the centre of mass: what does the parallel-axis theorem add?",
            lambda m, xyz, rpy, J: _turned(
                m, xyz, so3.from_rpy(*rpy), J, m * so3.tilde(xyz) @ so3.tilde(xyz)
            ),
        ),
        Mistake(
            "rpy in the wrong order",
            "Your rotation is Rx Ry Rz. Roll, pitch and yaw are turns about the fixed axes, so "
            "each later one multiplies on the left.",
            lambda m, xyz, rpy, J: _turned(m, xyz, so3.from_rpy(*-rpy).T, J),
        ),
    ],
)


def _turned(m: float, com: Array, R: Array, J: Array, extra: Array | float = 0) -> Array:
    return inertia.from_com(m, com, R @ J @ R.T + extra)


implausible_links = Problem(
    "implausible_links",
    "Which of these cannot be a link of 2 kg that fits inside a ball of radius 0.2 m about its "
    "centre of mass?",
    choices={
        "a": "ixx = 0.02, iyy = 0.02, izz = 0.001",
        "b": "ixx = 0.004, iyy = 0.004, izz = 0.02",
        "c": "ixx = iyy = izz = 0.02, ixy = 0.012",
        "d": "ixx = iyy = izz = 1",
    },
    answer=["b", "c", "d"],
    reread=(11, "What real files get wrong"),
    mistakes=[
        Mistake(
            "only the diagonal tested",
            "One tensor has an entry off the diagonal. The triangle inequality must hold for the "
            "principal moments: what are they?",
            ["b", "d"],
        ),
        Mistake(
            "size not considered",
            "You have found the tensors that no body has. Another belongs to some body, but could "
            "one of this mass and size have it?",
            ["b", "c"],
        ),
        Mistake(
            "only the diagonal tested, and size not considered",
            "That one is impossible. Now test the principal moments of the others, not their "
            "diagonals, and compare their sum with 2 m r².",
            ["b"],
        ),
    ],
)


def _tracking(draw: Draw) -> dict[str, object]:
    model = draw.tree((-1, 0, 1))
    wanted = {f"{name}_ref": x for name, x in draw.state(model, "qd", "qdd").items()}
    return {"model": model, **draw.state(model, "qd"), **wanted, "w": draw.number(2, 4)}


def _pull(q: Array, qd: Array, q_ref: Array, qd_ref: Array, w: float) -> Array:
    return 2 * w * (qd_ref - qd) + w**2 * (q_ref - q)


computed_torque = Problem(
    "computed_torque",
    "Write `computed_torque(model, q, qd, q_ref, qd_ref, qdd_ref, w)`: the torques under which "
    "the error obeys ë + 2 w ė + w² e = 0.",
    inputs=_tracking,
    answer=lambda model, q, qd, q_ref, qd_ref, qdd_ref, w: inverse_dynamics(
        model, q, qd, qdd_ref + _pull(q, qd, q_ref, qd_ref, w)
    ),
    what="torque",
    reread=(11, "PD control and computed torque"),
    terms={
        "the reference's acceleration": lambda model, q, qdd_ref: mass_matrix(model, q) @ qdd_ref,
        "the feedback": lambda model, q, qd, q_ref, qd_ref, w: (
            mass_matrix(model, q) @ _pull(q, qd, q_ref, qd_ref, w)
        ),
        "the bias torque c": lambda model, q, qd: bias_torque(model, q, qd),
        "gravity": lambda model, q: gravity_torque(model, q),
    },
    mistakes=[
        Mistake(
            "feedback outside M",
            "You add the feedback to the torques. 2 w ė + w² e is an acceleration: what turns an "
            "acceleration into a torque?",
            lambda model, q, qd, q_ref, qd_ref, qdd_ref, w: (
                inverse_dynamics(model, q, qd, qdd_ref) + _pull(q, qd, q_ref, qd_ref, w)
            ),
        ),
        Mistake(
            "model taken at the reference",
            "You evaluate M and c at the reference. They must cancel the robot's own M and c, so "
            "at which q and q̇ must they be taken?",
            lambda model, q, qd, q_ref, qd_ref, qdd_ref, w: inverse_dynamics(
                model, q_ref, qd_ref, qdd_ref + _pull(q, qd, q_ref, qd_ref, w)
            ),
        ),
    ],
)

longest_period = Problem(
    "longest_period",
    "Write `longest_period(w, zeta)`: the sampling period at which the loop turns unstable.",
    inputs=lambda draw: {
        "w": draw.number(5, 50),
        "zeta": draw.number(0.1, 0.4) if draw.trial % 2 else draw.number(0.6, 1.6),
    },
    answer=lambda w, zeta: min(1 / zeta, 4 * zeta) / w,
    what="period",
    reread=(11, "The controller is sampled"),
    mistakes=[
        Mistake(
            "determinant forgotten",
            "That is where an eigenvalue passes −1, and it is right for strong damping. With weak "
            "damping a complex pair leaves the unit circle earlier. What does det A < 1 require?",
            lambda w, zeta: 1 / (zeta * w),
        ),
        Mistake(
            "eigenvalue −1 forgotten",
            "That is where det A reaches 1, and it is right for weak damping. With strong damping "
            "a real eigenvalue passes −1 earlier. What does 1 + tr A + det A > 0 require?",
            lambda w, zeta: 4 * zeta / w,
        ),
        Mistake(
            "damping ratio ignored",
            "That is the limit for ζ = 1. Put 2ζ in place of the 2 in the law, and find the trace "
            "and the determinant again.",
            lambda w: 1 / w,
        ),
    ],
)
