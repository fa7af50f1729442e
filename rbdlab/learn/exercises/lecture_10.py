"""Lecture 10: the terms of the equation of motion, CRBA and ABA."""

from typing import Any

import numpy as np

from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, inv
from rbdlab.tree.aba import aba
from rbdlab.tree.crba import crba
from rbdlab.tree.dynamics import coriolis_matrix, gravity_torque, mass_matrix
from rbdlab.tree.kinematics import jacobian
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import rnea

EQUATION = (10, "The equation of motion")


def _posed(draw: Draw) -> dict[str, Any]:
    model = draw.tree()
    return {"model": model, **draw.state(model)}


def _moving_too(model: Model, q: Array) -> Array:
    """Columns from RNEA when each joint is given a unit rate along with its acceleration."""
    free = model.changed(gravity=[0, 0, 0])
    return np.column_stack([rnea(free, q, unit, unit).tau for unit in np.eye(model.nv)])


mass_from_rnea = Problem(
    "mass_from_rnea",
    "Write `mass_from_rnea(model, q)`: the mass matrix, from calls of `rb.inverse_dynamics`.",
    inputs=_posed,
    answer=mass_matrix,
    what="mass matrix",
    instead_of=[crba],
    reread=(10, "Every term from RNEA"),
    mistakes=[
        *(
            Mistake(
                "gravity in the mass matrix",
                "The torques that hold the robot up are mixed into your matrix. What does RNEA "
                "return when nothing accelerates, and how do you get rid of that in every column?",
                answer,
            )
            for answer in (
                lambda model, q: mass_matrix(model, q) + gravity_torque(model, q)[:, None],
                lambda model, q: mass_matrix(model, q) + gravity_torque(model, q),
            )
        ),
        *(
            Mistake(
                "joint moving as well as accelerating",
                "You give the joint a rate as well as an acceleration, which adds centrifugal "
                "terms.",
                answer,
            )
            for answer in (_moving_too, lambda model, q: _moving_too(model, q).T)
        ),
    ],
)


def _terms(draw: Draw) -> dict[str, Any]:
    model = draw.tree()
    q, qd, tau = draw.state(model, "qd", "tau").values()
    return {
        "M": mass_matrix(model, q),
        "C": coriolis_matrix(model, q, qd),
        "tau_g": gravity_torque(model, q),
        "J": jacobian(model, q, "link4"),
        "qd": qd,
        "tau": 10 * tau,
        "W": 10 * draw.vector(6),
    }


def _left_over(C: Array, tau_g: Array, J: Array, qd: Array, tau: Array, W: Array) -> Array:
    return tau - C @ qd - tau_g + J.T @ W


joint_accelerations = Problem(
    "joint_accelerations",
    "Write `joint_accelerations(M, C, tau_g, J, qd, tau, W)`, where `W` acts on the robot.",
    inputs=_terms,
    answer=lambda M, C, tau_g, J, qd, tau, W: np.linalg.solve(
        M, _left_over(C, tau_g, J, qd, tau, W)
    ),
    what="acceleration",
    reread=EQUATION,
    terms={
        "the velocity term": lambda M, C, qd: -np.linalg.solve(M, C @ qd),
        "the gravity torque": lambda M, tau_g: -np.linalg.solve(M, tau_g),
    },
    mistakes=[
        Mistake(
            "force on the robot taken for the force by it",
            "Your robot moves against the push. `W` acts on the robot, so it helps the motors: on "
            "which side of the equation does it stand beside them, and with which sign?",
            lambda M, C, tau_g, J, qd, tau, W: np.linalg.solve(
                M, _left_over(C, tau_g, J, qd, tau, -W)
            ),
        ),
        Mistake(
            "external wrench missing",
            "Your robot does not feel the push. Which matrix turns a wrench into joint torques?",
            lambda M, C, tau_g, qd, tau: np.linalg.solve(M, tau - C @ qd - tau_g),
        ),
        Mistake(
            "joints taken one by one",
            "You divide each torque by that joint's own entry of M. The entries off the diagonal "
            "couple the joints, so there is a system of equations to solve.",
            lambda M, C, tau_g, J, qd, tau, W: _left_over(C, tau_g, J, qd, tau, W) / M.diagonal(),
        ),
    ],
)


