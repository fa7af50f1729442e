"""Lecture 15: closed loops."""

from typing import Any

import numpy as np

from rbdlab import linkages
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.assembly import Joints, assemble, assemble_velocity
from rbdlab.tree.cuts import close_loop, loop_constraint
from rbdlab.tree.dynamics import gravity_torque
from rbdlab.tree.kinematics import Frame, jacobian
from rbdlab.tree.model import Model

loops_of_a_platform = Problem(
    "loops_of_a_platform",
    "How many joints must be cut in a platform on six legs, each of two bodies and three joints?",
    answer=5,
    what="count",
    reread=(15, "Graphs"),
    mistakes=[
        Mistake(
            "every leg cut",
            "With a joint cut in every leg, the platform hangs on nothing. A tree must still "
            "reach every body.",
            6,
        ),
        Mistake(
            "ground counted as moving",
            "You count the ground among the moving bodies. It needs no joint of its own.",
            4,
        ),
        Mistake("all joints", "That is the number of all joints. How many does a tree keep?", 18),
        Mistake(
            "all pairs of legs",
            "Each pair of legs does make a cycle, but one cut opens several of those. Compare "
            "the numbers of joints and of moving bodies.",
            15,
        ),
    ],
)


def _two_links(draw: Draw) -> dict[str, Any]:
    tree = draw.tree()
    link_a, link_b = tree.bodies[2].name, tree.bodies[4].name
    return {"tree": tree, "q": draw.state(tree)["q"], "link_a": link_a, "link_b": link_b}


def _difference(frame: Frame, rows: slice = slice(3, 6)) -> Any:
    def answer(tree: Model, q: Array, link_a: str, link_b: str) -> Array:
        return (jacobian(tree, q, link_b, frame) - jacobian(tree, q, link_a, frame))[rows]

    return answer


gap_jacobian = Problem(
    "gap_jacobian",
    "Write `gap_jacobian(tree, q, link_a, link_b)`: the matrix A of a pin between two origins.",
    inputs=_two_links,
    answer=lambda tree, q, link_a, link_b: (
        loop_constraint(close_loop(tree, link_a, link_b), q, np.zeros(tree.nv)).A
    ),
    what="matrix",
    instead_of=[loop_constraint],
    reread=(15, "Constraint forces"),
    mistakes=[
        Mistake(
            "body Jacobians",
            "You subtract two velocities that are in different axes, each in its own link's. "
            "The gap is measured in {s}.",
            _difference("body"),
        ),
        Mistake(
            "spatial Jacobians",
            "The v of a spatial twist belongs to the point at the origin of {s}. You want the "
            "velocities of the links' own origins.",
            _difference("space"),
        ),
        Mistake(
            "angular rows",
            "Those are the angular velocities. A twist here is (ω, v).",
            _difference("aligned", slice(3)),
        ),
        Mistake(
            "one side only",
            "You take link a to stand still. In general both sides of a cut move.",
            lambda tree, q, link_b: jacobian(tree, q, link_b, "aligned")[3:],
        ),
    ],
)


def _held(hold: Joints = "crank") -> tuple[Array, Array]:
    """The four-bar's joint rates for a unit rate of the crank, and its tree's gravity torques."""
    model = linkages.four_bar()
    q = assemble(model, [1, -0.5, -2], "crank")
    return assemble_velocity(model, q, [1, 0, 0], hold), gravity_torque(model.tree, q)


holding_torque = Problem(
    "holding_torque",
    "Give the torque of a motor at the crank that holds the four-bar still at q₁ = 1 rad.",
    answer=lambda: np.dot(*_held()),
    what="torque",
    unit="N m",
    reread=(15, "Inverse dynamics"),
    mistakes=[
        Mistake(
            "the tree's torque",
            "That is the crank's torque with the loop cut and a motor in every joint. In the "
            "closed loop the anchor carries part of the weight.",
            lambda: _held()[1][0],
        ),
        Mistake(
            "crank not held",
            "Your G keeps the loop closed, but its entry for the crank is not 1. Hold the crank "
            "when you assemble the rates.",
            lambda: np.dot(*_held(hold=())),
        ),
        Mistake(
            "torques added up",
            "You add up the tree's torques. Each does work only as far as its joint turns: "
            "weight them by G.",
            lambda: _held()[1].sum(),
        ),
    ],
)
