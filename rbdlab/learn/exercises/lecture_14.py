"""Lecture 14: operational space."""

import numpy as np
from numpy.linalg import inv, pinv

from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.crba import crba


def _task(draw: Draw) -> dict[str, Array]:
    """A mass matrix of five joints, and the Jacobian of three directions."""
    model = draw.tree()
    M = crba(model, draw.state(model)["q"]).M
    return {"M": M, "J": np.array([draw.vector(len(M)) for _ in range(3)])}


def _Lambda(M: Array, J: Array) -> Array:
    return inv(J @ inv(M) @ J.T)


def _J_bar(M: Array, J: Array) -> Array:
    return inv(M) @ J.T @ _Lambda(M, J)


mass_along = Problem(
    "mass_along",
    "Write `mass_along(M, J, u)`: the mass that a push along the unit vector `u` meets.",
    inputs=lambda draw: {**_task(draw), "u": draw.direction()},
    answer=lambda M, J, u: 1 / (u @ inv(_Lambda(M, J)) @ u),
    what="mass",
    reread=(14, "Apparent mass"),
    mistakes=[
        Mistake(
            "tip held on a rail",
            "You return uᵀ Λ u, the mass of a tip that a rail keeps on the line of u. A free tip "
            "also gives way sideways. Which lies along u, the force or the acceleration?",
            lambda M, J, u: u @ _Lambda(M, J) @ u,
        ),
        Mistake(
            "acceleration for mass",
            "You return the acceleration along u that one newton causes. Is that large for a heavy "
            "tip, or for a light one?",
            lambda M, J, u: u @ inv(_Lambda(M, J)) @ u,
        ),
        Mistake(
            "sideways acceleration counted",
            "You divide by the length of the whole acceleration. Only its part along u counts.",
            lambda M, J, u: 1 / np.linalg.norm(inv(_Lambda(M, J)) @ u),
        ),
        Mistake(
            "M moved like a Jacobian",
            "You use J M Jᵀ. Follow the push: Jᵀ makes it a torque. Which matrix turns a torque "
            "into an acceleration?",
            lambda M, J, u: u @ J @ M @ J.T @ u,
        ),
        Mistake(
            "J M Jᵀ taken for Λ",
            "You take J M Jᵀ for Λ. But J carries accelerations to the tip, not inertias: which "
            "matrix turns a torque into an acceleration?",
            lambda M, J, u: 1 / (u @ inv(J @ M @ J.T) @ u),
        ),
        Mistake(
            "pseudo-inverse used",
            "You move M to the tip with the pseudo-inverse of J. That forces one choice of joint "
            "motion on the arm, which a free arm does not make. Follow the push instead.",
            lambda M, J, u: 1 / (u @ inv(pinv(J).T @ M @ pinv(J)) @ u),
        ),
    ],
)

quiet_torque = Problem(
    "quiet_torque",
    "Write `quiet_torque(M, J, tau)`: `tau`, less the Jᵀ W that cancels its effect on the task.",
    inputs=lambda draw: {**_task(draw), "tau": draw.vector(5)},
    answer=lambda M, J, tau: tau - J.T @ _J_bar(M, J).T @ tau,
    what="torque",
    reread=(14, "Redundancy"),
    mistakes=[
        Mistake(
            "pseudo-inverse used",
            "You project with the pseudo-inverse, which knows nothing of mass. Your torque has "
            "J τ = 0, but what must vanish is the task's acceleration, J M⁻¹ τ.",
            lambda J, tau: tau - pinv(J) @ J @ tau,
        ),
        Mistake(
            "projected like a velocity",
            "You apply I − J̄ J, which is for joint rates. A torque is a covector: what does that "
            "do to the matrix?",
            lambda M, J, tau: tau - _J_bar(M, J) @ J @ tau,
        ),
        Mistake(
            "the other part",
            "You return Jᵀ J̄ᵀ τ, the very part that the task feels. What remains of τ without it?",
            lambda M, J, tau: J.T @ _J_bar(M, J).T @ tau,
        ),
    ],
)

pressing_torque = Problem(
    "pressing_torque",
    "Write `pressing_torque(J, Lambda, mu, rho, a, f)`: the torques that give the tip the "
    "acceleration `a` while it presses on a surface with the force `f`.",
    inputs=lambda draw: {
        "J": _task(draw)["J"],
        "Lambda": draw.rotational_inertia(),
        **{name: draw.vector(3) for name in ("mu", "rho", "a", "f")},
    },
    answer=lambda J, Lambda, mu, rho, a, f: J.T @ (Lambda @ a + mu + rho + f),
    what="torque",
    reread=(14, "Following a target"),
    terms={
        "the velocity term μ": lambda J, mu: J.T @ mu,
        "the gravity term ρ": lambda J, rho: J.T @ rho,
    },
    mistakes=[
        Mistake(
            "force by the robot taken for the force on it",
            "Your tip pulls at the surface. `f` is exerted BY the robot, and the external wrench "
            "in the equation acts ON it. How are the two related?",
            lambda J, Lambda, mu, rho, a, f: J.T @ (Lambda @ a + mu + rho - f),
        ),
        Mistake(
            "force mapped like a velocity",
            "You take the force to the joints with an inverse of J, as one would a velocity. Which "
            "matrix keeps the power the same on both sides?",
            lambda J, Lambda, mu, rho, a, f: pinv(J) @ (Lambda @ a + mu + rho + f),
        ),
        Mistake(
            "acceleration for force",
            "You add the acceleration to forces as it stands. What turns it into a force?",
            lambda J, mu, rho, a, f: J.T @ (a + mu + rho + f),
        ),
    ],
)
