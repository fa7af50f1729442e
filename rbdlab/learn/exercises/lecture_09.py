"""Lecture 09: RNEA, pass by pass."""

from typing import Any

import numpy as np

from rbdlab import inertia
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.slips import ORDER, swap
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.kinematics import forward_kinematics
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import rnea

FORWARD, LOCAL = (9, "The forward pass"), (9, "The local pass")
BACKWARD, EXTERNAL = (9, "The backward pass"), (9, "External wrenches")
TRICK = (9, "The gravity trick")


def _linear(x: Array) -> Array:
    return np.array([0, 0, 0, *x])


def _moving(draw: Draw) -> dict[str, Any]:
    model = draw.tree()
    return {"model": model, **draw.state(model, "qd", "qdd")}


def _motion(model: Model, q: Array, qd: Array, qdd: Array) -> tuple[Array, Array]:
    found, bodies = rnea(model.changed(gravity=[0, 0, 0]), q, qd, qdd), range(len(model.bodies))
    return np.array([found.V[i] for i in bodies]), np.array([found.A[i] for i in bodies])


def _forward(move: Any = lambda H: Ad(inv(H)), product: int = 1, **slip: Any) -> Any:
    """A forward pass with one thing changed."""

    def answer(model: Model, q: Array, qd: Array, qdd: Array) -> tuple[Array, Array]:
        V, A = np.zeros((2, len(model.bodies) + 1, 6))
        A[GROUND] = _linear(model.gravity) * slip.get("ground", 0)
        for i, body in enumerate(model.bodies):
            p, S = i - 1 if slip.get("chain") else body.parent, body.joint.S
            X = move(body.pose_in_parent(q[body.q]))
            V[i] = X @ V[p] + S @ qd[body.v]
            A[i] = X @ A[p] + S @ qdd[body.v] + product * ad(V[i]) @ S @ qd[body.v]
        return V[:-1], A[:-1]

    return answer


forward_pass = Problem(
    "forward_pass",
    "Write `forward_pass(model, q, qd, qdd)`: the lists `V` and `A`, with one entry for each body.",
    inputs=_moving,
    answer=_motion,
    what="forward pass",
    instead_of=[rnea],
    reread=FORWARD,
    mistakes=[
        Mistake(
            "pose inverted",
            "You move the parent's motion with the adjoint of `pose_in_parent`, which takes a "
            "twist from the child's frame to the parent's. Which way does it have to go here?",
            _forward(Ad),
        ),
        Mistake(
            "parent's motion not transformed",
            "You add the parent's twist as it is. It is expressed in the parent's frame, and the "
            "joint's twist in the child's.",
            _forward(lambda H: np.eye(6)),
        ),
        Mistake(
            "velocity product missing",
            "Your twists are right, but the accelerations lack a term. The matrix that moves the "
            "parent's twist changes with time, too.",
            _forward(product=0),
        ),
        Mistake(
            "sign of the velocity product",
            "Your twists are right, but the velocity product has the wrong sign. Exchanging its "
            "two twists has that effect.",
            _forward(product=-1),
        ),
        Mistake(
            "tree taken for a chain",
            "You take body `i - 1` for the parent. That holds in a chain, but not after a branch.",
            _forward(chain=True),
        ),
        Mistake(
            "gravity in the accelerations",
            "Your ground accelerates. That is the trick of a later section: here the ground is at "
            "rest, and the accelerations are the true ones.",
            _forward(ground=-1),
            reread=TRICK,
        ),
    ],
)


def _needed(I: Array, V: Array, A: Array, weight: Array) -> Array:
    return I @ A - ad(V).T @ I @ V - weight