def _welding(move: Any, root_first: bool = False, ground: int | None = GROUND) -> Any:
    """The composite inertias, when `move(Ad_i_p, I)` takes an inertia to the parent."""

    def answer(model: Model, q: Array) -> Array:
        I_C = [body.I for body in model.bodies]
        for i, body in enumerate(model.bodies) if root_first else model.leaves_first():
            if (p := body.parent) != ground:
                I_C[p] = I_C[p] + move(Ad(inv(body.pose_in_parent(q[body.q]))), I_C[i])
        return np.array(I_C)

    return answer


composite_inertias = Problem(
    "composite_inertias",
    "Write `composite_inertias(model, q)`: a list with each body's composite inertia.",
    inputs=_posed,
    answer=lambda model, q: np.array([crba(model, q).I_C[i] for i in range(len(model.bodies))]),
    what="list of inertias",
    instead_of=[crba],
    reread=(10, "The composite-rigid-body algorithm"),
    mistakes=[
        Mistake(
            "inertias not transformed",
            "You add inertias that are expressed in different frames.",
            _welding(lambda X, I: I),
        ),
        Mistake(
            "inertia moved the wrong way",
            "Your adjoint takes a twist from the child to the parent. The one to the right of the "
            "inertia is handed the parent's twist, and must make the child's of it.",
            _welding(lambda X, I: np.linalg.inv(X).T @ I @ np.linalg.inv(X)),
        ),
        *(
            Mistake(
                "transpose on the wrong side",
                "Read your product from the right: a twist goes out to the child, becomes a "
                "momentum, and comes back as a covector. Which factor needs the transpose?",
                _welding(move),
            )
            for move in (
                lambda X, I: X @ I @ X.T,
                lambda X, I: np.linalg.inv(X) @ I @ np.linalg.inv(X).T,
            )
        ),
        Mistake(
            "inertia moved on one side only",
            "An inertia takes a twist and gives a momentum. Both have to change frames.",
            _welding(lambda X, I: X.T @ I),
        ),
        Mistake(
            "grandchildren left out",
            "Each body gets its children's own inertias, but not what they carry. A child must "
            "be complete before it is added to its parent.",
            _welding(lambda X, I: X.T @ I @ X, root_first=True),
        ),
        Mistake(
            "ground taken for the last body",
            "Your last body has the whole robot added to it. The root's parent is -1, and what "
            "does that index mean in a list?",
            _welding(lambda X, I: X.T @ I @ X, ground=None),
        ),
    ],
)


def _giving_way(I_A: Array, S: Array) -> Array:
    return I_A @ S @ np.linalg.solve(S.T @ I_A @ S, S.T @ I_A)


felt_inertia = Problem(
    "felt_inertia",
    "Write `felt_inertia(I_A, S)`: the inertia that is felt through a joint that gives way.",
    inputs=lambda draw: {
        "I_A": draw.inertia(),
        "S": np.column_stack([draw.vector(6) for _ in range(1 + draw.trial % 2)]),
    },
    answer=lambda I_A, S: I_A - _giving_way(I_A, S),
    what="inertia",
    instead_of=[aba],
    reread=(10, "The articulated-body algorithm"),
    mistakes=[
        Mistake(
            "joint locked",
            "That is what is felt through a locked joint. Along its own axis, a free joint passes "
            "on no inertia at all.",
            lambda I_A: I_A,
        ),
        Mistake(
            "sign of what gives way",
            "Your joint makes the body feel heavier. A joint that gives way can only take "
            "inertia away.",
            lambda I_A, S: I_A + _giving_way(I_A, S),
        ),
        Mistake(
            "D left out",
            "What you subtract is an inertia squared. How far the joint gives way depends on the "
            "inertia about its axis.",
            lambda I_A, S: I_A - I_A @ S @ S.T @ I_A,
        ),
        Mistake(
            "D not inverted",
            "You multiply by D. The more inertia there is about the joint's axis, the less the "
            "joint gives way.",
            lambda I_A, S: I_A - I_A @ S @ (S.T @ I_A @ S) @ S.T @ I_A,
        ),
        Mistake(
            "D inverted entry by entry",
            "`1 / D` inverts each entry of D. That is its inverse only for a single column of S.",
            lambda I_A, S: I_A - I_A @ S @ (1 / (S.T @ I_A @ S)) @ S.T @ I_A,
        ),
        Mistake(
            "only what gives way",
            "That is the part which the parent does not feel.",
            _giving_way,
        ),
    ],
)
