"""Lecture 07: constraint forces and their multipliers."""

import numpy as np

from rbdlab.learn.problem import Mistake, Problem
from rbdlab.multipliers import constrained
from rbdlab.numerics.anynumber import Array

VIRTUAL_WORK = (7, "Virtual work")
MULTIPLIER = (7, "The multiplier")

bead_multiplier = Problem(
    "bead_multiplier",
    "Give the multiplier of g = y - k x² for a bead of mass `m` on that wire.",
    symbols=lambda draw: {
        "m": draw.number(2.5, 4),
        "g0": draw.number(8, 11),
        "k": draw.number(0.6, 0.9),
        "x": draw.signed(0.6, 1.5),
        "xd": draw.signed(1.3, 2.2),
    },
    answer=lambda m, g0, k, x, xd: m * (g0 + 2 * k * xd**2) / (1 + 4 * k**2 * x**2),
    what="multiplier",
    reread=MULTIPLIER,
    mistakes=[
        Mistake(
            "bead at rest",
            "That holds for a bead at rest. The wire must also bend its path: differentiate "
            "2 k x ẋ with the product rule.",
            lambda m, g0, k, x: m * g0 / (1 + 4 * k**2 * x**2),
        ),
        Mistake(
            "sign of the velocity term",
            "Your bead presses less on the wire as it goes faster. At the bottom of a valley, "
            "is that what you feel?",
            lambda m, g0, k, x, xd: m * (g0 - 2 * k * xd**2) / (1 + 4 * k**2 * x**2),
        ),
        Mistake(
            "sign of gravity",
            "At rest at the lowest point, your wire pulls the bead down. With y upwards, what is "
            "the sign of the weight?",
            lambda m, g0, k, x, xd: m * (2 * k * xd**2 - g0) / (1 + 4 * k**2 * x**2),
        ),
        Mistake(
            "sign in the gradient",
            "On a steep enough slope your denominator is zero. Check the sign of ∂g/∂x, both in "
            "the force and in the second derivative of g.",
            lambda m, g0, k, x, xd: m * (g0 + 2 * k * xd**2) / (1 - 4 * k**2 * x**2),
        ),
        Mistake(
            "mass left out",
            "Your λ does not depend on the mass. Does a heavier bead press no harder?",
            lambda g0, k, x, xd: (g0 + 2 * k * xd**2) / (1 + 4 * k**2 * x**2),
        ),
        Mistake(
            "vertical constraint force",
            "Your wire pushes straight up, which would do work along a slope. The force is along "
            "the gradient of g, so it accelerates x too.",
            lambda m, g0, k, xd: m * (g0 + 2 * k * xd**2),
            reread=VIRTUAL_WORK,
        ),
        Mistake(
            "force for multiplier",
            "That is the size of the force Aᵀλ. This gradient is no unit vector, so λ differs.",
            lambda m, g0, k, x, xd: m * (g0 + 2 * k * xd**2) / np.sqrt(1 + 4 * k**2 * x**2),
        ),
    ],
)

leaving_the_dome = Problem(
    "leaving_the_dome",
    "At what height does a puck that starts from the top leave a smooth dome of radius 3 m?",
    answer=2.0,
    what="height",
    unit="m",
    reread=(7, "Where a rope goes slack"),
    mistakes=[
        Mistake("drop for height", "That is how far the puck has dropped. How high is it?", 1.0),
        Mistake("cosine for height", "That is a fraction of the radius, not yet a height.", 2 / 3),
        Mistake(
            "speed left out",
            "Only a puck at rest would press on the dome all the way down. Which part of the "
            "weight does it need to follow the curve?",
            0.0,
        ),
        Mistake(
            "half of the kinetic energy lost",
            "You seem to use v² = g₀ (ρ - y). Check the factor in the kinetic energy.",
            1.5,
        ),
        Mistake(
            "angle for height",
            "That is the angle from the top, in degrees. Which height belongs to it?",
            np.degrees(np.arccos(2 / 3)),
        ),
    ],
)


