"""Lecture 03: the three relations of a point mass."""

import numpy as np

from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array

FORCES = (3, "Forces")

momentum_of_an_angle = Problem(
    "momentum_of_an_angle",
    "Give the momentum that belongs to `thetad`, for a mass `m` at the polar coordinates r and θ.",
    symbols=lambda draw: {
        "m": draw.number(2.5, 4),
        "r": draw.number(1.2, 1.8),
        "rd": draw.signed(),
        "thetad": draw.signed(),
    },
    answer=lambda m, r, thetad: m * r**2 * thetad,
    what="momentum",
    reread=(3, "Kinetic energy and momentum"),
    mistakes=[
        Mistake(
            "mass times rate",
            "You multiply the rate by the mass. That rule holds only for the velocity of a point "
            "in metres per second. Which definition holds for every kind of velocity?",
            lambda m, thetad: m * thetad,
        ),
        Mistake(
            "linear momentum across the radius",
            "That is the linear momentum across the radius, which belongs to the speed r θ̇. "
            "Differentiate with respect to θ̇ itself, and mind the chain rule.",
            lambda m, r, thetad: m * r * thetad,
        ),
        Mistake(
            "momentum of the radius",
            "That is the momentum that belongs to ṙ. Which velocity were you asked about?",
            lambda m, rd: m * rd,
        ),
        Mistake(
            "energy not differentiated",
            "That is the kinetic energy. One step remains.",
            lambda m, r, rd, thetad: m * (rd**2 + (r * thetad) ** 2) / 2,
        ),
    ],
)


def _drag(c: float, v: Array) -> Array:
    return -c * np.linalg.norm(v) * v


ball_rates = Problem(
    "ball_rates",
    "Write `ball_rates(m, c, g, P)`: the rates of the position and of the momentum of a ball "
    "under gravity and drag.",
    inputs=lambda draw: {
        "m": draw.number(0.2, 0.4),
        "c": draw.number(0.02, 0.08),
        "g": np.array([0, 0, -9.81]),
        "P": draw.vector(3) * (-1) ** draw.trial,
    },
    answer=lambda m, c, g, P: (P / m, m * g + _drag(c, P / m)),
    what="pair of rates",
    reread=(3, "The three relations"),
    mistakes=[
        Mistake(
            "acceleration for the momentum's rate",
            "Your second rate is the acceleration, the rate of the velocity. At what rate does the "
            "momentum change?",
            lambda m, c, g, P: (P / m, g + _drag(c, P / m) / m),
        ),
        Mistake(
            "g taken for a force",
            "You add `g` to a force, but it is an acceleration. What is the ball's weight?",
            lambda m, c, g, P: (P / m, g + _drag(c, P / m)),
            reread=FORCES,
        ),
        Mistake(
            "gravity upwards",
            "Your ball falls upwards. The vector `g` points down already.",
            lambda m, c, g, P: (P / m, -m * g + _drag(c, P / m)),
            reread=FORCES,
        ),
        Mistake(
            "components squared",
            "You square each component of the velocity, which loses its sign. Drag points against "
            "the velocity, and only its size goes with the square of the speed.",
            lambda m, c, g, P: (P / m, m * g - c * (P / m) ** 2),
            reread=FORCES,
        ),
        Mistake(
            "drag axis by axis",
            "You work out the drag for each axis on its own, so it would change if the axes were "
            "turned. It depends on the speed, the length of the whole velocity.",
            lambda m, c, g, P: (P / m, m * g - c * abs(P / m) * P / m),
            reread=FORCES,
        ),
        Mistake(
            "linear drag",
            "Your drag is in proportion to the speed. How does the drag of the air grow?",
            lambda m, c, g, P: (P / m, m * g - c * P / m),
            reread=FORCES,
        ),
        Mistake(
            "drag of the momentum",
            "Your drag depends on the momentum. The air feels how fast the ball is, not how heavy.",
            lambda m, c, g, P: (P / m, m * g + _drag(c, P)),
            reread=FORCES,
        ),
        Mistake(
            "drag pushes",
            "Your drag pushes the ball forwards, and would add energy.",
            lambda m, c, g, P: (P / m, m * g - _drag(c, P / m)),
            reread=FORCES,
        ),
    ],
)

terminal_speed = Problem(
    "terminal_speed",
    "Give the terminal speed of a ball with m = 0.1 kg and c = 0.01 kg/m in still air.",
    answer=(0.1 * 9.81 / 0.01) ** 0.5,
    what="speed",
    unit="m/s",
    tolerance=0.005,
    reread=(3, "The three relations"),
    mistakes=[
        Mistake(
            "linear drag",
            "That would be right for a drag in proportion to the speed. How does this drag grow?",
            0.1 * 9.81 / 0.01,
            reread=FORCES,
        ),
        Mistake(
            "g taken for a force",
            "You balance the drag against g, which is an acceleration. What is the ball's weight?",
            (9.81 / 0.01) ** 0.5,
            reread=FORCES,
        ),
        Mistake(
            "a half in the drag",
            "Your drag has a factor ½, as in many books. Here the coefficient c includes it.",
            (2 * 0.1 * 9.81 / 0.01) ** 0.5,
            reread=FORCES,
        ),
    ],
)

balance_in_turning_axes = Problem(
    "balance_in_turning_axes",
    "Write `momentum_rate(P_a, f_a, w_a)`: the rate of change of a momentum's components along "
    "axes that turn at `w_a`.",
    inputs=lambda draw: {"P_a": draw.vector(3), "f_a": draw.vector(3), "w_a": draw.vector(3)},
    answer=lambda P_a, f_a, w_a: f_a - np.cross(w_a, P_a),
    terms={"the force": lambda f_a: f_a},
    what="rate",
    reread=(3, "The balance in turning axes"),
    mistakes=[
        Mistake(
            "turning axes taken for inertial",
            "That is the balance in an inertial frame. With no force it keeps the components "
            "constant, but the puck's were not. The rotation in P_s = R P_a has a derivative too.",
            lambda f_a: f_a,
        ),
        Mistake(
            "sign of the turning term",
            "Your extra term has the wrong sign. If the axes turn to the left, which way does a "
            "fixed arrow seem to turn?",
            lambda P_a, f_a, w_a: f_a + np.cross(w_a, P_a),
        ),
        Mistake(
            "Coriolis factor",
            "Your factor of two is that of the Coriolis force, which goes with the velocity "
            "relative to the table. This momentum is relative to {s}, and only its axes turn.",
            lambda P_a, f_a, w_a: f_a - 2 * np.cross(w_a, P_a),
        ),
    ],
)
