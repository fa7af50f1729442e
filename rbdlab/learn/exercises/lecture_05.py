"""Lecture 05: about which point, and along which axes, an inertia is taken."""

import numpy as np

from rbdlab import inertia
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array
from rbdlab.so3 import tilde

OTHER = (5, "Other axes and other points")


def _about(point: Array, masses: Array, points: Array) -> Array:
    return inertia.from_particles(masses, points - point)[:3, :3]


def _central(masses: Array, points: Array) -> Array:
    return _about(masses @ points / masses.sum(), masses, points)


def _second_moments(masses: Array, points: Array) -> Array:
    J = _central(masses, points)
    return J.trace() / 2 * np.eye(3) - J


particle_inertia = Problem(
    "particle_inertia",
    "Write `J_about_centre(masses, points)`: the rotational inertia of particles about their "
    "centre of mass.",
    inputs=lambda draw: {
        "masses": np.array([draw.number(low, low + 0.4) for low in (0.5, 1, 1.5, 2, 2.5)]),
        "points": np.array([draw.vector(3) for _ in range(5)]),
    },
    answer=_central,
    what="inertia",
    instead_of=[inertia.from_particles, inertia.to_com],
    reread=(5, "Rotational inertia"),
    mistakes=[
        Mistake(
            "wrong reference point",
            "That is the inertia about the origin. From which point should the positions be "
            "measured?",
            lambda masses, points: _about(np.zeros(3), masses, points),
        ),
        Mistake(
            "centre not weighted",
            "Your reference point is the plain average of the positions. A heavy particle pulls "
            "the centre of mass further than a light one.",
            lambda masses, points: _about(points.mean(axis=0), masses, points),
            reread=(5, "A body made of particles"),
        ),
        Mistake(
            "centre not divided by the mass",
            "Your reference point is the sum of the masses times their positions, which is in "
            "kg m. A centre of mass is in metres.",
            lambda masses, points: _about(masses @ points, masses, points),
            reread=(5, "A body made of particles"),
        ),
        Mistake(
            "sign of the whole inertia",
            "Every entry has the wrong sign. Can a moment of inertia be negative?",
            lambda masses, points: -_central(masses, points),
        ),
        Mistake(
            "sign of the products of inertia",
            "Your moments are right, but your products of inertia have the wrong sign.",
            lambda masses, points: _central(masses, points) * (2 * np.eye(3) - 1),
        ),
        Mistake(
            "products of inertia missing",
            "Your moments are right, but the entries off the diagonal are missing. They vanish "
            "only along principal axes.",
            lambda masses, points: _central(masses, points) * np.eye(3),
        ),
        Mistake(
            "distance along the axis",
            "Your moment about x adds up m x², the distance along that axis. What resists turning "
            "is the distance from it.",
            _second_moments,
        ),
        Mistake(
            "parallel axes the wrong way",
            "You move from the origin to the centre of mass with the wrong sign. About which "
            "point is an inertia least?",
            lambda masses, points: (
                2 * _about(np.zeros(3), masses, points) - _central(masses, points)
            ),
            reread=OTHER,
        ),
    ],
)


def _orbital(m: float, c_s: Array, v_s: Array) -> Array:
    return np.cross(c_s, m * v_s)