local_pass = Problem(
    "local_pass",
    "Write `local_pass(I, V, A, R, g)`: the wrench that a body needs from its joints.",
    inputs=lambda draw: {
        "I": draw.inertia(),
        "V": draw.vector(6),
        "A": draw.vector(6),
        "R": draw.rotation(),
        "g": 9.81 * draw.direction(),
    },
    answer=lambda I, V, A, R, g: _needed(I, V, A, I @ _linear(R.T @ g)),
    what="wrench",
    reread=LOCAL,
    terms={
        "the gyroscopic term": lambda I, V: -ad(V).T @ I @ V,
        "the weight": lambda I, R, g: -I @ _linear(R.T @ g),
    },
    mistakes=[
        Mistake(
            "weight in the world's axes",
            "You use `g` as it is given, in the axes of {s}. Everything else in this equation is "
            "in the body's frame.",
            lambda I, V, A, g: _needed(I, V, A, I @ _linear(g)),
        ),
        Mistake(
            "weight turned the wrong way",
            "`R` takes components from the body's axes to those of {s}. Gravity has to go the "
            "other way.",
            lambda I, V, A, R, g: _needed(I, V, A, I @ _linear(R @ g)),
        ),
        Mistake(
            "weight at the origin",
            "Your weight is a force through the frame's origin. It acts at the centre of mass, so "
            "it has a torque about the origin as well.",
            lambda I, V, A, R, g: _needed(I, V, A, _linear(inertia.to_com(I)[0] * R.T @ g)),
        ),
        Mistake(
            "ad not transposed",
            "You apply `ad(V)` to the momentum. A momentum is a covector, so the matrix needs "
            "a transpose.",
            lambda I, V, A, R, g: I @ A - ad(V) @ I @ V - I @ _linear(R.T @ g),
        ),
    ],
)


def _loaded(draw: Draw) -> dict[str, Any]:
    model = draw.tree()
    return {"model": model, **draw.state(model), "W": [draw.vector(6) for _ in model.bodies]}


def _backward(move: Any, overwrite: bool = False, root_first: bool = False) -> Any:
    """A backward pass with one thing changed."""

    def answer(model: Model, q: Array, W: list[Array]) -> Array:
        F, tau = list(W), {}
        for i, body in enumerate(model.bodies) if root_first else model.leaves_first():
            tau[i], p = body.joint.S.T @ F[i], body.parent
            if p != GROUND:
                F[p] = (W if overwrite else F)[p] + move(body.pose_in_parent(q[body.q])) @ F[i]
        return model.assemble(tau)

    return answer


def _torques(model: Model, q: Array, W: list[Array]) -> Array:
    rest, pulls = np.zeros(model.nv), {b.name: -W[i] for i, b in enumerate(model.bodies)}
    return rnea(model.changed(gravity=[0, 0, 0]), q, rest, rest, pulls).tau


backward_pass = Problem(
    "backward_pass",
    "Write `backward_pass(model, q, W)`: the joint torques, given the wrench that each body needs.",
    inputs=_loaded,
    answer=_torques,
    what="torque vector",
    instead_of=[rnea],
    reread=BACKWARD,
    mistakes=[
        Mistake(
            "children's wrenches not passed up",
            "Each of your joints carries only its own body. Do you add each child's wrench to its "
            "parent's, and does your loop get to a body only after its children?",
            _backward(lambda H: Ad(inv(H)).T, root_first=True),
        ),
        *(
            Mistake(
                "children's wrenches moved like twists",
                "You move a child's wrench like a twist. Which matrix keeps the power the same?",
                _backward(move),
            )
            for move in (Ad, lambda H: Ad(inv(H)))
        ),
        Mistake(
            "children's wrenches moved the wrong way",
            "Your matrix takes a wrench from the parent's frame to the child's. It has to go back.",
            _backward(lambda H: Ad(H).T),
        ),
        Mistake(
            "children's wrenches not transformed",
            "You add wrenches that are expressed in different frames.",
            _backward(lambda H: np.eye(6)),
        ),
        Mistake(
            "sign of the children's wrenches",
            "The child pushes back on its parent, so the parent needs more from its own joint, "
            "and not less.",
            _backward(lambda H: -Ad(inv(H)).T),
        ),
        Mistake(
            "only one child counted",
            "Where the tree branches, one child's wrench replaces another's.",
            _backward(lambda H: Ad(inv(H)).T, overwrite=True),
        ),
    ],
)


