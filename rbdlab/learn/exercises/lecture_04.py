"""Lecture 04: wrenches, power, and the three questions to ask of an external wrench."""

import numpy as np

from rbdlab import se3
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.slips import swap
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, coAd

TRANSFORM, POWER = (4, "Transforming a wrench"), (4, "Power")
GRAVITY = np.array([0, 0, -9.81])


def _total(points: Array, forces: Array, couples: Array) -> Array:
    return np.hstack((np.cross(points, forces) + couples, forces)).sum(axis=0)


rotor_wrench = Problem(
    "rotor_wrench",
    "Write `total_wrench(points, forces, couples)`: the sum of the wrenches of a drone's rotors.",
    inputs=lambda draw: {
        name: np.array([draw.vector(3) for _ in range(4)])
        for name in ("points", "forces", "couples")
    },
    answer=_total,
    what="wrench",
    instead_of=[se3.wrench],
    reread=(4, "Wrenches"),
    mistakes=[
        Mistake(
            "cross product reversed",
            "Your moments turn the wrong way. Which comes first in the cross product, the lever "
            "arm or the force?",
            lambda points, forces, couples: _total(-points, forces, couples),
        ),
        Mistake(
            "moments of the forces missing",
            "Your torque holds only the couples. Does a force that acts away from the origin not "
            "try to turn the drone too?",
            lambda points, forces, couples: _total(0 * points, forces, couples),
        ),
        Mistake(
            "couples missing",
            "Your torque holds only the moments of the forces. The rotors' couples are missing.",
            lambda points, forces, couples: _total(points, forces, 0 * couples),
        ),
        *(
            Mistake(
                "added before the moments were taken",
                "You give all forces one lever arm. Two opposite forces would then have no moment, "
                "wherever they act. Each needs its own.",
                lambda points, forces, couples, share=share: se3.wrench(
                    forces.sum(axis=0), share * points.sum(axis=0), couples.sum(axis=0)
                ),
            )
            for share in (1, 1 / 4)
        ),
    ],
)

power_from_pinocchio = Problem(
    "power_from_pinocchio",
    "Write `power(H_s_b, six_numbers, V_s)`: the power of a wrench that is given as (f, τ) in {b}, "
    "on a link with the spatial twist `V_s`.",
    inputs=lambda draw: {
        "H_s_b": draw.pose(),
        "six_numbers": draw.vector(6),
        "V_s": draw.vector(6),
    },
    answer=lambda H_s_b, six_numbers, V_s: coAd(H_s_b) @ swap(six_numbers) @ V_s,
    what="power",
    reread=(4, "The order of the halves"),
    mistakes=[
        Mistake(
            "not reordered",
            "You read the six numbers as (τ, f), but they are (f, τ). Your force is paired with an "
            "angular velocity.",
            lambda H_s_b, six_numbers, V_s: coAd(H_s_b) @ six_numbers @ V_s,
        ),
        Mistake(
            "not reordered, and moved by Ad",
            "Your wrench reaches {s} still in the order (f, τ), so its force is paired with the "
            "angular velocity. Both factors of a power need the same order.",
            lambda H_s_b, six_numbers, V_s: Ad(H_s_b) @ six_numbers @ V_s,
        ),
        Mistake(
            "all six reversed",
            "You reverse all six numbers, which also turns x, y, z into z, y, x. Only the two "
            "halves should change places.",
            lambda H_s_b, six_numbers, V_s: coAd(H_s_b) @ six_numbers[::-1] @ V_s,
        ),
        Mistake(
            "wrench moved like a twist",
            "You move the wrench like a twist, or reorder it only after moving it, which comes to "
            "the same. Which order does the matrix that you use expect, and of which quantity?",
            lambda H_s_b, six_numbers, V_s: Ad(H_s_b) @ swap(six_numbers) @ V_s,
            reread=TRANSFORM,
        ),
        Mistake(
            "frames mixed",
            "You pair a wrench in {b} with a twist in {s}. Both must be expressed in one frame.",
            lambda six_numbers, V_s: swap(six_numbers) @ V_s,
            reread=POWER,
        ),
        Mistake(
            "frames and orders mixed",
            "You pair the numbers as they come. They differ in their frame and in their order.",
            lambda six_numbers, V_s: six_numbers @ V_s,
        ),
    ],
)


def _weight(R_s_w: Array, m: float, c: Array) -> Array:
    return se3.wrench(m * R_s_w.T @ GRAVITY, c)


wrench_on_workpiece = Problem(
    "wrench_on_workpiece",
    "Write `on_workpiece(R_s_w, m, c, reading)`: the wrench of a tool on the workpiece, in the "
    "frame of the wrist sensor.",
    inputs=lambda draw: {
        "R_s_w": draw.rotation(),
        "m": draw.number(1.2, 2),
        "c": draw.vector(3, 0.1, 0.4),
        "reading": draw.vector(6, 3, 15),
    },
    answer=lambda R_s_w, m, c, reading: _weight(R_s_w, m, c) - reading,
    what="wrench",
    reread=(4, "The sign and the frame of an external wrench"),
    mistakes=[
        Mistake(
            "action and reaction",
            "That is the wrench of the workpiece on the tool. On which body should yours act?",
            lambda R_s_w, m, c, reading: reading - _weight(R_s_w, m, c),
        ),
        *(
            Mistake(name, diagnosis, lambda wrong=wrong, sign=sign, **v: sign * wrong(**v))
            for name, diagnosis, wrong in (
                (
                    "weight left in",
                    "The tool's weight is still in your wrench. What would you return for a tool "
                    "that touches nothing?",
                    lambda reading, **_: reading,
                ),
                (
                    "weight added",
                    "You count the weight twice instead of taking it out. Gravity points down, and "
                    "a tool that touches nothing must give zero.",
                    lambda reading, **tool: reading + _weight(**tool),
                ),
                (
                    "weight in the world's axes",
                    "Your weight is along the axes of {s}, but the reading is along those of {w}.",
                    lambda reading, m, c, **_: reading - _weight(np.eye(3), m, c),
                ),
                (
                    "gravity rotated the wrong way",
                    "You rotate gravity the wrong way. `R_s_w` takes components from {w} to {s}.",
                    lambda reading, R_s_w, m, c: reading - _weight(R_s_w.T, m, c),
                ),
                (
                    "moment of the weight missing",
                    "Your weight acts at the sensor's origin. Where is the tool's centre of mass?",
                    lambda reading, R_s_w, m, c: reading - _weight(R_s_w, m, 0 * c),
                ),
            )
            for sign in (1, -1)
        ),
    ],
)