angular_momentum_about_origin = Problem(
    "angular_momentum_about_origin",
    "Write `angular_momentum(m, J_cm, R, c_s, v_s, w_s)`: a body's angular momentum about the "
    "origin of {s}, along the axes of {s}.",
    inputs=lambda draw: {
        "m": draw.number(1.2, 2),
        "J_cm": draw.rotational_inertia(),
        "R": draw.rotation(),
        **{name: draw.vector(3) for name in ("c_s", "v_s", "w_s")},
    },
    answer=lambda m, J_cm, R, c_s, v_s, w_s: R @ J_cm @ R.T @ w_s + _orbital(m, c_s, v_s),
    what="angular momentum",
    reread=OTHER,
    mistakes=[
        Mistake(
            "wrong reference point",
            "That is the angular momentum about the centre of mass. About the origin, even a body "
            "that does not spin has some, if it flies past.",
            lambda J_cm, R, w_s: R @ J_cm @ R.T @ w_s,
            reread=(5, "Momentum"),
        ),
        Mistake(
            "sign of the moment of momentum",
            "The moment of the linear momentum has the wrong sign. The lever arm leads from the "
            "reference point to the body, and comes first in the cross product.",
            lambda m, J_cm, R, c_s, v_s, w_s: R @ J_cm @ R.T @ w_s - _orbital(m, c_s, v_s),
            reread=(5, "Momentum"),
        ),
        Mistake(
            "centre rotated again",
            "You rotate the position of the centre of mass, but `c_s` is in {s} already.",
            lambda m, J_cm, R, c_s, v_s, w_s: R @ J_cm @ R.T @ w_s + _orbital(m, R @ c_s, v_s),
        ),
        Mistake(
            "mass missing",
            "You take the moment of the centre's velocity. An angular momentum is the moment of a "
            "momentum.",
            lambda J_cm, R, c_s, v_s, w_s: R @ J_cm @ R.T @ w_s + _orbital(1, c_s, v_s),
            reread=(5, "Momentum"),
        ),
        Mistake(
            "inertia in the body's axes",
            "You multiply an inertia along the body's axes by an angular velocity along the "
            "world's.",
            lambda m, J_cm, c_s, v_s, w_s: J_cm @ w_s + _orbital(m, c_s, v_s),
        ),
        Mistake(
            "inertia rotated the wrong way",
            "You rotate the inertia the wrong way. The matrix on its right must take `w_s` into "
            "the body's axes.",
            lambda m, J_cm, R, c_s, v_s, w_s: R.T @ J_cm @ R @ w_s + _orbital(m, c_s, v_s),
        ),
        Mistake(
            "angular velocity not rotated",
            "You rotate the result into {s}, but `J_cm` also needs its angular velocity along the "
            "body's axes.",
            lambda m, J_cm, R, c_s, v_s, w_s: R @ J_cm @ w_s + _orbital(m, c_s, v_s),
        ),
        Mistake(
            "spin left in the body's axes",
            "You add a term along the body's axes to one along the world's.",
            lambda m, J_cm, R, c_s, v_s, w_s: J_cm @ R.T @ w_s + _orbital(m, c_s, v_s),
        ),
        *(
            Mistake(
                "parallel axes for a point that is not at rest",
                "You move the inertia to the origin, which suits a body that turns about that "
                "point. This one need not, and `v_s` already says how its centre moves.",
                lambda m, J_cm, R, c_s, v_s, w_s, also=also: (
                    (R @ J_cm @ R.T - m * tilde(c_s) @ tilde(c_s)) @ w_s
                    + also * _orbital(m, c_s, v_s)
                ),
            )
            for also in (0, 1)
        ),
    ],
)

sweet_spot = Problem(
    "sweet_spot",
    "Give the distance from the held end at which a blow to a thin rod of 0.9 m leaves that end "
    "at rest.",
    answer=2 * 0.9 / 3,
    what="distance",
    unit="m",
    reread=(5, "The generalized inertia"),
    mistakes=[
        Mistake(
            "centre of mass",
            "A blow at the centre of mass moves the bat without turning it, so the held end moves "
            "as fast as the rest. Which twist leaves that end at rest?",
            0.9 / 2,
        ),
        Mistake(
            "wrong reference point",
            "You use the inertia about the centre of mass, so your distance is measured from there "
            "too. The origin of {b} is at the end.",
            0.9 / 6,
            reread=OTHER,
        ),
        Mistake(
            "speed of the tip",
            "That is a third of the length. Either you measure from the far end, or your linear "
            "momentum goes with the speed of the tip. Whose speed belongs in it?",
            0.9 / 3,
            reread=(5, "Momentum"),
        ),
    ],
)