def _pressing(draw: Draw) -> dict[str, Any]:
    model = draw.tree((-1, 0, 1))
    return {"model": model, **draw.state(model), "link": "link2", "f_s": 10 * draw.vector()}


def _holding(force: Any, wrench: Any = lambda H, f: _linear(f)) -> Any:
    """The torques at rest when the library is told of `force(R_s_link, f_s)` on the link."""

    def answer(model: Model, q: Array, link: str, f_s: Array) -> Array:
        H, rest = forward_kinematics(model, q)[link], np.zeros(model.nv)
        return rnea(model, q, rest, rest, {link: wrench(H, force(H[:3, :3], f_s))}).tau

    return answer


press_on_a_wall = Problem(
    "press_on_a_wall",
    "Write `press(model, q, link, f_s)`: the torques with which the robot, at rest, exerts the "
    "force `f_s` at the origin of `link`.",
    inputs=_pressing,
    answer=_holding(lambda R, f: -R.T @ f),
    what="torque vector",
    reread=EXTERNAL,
    mistakes=[
        Mistake(
            "force by the robot taken for the force on it",
            "With these torques the robot pulls. `f_s` is what the robot does to the wall, and "
            "`W_ext` is what the wall does to the robot.",
            _holding(lambda R, f: R.T @ f),
        ),
        Mistake(
            "external force in the world's axes",
            "The sign is right, but you pass the force in the axes of {s}. `W_ext` is read in the "
            "link's own frame.",
            _holding(lambda R, f: -f),
        ),
        Mistake(
            "sign and frame of the external force",
            "You pass `f_s` as it is. Ask two things of it: who exerts it on whom, and in which "
            "axes are its components?",
            _holding(lambda R, f: f),
        ),
        Mistake(
            "external force at the world's origin",
            "You transform (0, f) as a wrench in {s}, which is a force through the origin of {s}. "
            "This one acts at the link's origin.",
            _holding(lambda R, f: -f, lambda H, f: Ad(H).T @ _linear(f)),
        ),
        Mistake(
            "(f, τ) order",
            f"Your force stands where the torque belongs. {ORDER}",
            _holding(lambda R, f: -R.T @ f, lambda H, f: swap(_linear(f))),
        ),
        *(
            Mistake(
                "external force turned the wrong way",
                "You turn the force from the link's axes to those of {s}. It is in {s} already.",
                _holding(lambda R, f, sign=sign: sign * R @ f),
            )
            for sign in (1, -1)
        ),
    ],
)

true_acceleration = Problem(
    "true_acceleration",
    "Write `true_acceleration(A, R, g)`: the derivative of a body's twist, given the `A` that RNEA "
    "finds for it with the gravity trick.",
    inputs=lambda draw: {
        "A": 5 * draw.vector(6),
        "R": draw.rotation(),
        "g": 9.81 * draw.direction(),
    },
    answer=lambda A, R, g: A + _linear(R.T @ g),
    what="acceleration",
    reread=TRICK,
    mistakes=[
        Mistake(
            "trick's acceleration taken for the true one",
            "That is relative to free fall. By it, a robot at rest accelerates upward.",
            lambda A: A,
        ),
        Mistake(
            "sign of gravity",
            "You have put in the ground's acceleration a second time. Try a body at rest, for "
            "which your answer must be zero.",
            lambda A, R, g: A - _linear(R.T @ g),
        ),
        *(
            Mistake(
                "gravity in the wrong axes",
                "`A` is expressed in the body's frame, and `g` in {s}. `R` takes components from "
                "the body's axes to those of {s}.",
                answer,
            )
            for answer in (lambda A, g: A + _linear(g), lambda A, R, g: A + _linear(R @ g))
        ),
    ],
)
