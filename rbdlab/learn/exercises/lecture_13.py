"""Lecture 13: floating base and hybrid dynamics."""

import numpy as np

from rbdlab import so3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.crba import crba


def _free_state(draw: Draw) -> dict[str, Array]:
    q = np.concatenate((draw.vector(3), so3.to_quaternion(draw.rotation()), draw.vector(2)))
    return {"q": q, "qd": draw.vector(8)}


def _R(q: Array) -> Array:
    return so3.from_quaternion(q[3:7])


root_velocity = Problem(
    "root_velocity",
    "Write `root_velocity(q, qd)`: the velocity of the root's origin, in the axes of {s}.",
    inputs=_free_state,
    answer=lambda q, qd: _R(q) @ qd[3:6],
    what="velocity",
    reread=(13, "The six-degree joint"),
    mistakes=[
        Mistake(
            "velocity left in the body frame",
            "You return the v that `qd` holds. A floating base's velocity is a body twist, so "
            "these numbers are along the root's own axes. What takes them to those of {s}?",
            lambda qd: qd[3:6],
        ),
        Mistake(
            "qd taken for the derivative of q",
            "You return `qd[:3]`, as if `qd` were the derivative of `q`. It starts with the body "
            "twist (ω, v), so those three numbers are an angular velocity.",
            lambda qd: qd[:3],
        ),
        Mistake(
            "linear part first",
            "You turn `qd[:3]`, which is ω. The position comes first in `q`, but which half comes "
            "first in a twist?",
            lambda q, qd: _R(q) @ qd[:3],
        ),
        *(
            Mistake(
                "quaternion order",
                "You have moved the quaternion's scalar part to the other end. Both `q` and "
                "`so3.from_quaternion` have the order xyzw, with the scalar part last.",
                lambda q, qd, k=k: so3.from_quaternion(np.roll(q[3:7], k)) @ qd[3:6],
            )
            for k in (1, -1)
        ),
        Mistake(
            "turned the wrong way",
            "You multiply by Rᵀ, which takes a vector from {s} to the root's axes. In which of the "
            "two is v given?",
            lambda q, qd: _R(q).T @ qd[3:6],
        ),
        Mistake(
            "spatial twist's v",
            "You return the v of the spatial twist. That belongs to the body's point at the origin "
            "of {s}. The root's own origin is wanted, so only the axes must change.",
            lambda q, qd: _R(q) @ qd[3:6] + np.cross(q[:3], _R(q) @ qd[:3]),
        ),
    ],
)


def _mass_matrix(draw: Draw) -> Array:
    """A general one, of nine degrees of freedom."""
    model = draw.tree(parents=(-1, 0, 1, 2, 3, 4, 5, 5, 7))
    return crba(model, draw.state(model)["q"]).M


root_recoil = Problem(
    "root_recoil",
    "Write `root_recoil(M, qd_joints)`: the root's body twist when the total momentum is zero.",
    inputs=lambda draw: {"M": _mass_matrix(draw), "qd_joints": draw.vector(3)},
    answer=lambda M, qd_joints: -np.linalg.solve(M[:6, :6], M[:6, 6:] @ qd_joints),
    what="twist",
    reread=(13, "Momentum"),
    mistakes=[
        Mistake(
            "root moves with the joints",
            "Your root has the same momentum as the joints' motion, so together they have twice "
            "that. What must the two add up to?",
            lambda M, qd_joints: np.linalg.solve(M[:6, :6], M[:6, 6:] @ qd_joints),
        ),
        Mistake(
            "momentum for twist",
            "You return the momentum that the root's motion must supply. Which inertia turns it "
            "into a twist?",
            lambda M, qd_joints: -M[:6, 6:] @ qd_joints,
        ),
        Mistake(
            "block of the inverse",
            "You take a block of M⁻¹. The inverse of the block M_bb is another matrix: cut first, "
            "then solve.",
            lambda M, qd_joints: -np.linalg.inv(M)[:6, :6] @ M[:6, 6:] @ qd_joints,
        ),
    ],
)

why_the_cat_turns = Problem(
    "why_the_cat_turns",
    "A cat is let go at rest. Which statements are true, with no air?",
    choices={
        "a": "The same wriggle at twice the speed turns it twice as far.",
        "b": "The same wriggle played backwards turns it back.",
        "c": "When it stops wriggling, it stops turning.",
        "d": "A suitable wriggle moves its centre of mass sideways.",
    },
    answer=["b", "c"],
    reread=(13, "The falling cat"),
    mistakes=[
        Mistake(
            "speed matters",
            "At twice the speed the root turns twice as fast, but for how long?",
            ["a", "b", "c"],
        ),
        Mistake(
            "the turn coasts on",
            "Put q̇_j = 0 into the formula for the root's twist. With no momentum, what is left?",
            ["b"],
        ),
        Mistake(
            "a turn cannot be undone",
            "Played backwards, the wriggle passes through the same shapes with the opposite dq_j. "
            "What does that do to each of the root's steps?",
            ["c"],
        ),
        Mistake(
            "swimming in a vacuum",
            "Linear momentum is m times the velocity of the centre of mass, and so fixes its path. "
            "Only angular momentum is not the derivative of any position.",
            ["b", "c", "d"],
        ),
    ],
)


def _with(M: Array, c: Array, qdd_p: Array, qdd_f: Array) -> tuple[Array, Array]:
    return qdd_f, M[:2] @ np.concatenate((qdd_p, qdd_f)) + c[:2]


def _free(M: Array, c: Array, qdd_p: Array, tau_f: Array) -> Array:
    return np.linalg.solve(M[2:, 2:], tau_f - c[2:] - M[2:, :2] @ qdd_p)


hybrid_by_blocks = Problem(
    "hybrid_by_blocks",
    "Write `hybrid_by_blocks(M, c, qdd_p, tau_f)`: (qdd_f, tau_p), with two joints prescribed.",
    inputs=lambda draw: {
        "M": _mass_matrix(draw)[:5, :5],
        "c": draw.vector(5),
        "qdd_p": draw.vector(2),
        "tau_f": draw.vector(3),
    },
    answer=lambda M, c, qdd_p, tau_f: _with(M, c, qdd_p, _free(M, c, qdd_p, tau_f)),
    reread=(13, "Hybrid dynamics"),
    mistakes=[
        Mistake(
            "free joints feel no shaking",
            "Your free joints accelerate as if the prescribed ones did not. Which block of M "
            "carries q̈_p into the free joints' rows?",
            lambda M, c, qdd_p, tau_f: _with(M, c, qdd_p, _free(M, c, 0 * qdd_p, tau_f)),
        ),
        Mistake(
            "bias left out of the free rows",
            "Your free joints feel neither gravity nor the velocity terms. Which entries of c "
            "belong to their rows?",
            lambda M, c, qdd_p, tau_f: _with(M, c, qdd_p, _free(M, 0 * c, qdd_p, tau_f)),
        ),
        Mistake(
            "bias left out of the prescribed rows",
            "Your q̈_f is right, but your torques only accelerate the robot. What must the motors "
            "give even when nothing accelerates?",
            lambda M, c, qdd_p, tau_f: _with(M, 0 * c, qdd_p, _free(M, c, qdd_p, tau_f)),
        ),
        Mistake(
            "motors feel no reaction",
            "Your q̈_f is right, but your torques are those for free joints that do not accelerate. "
            "The prescribed joints' rows have a term in q̈_f too.",
            lambda M, c, qdd_p, tau_f: (_free(M, c, qdd_p, tau_f), M[:2, :2] @ qdd_p + c[:2]),
        ),
    ],
)
