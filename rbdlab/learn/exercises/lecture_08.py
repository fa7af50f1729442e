"""Lecture 08: Lagrange's equation, and the roll of a bicycle."""

import numpy as np

from rbdlab.learn.problem import Mistake, Problem

bead_on_a_hoop = Problem(
    "bead_on_a_hoop",
    "Give the angular acceleration of a bead on a hoop that spins about the vertical at `Omega`.",
    symbols=lambda draw: {
        "m": draw.number(2.5, 4),
        "g": draw.number(8, 11),
        "rho": draw.number(1.3, 1.8),
        "Omega": draw.number(3.5, 5),
        "theta": draw.signed(0.4, 1.0),
    },
    answer=lambda g, rho, Omega, theta: (Omega**2 * np.cos(theta) - g / rho) * np.sin(theta),
    what="acceleration",
    reread=(8, "Lagrange's equation"),
    mistakes=[
        Mistake(
            "kinetic energy not differentiated by the angle",
            "That is a plain pendulum. The hoop carries the bead round, faster the further out it "
            "is, so the kinetic energy depends on θ too. Which term of the equation sees that?",
            lambda g, rho, theta: -g / rho * np.sin(theta),
        ),
        Mistake(
            "sign of the kinetic term",
            "Your spinning hoop pulls the bead inwards. What is the sign before ∂E_k/∂θ?",
            lambda g, rho, Omega, theta: (-(Omega**2) * np.cos(theta) - g / rho) * np.sin(theta),
        ),
        Mistake(
            "acceleration along the hoop",
            "That is the acceleration along the hoop, in m/s². The angle's is asked for.",
            lambda g, rho, Omega, theta: (rho * Omega**2 * np.cos(theta) - g) * np.sin(theta),
        ),
        Mistake(
            "inner derivative lost",
            "Your spinning pushes the bead along the hoop even at 90°, where outwards is across "
            "the hoop. Differentiate sin² θ with the chain rule.",
            lambda g, rho, Omega, theta: (Omega**2 - g / rho) * np.sin(theta),
        ),
        Mistake(
            "half lost in the kinetic energy",
            "Your term in Ω is twice too large. Does each part of your kinetic energy have its ½?",
            lambda g, rho, Omega, theta: (2 * Omega**2 * np.cos(theta) - g / rho) * np.sin(theta),
        ),
        Mistake(
            "sign of the potential energy",
            "Your bead falls upwards. With θ from the bottom, its height is -ρ cos θ, and the "
            "potential energy is subtracted in L.",
            lambda g, rho, Omega, theta: (Omega**2 * np.cos(theta) + g / rho) * np.sin(theta),
        ),
    ],
)

lean_in_a_turn = Problem(
    "lean_in_a_turn",
    "Give the steady lean, by the linear equation, at 6 m/s in a right turn of radius 20 m.",
    answer=6**2 / (20 * 9.81),
    what="lean",
    unit="rad",
    tolerance=0.005,
    reread=(8, "Linearization"),
    mistakes=[
        Mistake(
            "radius for rate of turning",
            "In the roll equation r is the rate of turning, in rad/s, and not the radius.",
            20 * 6 / 9.81,
        ),
        Mistake(
            "one factor of the speed lost",
            "The speed enters twice: once as U, and once in the rate of turning.",
            6 / (20 * 9.81),
        ),
        Mistake(
            "nonlinear formula",
            "That is arctan(r U / g), which is closer to the truth. But what does the linear "
            "equation say?",
            np.arctan(6**2 / (20 * 9.81)),
        ),
    ],
)

rear_steering = Problem(
    "rear_steering",
    "Give the factor of θ̇ in the linear roll equation, if the rear wheel steers by -K θ.",
    symbols=lambda draw: {
        "m": draw.number(60, 90),
        "h": draw.number(0.6, 0.8),
        "a": draw.number(0.7, 0.9),
        "b": draw.number(0.45, 0.55),
        "U": draw.number(3, 6),
        "K": draw.number(2.3, 3),
    },
    answer=lambda m, h, a, b, U, K: -m * h * a * U * K / (a + b),
    what="damping",
    reread=(8, "Steering into the fall"),
    mistakes=[
        Mistake(
            "front steering",
            "That is the damping of front steering. Solve the two no-slip relations again, with "
            "the front wheel straight: which way does P move now?",
            lambda m, h, a, b, U, K: m * h * b * U * K / (a + b),
        ),
        Mistake(
            "wrong lever",
            "The sign is right, but the bicycle now swings about its front contact. How far from "
            "that is P?",
            lambda m, h, a, b, U, K: -m * h * b * U * K / (a + b),
        ),
    ],
)
