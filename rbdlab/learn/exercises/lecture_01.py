"""Lecture 01: poses, the kinematic relations, exp and log."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from rbdlab import se3, so3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array

EXP = (1, "Exp and log")

seen_by_camera = Problem(
    "seen_by_camera",
    "Write `seen_by_camera(H_s_c, r_s)`: the coordinates in {c} of the point `r_s`.",
    inputs=lambda draw: {"H_s_c": draw.pose(), "r_s": draw.vector(3)},
    answer=lambda H_s_c, r_s: se3.apply(se3.inv(H_s_c), r_s),
    what="point",
    instead_of=[se3.apply, se3.inv],
    reread=(1, "Poses"),
    mistakes=[
        Mistake(
            "offset subtracted in other axes",
            "You subtract the camera's position after rotating. By then the point is in the axes "
            "of {c}, while the position is still in those of {s}.",
            lambda H_s_c, r_s: H_s_c[:3, :3].T @ r_s - H_s_c[:3, 3],
        ),
        Mistake(
            "point treated as a vector",
            "You only rotate, as for a direction. A point's coordinates also depend on where the "
            "origin is.",
            lambda H_s_c, r_s: H_s_c[:3, :3].T @ r_s,
        ),
        Mistake(
            "rotation not inverted",
            "Your offset is right, but you rotate it the wrong way. The rotation in `H_s_c` takes "
            "components from {c} to {s}.",
            lambda H_s_c, r_s: H_s_c[:3, :3] @ (r_s - H_s_c[:3, 3]),
        ),
        Mistake(
            "axes not changed",
            "You have the vector from the camera to the lamp, but still in the axes of {s}.",
            lambda H_s_c, r_s: r_s - H_s_c[:3, 3],
        ),
    ],
)


def _turning(draw: Draw) -> dict[str, Array]:
    R = draw.rotation()
    return {"R": R, "R_dot": R @ so3.tilde(draw.vector(3))}


gyroscope_reading = Problem(
    "gyroscope_reading",
    "Write `gyroscope(R, R_dot)`: the three numbers that a gyroscope on the body reports.",
    inputs=_turning,
    answer=lambda R, R_dot: so3.untilde(R.T @ R_dot),
    what="angular velocity",
    reread=(1, "The kinematic relation of a rotation"),
    mistakes=[
        Mistake(
            "spatial for body",
            "That is the spatial angular velocity: the right arrow, but in the axes of {s}. Which "
            "axes does an instrument on board know?",
            lambda R, R_dot: so3.untilde(R_dot @ R.T),
        ),
        Mistake(
            "rate taken for velocity",
            "You read the angular velocity straight from `R_dot`, which is not skew unless R is "
            "the identity. Carry it to so(3) first.",
            lambda R_dot: so3.untilde(R_dot),
        ),
        Mistake(
            "entrywise product",
            "You multiply two matrices entry by entry. In NumPy, the matrix product is `@`, not "
            "`*`.",
            lambda R, R_dot: so3.untilde(R.T * R_dot),
        ),
    ],
)

shortest_turn = Problem(
    "shortest_turn",
    "Write `slew(R_start, R_goal, T)`: the constant body angular velocity that leads from one "
    "orientation to the other in `T` seconds.",
    inputs=lambda draw: {
        "R_start": draw.rotation(),
        "R_goal": draw.rotation(),
        "T": draw.number(2.5, 6),
    },
    answer=lambda R_start, R_goal, T: so3.log(R_start.T @ R_goal) / T,
    what="angular velocity",
    reread=EXP,
    mistakes=[
        Mistake(
            "spatial for body",
            "That is the spatial angular velocity of the right turn. On which side of `R_start` "
            "does the exponential of a body angular velocity stand?",
            lambda R_start, R_goal, T: so3.log(R_goal @ R_start.T) / T,
        ),
        Mistake(
            "logarithms subtracted",
            "You subtract two logarithms, which works only for turns about one and the same axis. "
            "Find the rotation that leads from start to goal first.",
            lambda R_start, R_goal, T: (so3.log(R_goal) - so3.log(R_start)) / T,
        ),
        Mistake(
            "duration ignored",
            "Your angular velocity reaches the goal after one second, not after `T`.",
            lambda R_start, R_goal: so3.log(R_start.T @ R_goal),
        ),
    ],
)


def _stepping(step: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    """Dead reckoning in which `step(H, V * dt)` gives the next pose."""
    return lambda H0, twists, dt: reduce(step, twists * dt, H0)


dead_reckoning = Problem(
    "dead_reckoning",
    "Write `dead_reckoning(H0, twists, dt)`: the pose after following each body twist in turn for "
    "`dt` seconds.",
    inputs=lambda draw: {
        "H0": draw.pose(),
        "twists": np.array([draw.vector(6) for _ in range(5)]),
        "dt": draw.number(0.1, 0.3),
    },
    answer=_stepping(lambda H, V: H @ se3.exp(V)),
    what="pose",
    reread=(1, "Stepping through time"),
    mistakes=[
        Mistake(
            "spatial for body",
            "You multiply from the left, which treats the readings as spatial twists. They are "
            "measured in the robot's own frame.",
            _stepping(lambda H, V: se3.exp(V) @ H),
            reread=EXP,
        ),
        Mistake(
            "Euler steps",
            "You take Euler steps, along the tangent, and your result is no longer a pose: its "
            "axes have grown. What solves the kinematic relation exactly for a constant twist?",
            _stepping(lambda H, V: H + H @ se3.tilde(V)),
        ),
        Mistake(
            "twists summed",
            "You add up the twists and take one exponential. Motions do not commute, so each "
            "interval needs its own.",
            lambda H0, twists, dt: H0 @ se3.exp(twists.sum(axis=0) * dt),
        ),
        Mistake(
            "straight steps",
            "You turn and shift separately, so each step is straight. With a constant twist the "
            "body turns while it travels, and its path bends.",
            _stepping(lambda H, V: H @ se3.pose(so3.exp(V[:3]), V[3:])),
            reread=(1, "Screws"),
        ),
        Mistake(
            "entrywise exponential",
            "`np.exp` works entry by entry, and is not the matrix exponential.",
            _stepping(lambda H, V: H @ np.exp(se3.tilde(V))),
            reread=EXP,
        ),
        Mistake(
            "step length ignored",
            "You follow each twist for a whole second, not for `dt`.",
            lambda H0, twists: reduce(np.matmul, map(se3.exp, twists), H0),
        ),
    ],
)
