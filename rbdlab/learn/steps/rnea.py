"""The steps of the recursive Newton-Euler algorithm."""

import numpy as np

from rbdlab.learn.steps.step import Arrow, Setting, Step, Term, index, named, up
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.se3 import Ad, inv
from rbdlab.tree.inputs import state
from rbdlab.tree.model import GROUND
from rbdlab.tree.rnea import RNEA, rnea


def rnea_steps(at: Setting, qdd: ArrayLike, poses: bool = False) -> list[Step]:
    """All results of `rb.rnea`, in the order in which it finds them; the poses only if asked."""
    _, qdd = state(at.model, at.q, qdd=qdd)
    result: RNEA = at.run(rnea, qdd)
    bodies = range(len(at.model.bodies))
    steps = [at.opening(result.A[GROUND], r"\ddot q", qdd)]
    for i in bodies:
        steps += [_pose(at, i, result)] * poses
        steps += [at.twist(i, result, "forward"), _acceleration(at, i, result, qdd)]
    steps += [_needed(at, i, result) for i in bodies]
    for i in reversed(bodies):
        steps += [_through_joint(at, i, result), _torque(at, i, result)]
    text = "Every joint has its torque. The arrows are what the motors give."
    motors = [
        Arrow("motor", motor_wrench(body.joint.S, result.F[i]), at.H_s[i], rf"\tau_{{{i}}}")
        for i, body in enumerate(at.model.bodies)
    ]
    found = [(r"\tau", result.tau)]
    return [*steps, Step("result", None, text, ("return",), arrows=motors, numbers=found)]


def motor_wrench(S: Array, F: Array) -> Array:
    """The part of a joint's wrench `F` that its motors give. The rest does no work: Sᵀ(rest) = 0.

    A motor gives a pure torque where its coordinate turns, and otherwise a force.

    >>> motor_wrench(np.eye(6)[:, [2]], np.array([1, 2, 3, 4, 5, 6]))
    array([0., 0., 3., 0., 0., 0.])
    """
    drives = np.vstack([S[:3], S[3:] * ~S[:3].any(axis=0)])
    return drives @ np.linalg.pinv(S.T @ drives) @ S.T @ F


def _pose(at: Setting, i: int, result: RNEA) -> Step:
    p = at.model.bodies[i].parent
    text = "The joint's coordinates put the body in its place in the parent's frame."
    return Step(
        "forward",
        i,
        text,
        ("H[i] =",),
        quantity="H",
        symbol=f"H_{index(i)}^{index(p)}",
        kind="pose",
        value=result.H[i],
        others=[p],
    )


def _acceleration(at: Setting, i: int, result: RNEA, qdd: Array) -> Step:
    text = "The rate of its twist. The last term is there because the parent moves the axis."
    if at.model.bodies[i].parent == GROUND:
        text = "The rate of its twist. The last term is zero: the ground holds the axis still."
    fields = at.motion(i, "acceleration", "A", result.A)
    terms = at.acceleration_terms(i, result, qdd)
    return Step("forward", i, text, ("A[i] =",), terms=terms, **fields)


def _needed(at: Setting, i: int, result: RNEA) -> Step:
    symbol, I = named("W", i), at.model.bodies[i].I
    inertial = Term(named("I", i) + named("A", i), "inertia times acceleration", I @ result.A[i])
    return Step(
        "local",
        i,
        "Newton-Euler for this body alone: what its joints, all together, must exert on it.",
        ("W[i] =",),
        quantity="W",
        symbol=symbol,
        kind="wrench",
        value=result.W[i],
        terms=[inertial, *at.bias_terms(i, result.V[i])],
        arrows=[Arrow("wrench", result.W[i], at.H_s[i], symbol), *at.loads(i)],
    )


def _through_joint(at: Setting, i: int, result: RNEA) -> Step:
    children = at.children[i]
    terms = [Term(named("W", i), "the body's own wrench", result.W[i])]
    for k in children:
        back = Ad(inv(result.H[k])).T
        symbol = rf"{up(k, i)}^\top {named('F', k)}"
        terms.append(Term(symbol, f"the wrench of child {k}", back @ result.F[k], back))
    text = (
        "The parent must supply what this body needs, and what it passes on to its children."
        if children
        else "A leaf has no children: all that it needs comes through its own joint."
    )
    return Step(
        "backward",
        i,
        text,
        ("F = {", "F[p] =") if children else ("F = {",),
        quantity="F",
        symbol=named("F", i),
        kind="wrench",
        value=result.F[i],
        terms=terms,
        arrows=[Arrow("wrench", result.F[k], at.H_s[k], named("F", k)) for k in (i, *children)],
        others=children,
    )


def _torque(at: Setting, i: int, result: RNEA) -> Step:
    body, F = at.model.bodies[i], result.F[i]
    motor = motor_wrench(body.joint.S, F)
    text = "The motor gives the part along the joint's motion. The bearing takes the rest."
    axis = [Term(f"S_{{{i}}}", "axis", body.joint.S[:, 0])] if body.joint.nv == 1 else []
    if at.shares_motor(i):
        text += " Joints that mimic each other share a motor, so their torques add up."
    return Step(
        "backward",
        i,
        text,
        ("tau[i] =",),
        quantity="tau",
        symbol=rf"\tau_{{{i}}}",
        kind="joint",
        value=body.joint.S.T @ F,
        equation=rf"\tau_{{{i}}} = S_{{{i}}}^\top {named('F', i)}",
        split=[
            *axis,
            Term(named("F", i), "wrench", F),
            Term(r"\text{motor}", "motor", motor),
            Term(r"\text{constraint}", "constraint", F - motor),
        ],
        arrows=[
            Arrow("motor", motor, at.H_s[i], r"\text{motor}"),
            Arrow("constraint", F - motor, at.H_s[i], r"\text{constraint}"),
        ],
    )