def _constrained(M: Array, F: Array, A: Array, b: Array) -> tuple[Array, Array]:
    lam = np.linalg.solve(A @ np.linalg.solve(M, A.T), -(A @ np.linalg.solve(M, F) + b))
    return np.linalg.solve(M, F + A.T @ lam), lam


def _without_mass(M: Array, F: Array, A: Array, b: Array) -> tuple[Array, Array]:
    lam = np.linalg.solve(A @ A.T, -(A @ np.linalg.solve(M, F) + b))
    return np.linalg.solve(M, F + A.T @ lam), lam


constrained_acceleration = Problem(
    "constrained_acceleration",
    "Write `constrained(M, F, A, b)`: the pair (a, λ) with M a = F + Aᵀλ and A a + b = 0.",
    inputs=lambda draw: {
        "M": draw.inertia(),
        "F": draw.vector(6),
        "A": np.array([draw.vector(6), draw.vector(6)]),
        "b": draw.vector(2),
    },
    answer=_constrained,
    what="pair",
    instead_of=[constrained],
    reread=(7, "Any constraints"),
    mistakes=[
        Mistake(
            "bias left out",
            "You solve A a = 0. The velocity is tangent to the constraint, but is the "
            "acceleration of a bob on a circle?",
            lambda M, F, A, b: _constrained(M, F, A, 0 * b),
        ),
        Mistake(
            "sign of the bias",
            "You solve A a = b. It is the sum A a + b that must vanish.",
            lambda M, F, A, b: _constrained(M, F, A, -b),
        ),
        Mistake(
            "sign of the multiplier",
            "Your acceleration is right, but your λ belongs to M a + Aᵀλ = F. On which side of "
            "the balance does the constraint force stand here?",
            lambda M, F, A, b: _constrained(M, F, -A, -b),
        ),
        Mistake(
            "mass left out of K",
            "Your K is A Aᵀ. A multiplier makes a force: what turns that into an acceleration?",
            _without_mass,
        ),
        Mistake(
            "diagonal of the mass matrix",
            "You use only the diagonal of M. Solve with the whole matrix.",
            lambda M, F, A, b: _constrained(np.diag(M.diagonal()), F, A, b),
        ),
        Mistake(
            "mass for its inverse",
            "You multiply forces by M. A heavier body should accelerate less.",
            lambda M, F, A, b: _constrained(np.linalg.inv(M), F, A, b),
        ),
        Mistake(
            "free acceleration",
            "Your λ is right, but your acceleration is still the free one. Add the response to "
            "the constraint force.",
            lambda M, F, A, b: (np.linalg.solve(M, F), _constrained(M, F, A, b)[1]),
        ),
    ],
)

bead_on_a_helix = Problem(
    "bead_on_a_helix",
    "Give the angular acceleration of a bead on a helix of radius `rho` that rises `h` per radian.",
    symbols=lambda draw: {
        "g0": draw.number(8, 11),
        "rho": draw.number(1.2, 1.8),
        "h": draw.number(0.5, 0.8),
    },
    answer=lambda g0, rho, h: -g0 * h / (rho**2 + h**2),
    what="acceleration",
    reread=(7, "Joint space"),
    mistakes=[
        Mistake(
            "rise left out of the inertia",
            "Your bead's inertia is that on a flat circle. It also moves vertically: what is JᵀJ?",
            lambda g0, rho, h: -g0 * h / rho**2,
        ),
        Mistake(
            "acceleration along the wire",
            "That is the acceleration along the wire, in m/s². How long is the wire per radian?",
            lambda g0, rho, h: -g0 * h / np.hypot(rho, h),
        ),
        Mistake(
            "vertical acceleration",
            "That is the vertical acceleration, in m/s². How far does the bead rise per radian?",
            lambda g0, rho, h: -g0 * h**2 / (rho**2 + h**2),
        ),
        Mistake(
            "free fall",
            "Your bead drops as in free fall. Part of the weight's work goes into circling.",
            lambda g0, h: -g0 / h,
        ),
    ],
)
