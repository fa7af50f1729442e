"""Lecture 06: the twist's derivative, an external wrench, and the heavy top."""

import numpy as np

from rbdlab import se3
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array


def _derivative(R: Array, w_s: Array, wd_s: Array, xi_d: Array, xi_dd: Array) -> Array:
    return np.concatenate((R.T @ wd_s, R.T @ (xi_dd - np.cross(w_s, xi_d))))


twist_derivative = Problem(
    "twist_derivative",
    "Write `twist_derivative(R, w_s, wd_s, xi_d, xi_dd)`: the rate of the body twist, from "
    "velocities and classical accelerations in {s}.",
    inputs=lambda draw: {
        "R": draw.rotation(),
        **{name: draw.vector(3) for name in ("w_s", "wd_s", "xi_d", "xi_dd")},
    },
    answer=_derivative,
    what="twist derivative",
    reread=(6, "Twist derivative and classical acceleration"),
    mistakes=[
        Mistake(
            "classical acceleration taken for the derivative",
            "Your linear part is the classical acceleration along the body's axes. A car in a "
            "steady bend has one, and yet its body twist is constant.",
            lambda **v: _derivative(**v | {"w_s": np.zeros(3)}),
        ),
        Mistake(
            "sign of ω × v",
            "You correct the acceleration in the wrong direction. Try a car in a steady bend, for "
            "which you should get zero.",
            lambda **v: _derivative(**v | {"w_s": -v["w_s"]}),
        ),
        Mistake(
            "Coriolis factor",
            "Your correction is twice too large. The factor of two belongs to a point that moves "
            "within the body, and the origin does not.",
            lambda **v: _derivative(**v | {"w_s": 2 * v["w_s"]}),
        ),
        Mistake(
            "left in the world's axes",
            "Your result is along the axes of {s}. The body twist is expressed in {b}, and so is "
            "its derivative.",
            lambda **v: _derivative(**v | {"R": np.eye(3)}),
        ),
        Mistake(
            "accelerations stacked as they come",
            "You stack the two accelerations as the cameras give them. They are along the axes of "
            "{s}, and the linear one is a classical acceleration.",
            lambda wd_s, xi_dd: np.concatenate((wd_s, xi_dd)),
        ),
        Mistake(
            "correction in the world's axes",
            "Your accelerations are along the body's axes, but your cross product is along the "
            "world's.",
            lambda R, w_s, wd_s, xi_d, xi_dd: _derivative(R, R @ w_s, wd_s, R @ xi_d, xi_dd),
        ),
    ],
)


def _pull(H_s_b: Array, r_b: Array, anchor_s: Array, k: float) -> Array:
    """The cord's force on the body, in {s}."""
    return k * (anchor_s - se3.apply(H_s_b, r_b))


def _tether(H_s_b: Array, r_b: Array, anchor_s: Array, k: float) -> Array:
    return se3.wrench(H_s_b[:3, :3].T @ _pull(H_s_b, r_b, anchor_s, k), r_b)


tether_wrench = Problem(
    "tether_wrench",
    "Write `tether(H_s_b, r_b, anchor_s, k)`: the wrench of an elastic cord on a body, in {b}.",
    inputs=lambda draw: {
        "H_s_b": draw.pose(),
        "r_b": draw.vector(3),
        "anchor_s": draw.vector(3),
        "k": draw.number(2, 5),
    },
    answer=_tether,
    what="wrench",
    reread=(6, "External wrenches"),
    mistakes=[
        Mistake(
            "action and reaction",
            "That is the wrench of the body on the cord. It would drive the body away from the "
            "anchor.",
            lambda **v: -_tether(**v),
        ),
        Mistake(
            "force in the world's axes",
            "Your force is along the axes of {s}, and its lever arm along those of {b}. In a "
            "simulation, that force would turn with the body.",
            lambda **v: se3.wrench(_pull(**v), v["r_b"]),
        ),
        Mistake(
            "force rotated the wrong way",
            "You rotate the force the wrong way. The rotation in `H_s_b` takes components from {b} "
            "to {s}.",
            lambda **v: se3.wrench(v["H_s_b"][:3, :3] @ _pull(**v), v["r_b"]),
        ),
        Mistake(
            "expressed in {s}",
            "That is the right wrench, expressed in {s}. In which frame does `simulate` take it?",
            lambda **v: se3.coAd(v["H_s_b"]) @ _tether(**v),
        ),
        Mistake(
            "anchor only rotated",
            "Your cord does not notice where the body is. A point changes frame with the "
            "translation as well as the rotation.",
            lambda **v: _tether(**v | {"H_s_b": se3.pose(v["H_s_b"][:3, :3])}),
        ),
        Mistake(
            "points of different frames subtracted",
            "You subtract a point in {b} from a point in {s}.",
            lambda **v: _tether(**v | {"H_s_b": np.eye(4)}),
        ),
        Mistake(
            "stretch measured from the origin",
            "Your cord runs from the anchor to the origin of {b}. Between which two points is it "
            "stretched?",
            lambda **v: se3.wrench(_tether(**v | {"r_b": np.zeros(3)})[3:], v["r_b"]),
        ),
        Mistake(
            "lever arm missing",
            "Your force acts at the origin of {b}. Where is the cord tied?",
            lambda **v: _tether(**v) * [0, 0, 0, 1, 1, 1],
        ),
    ],
)

_SPIN, _TORQUE, _COSINE = 0.001 * 60, 0.5 * 9.81 * 0.05, 3**0.5 / 2


def _precession(J_1: float = 0.00175, cosine: float = _COSINE, root: int = -1) -> float:
    return (_SPIN + root * (_SPIN**2 - 4 * J_1 * cosine * _TORQUE) ** 0.5) / (2 * J_1 * cosine)


steady_precession = Problem(
    "steady_precession",
    "Give the slow rate of steady precession of the lecture's top, at ω₃ = 60 rad/s and θ = 30°.",
    answer=_precession(),
    what="rate",
    unit="rad/s",
    tolerance=0.005,
    reread=(6, "A heavy top"),
    mistakes=[
        Mistake(
            "fast-spin approximation",
            "That is the limit for a very fast spin, which leaves out the angular momentum of the "
            "precession itself. This top is not fast enough for it.",
            _TORQUE / _SPIN,
        ),
        Mistake(
            "wrong reference point",
            "You use the moment about the centre of mass. About which point does the top turn?",
            _precession(J_1=0.0005),
            reread=(5, "Other axes and other points"),
        ),
        Mistake("fast root", "That is a steady precession, but the fast one.", _precession(root=1)),
        Mistake(
            "degrees taken for radians",
            "You take the cosine of 30 radians.",
            _precession(cosine=np.cos(30)),
        ),
    ],
)
