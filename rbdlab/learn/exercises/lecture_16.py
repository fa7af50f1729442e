"""Lecture 16: identification."""

import numpy as np

from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.numerics.anynumber import Array

G = 9.81


def _row(q: float, qd: float, qdd: float) -> Array:
    return np.array([qdd, -G * np.cos(q), -G * np.sin(q), qd, np.sign(qd)])


lopsided_regressor = Problem(
    "lopsided_regressor",
    "Write `lopsided_regressor(q, qd, qdd)`: the five factors of (Jyy, mx, mz, b, c) in τ.",
    inputs=lambda draw: {
        "q": draw.signed(),
        "qd": (-1) ** draw.trial * draw.number(1.3, 3),
        "qdd": draw.signed(),
    },
    answer=_row,
    what="row",
    reread=(16, "Linear in the parameters"),
    mistakes=[
        Mistake(
            "g left out",
            "Your gravity entries lack g. The parameters mx and mz are in kg m, and all that is "
            "known belongs in the row.",
            lambda q, qd, qdd: _row(q, qd, qdd) / [1, G, G, 1, 1],
        ),
        Mistake(
            "gravity's torque in place of the motor's",
            "Your gravity entries give the torque that gravity exerts. The motor must cancel it: "
            "is its share +∂E_p/∂q or −∂E_p/∂q?",
            lambda q, qd, qdd: _row(q, qd, qdd) * [1, -1, -1, 1, 1],
        ),
        Mistake(
            "mz taken for S",
            "Your third entry is the factor of S = m r, where r is measured downward. The link's "
            "z axis points up at q = 0, so which sign has mz for a hanging pendulum?",
            lambda q, qd, qdd: _row(q, qd, qdd) * [1, 1, -1, 1, 1],
        ),
        Mistake(
            "turned the wrong way",
            "Check the factor of mx. Does a positive turn about y lift a point on the x axis, or "
            "lower it?",
            lambda q, qd, qdd: _row(q, qd, qdd) * [1, -1, 1, 1, 1],
        ),
        Mistake(
            "sine and cosine swapped",
            "Your gravity entries have changed places. At q = 0, which of x and z gives the weight "
            "a lever about the y axis?",
            lambda q, qd, qdd: _row(q, qd, qdd)[[0, 2, 1, 3, 4]],
        ),
        Mistake(
            "friction helps the motor",
            "With your signs, friction lowers the torque that a motion needs. Friction acts "
            "against q̇, so in which direction must the motor push to overcome it?",
            lambda q, qd, qdd: _row(q, qd, qdd) * [1, 1, 1, -1, -1],
        ),
    ],
)


def _base(m: Array, r: Array, Jc: Array, l: float) -> Array:
    S, J = m * r, Jc + m * r**2
    return np.array([S[0] + m[1] * l, J[0] + m[1] * l**2, S[1], J[1]])


def _two_links(draw: Draw) -> dict[str, object]:
    ranges = {"m": (1.2, 3), "r": (0.2, 0.5), "Jc": (0.02, 0.1)}
    pairs = {name: np.array([draw.number(*x), draw.number(*x)]) for name, x in ranges.items()}
    return {**pairs, "l": draw.number(0.6, 0.9)}


pendulum_base = Problem(
    "pendulum_base",
    "Write `pendulum_base(m, r, Jc, l)`: the four base parameters of a double pendulum.",
    inputs=_two_links,
    answer=_base,
    what="base parameters",
    reread=(16, "Base parameters"),
    mistakes=[
        Mistake(
            "lower mass not handed over",
            "Your first two numbers describe the upper link alone. What does the shoulder carry "
            "at the elbow, even if the lower link's first and second moments are zero?",
            lambda m, r, Jc: _base(m, r, Jc, 0),
        ),
        Mistake(
            "moments about the centres of mass",
            "You use `Jc` as it stands. The torque is linear in the moment of inertia about the "
            "joint: what does the parallel-axis theorem add?",
            lambda m, r, Jc, l: _base(m, r, Jc - m * r**2, l),
        ),
        Mistake(
            "lower mass at its own centre",
            "You hand the lower link's mass over at the distance l + r, which holds only for a "
            "straight elbow. Which point of the lower link never moves in the upper one?",
            lambda m, r, Jc, l: _base(m, r, Jc, l + r[1]),
        ),
    ],
)


def _equations(draw: Draw) -> dict[str, Array]:
    Y = np.array([draw.vector(3) for _ in range(8)])
    return {"Y": Y, "tau": Y @ draw.vector(3) + 0.3 * draw.vector(8)}


def _fit(Y: Array, tau: Array, lost: int = 3, power: float = 0.5) -> tuple[Array, Array]:
    beta = np.linalg.lstsq(Y, tau)[0]
    variance = np.sum((tau - Y @ beta) ** 2) / (len(tau) - lost)
    return beta, (variance * np.linalg.inv(Y.T @ Y).diagonal()) ** power


def _fit_each_alone(Y: Array, tau: Array) -> tuple[Array, Array]:
    beta, stderr = _fit(Y, tau)
    return beta, stderr / np.sqrt(np.linalg.inv(Y.T @ Y).diagonal() * (Y**2).sum(axis=0))


fit_with_errors = Problem(
    "fit_with_errors",
    "Write `fit_with_errors(Y, tau)`: the least-squares estimate and its standard errors.",
    inputs=_equations,
    answer=lambda Y, tau: _fit(Y, tau),
    what="result",
    reread=(16, "Least squares"),
    mistakes=[
        Mistake(
            "divided by N",
            "Your standard errors are a little too small. The fit has absorbed part of the noise: "
            "in how many directions can the residual still point?",
            lambda Y, tau: _fit(Y, tau, lost=0),
        ),
        Mistake(
            "divided by N − 1",
            "N − 1 is right for a mean, which is a fit of one parameter. How many are fitted here?",
            lambda Y, tau: _fit(Y, tau, lost=1),
        ),
        Mistake(
            "variances returned",
            "You return the diagonal of the covariance. Which unit has it, and which should a "
            "standard error have?",
            lambda Y, tau: _fit(Y, tau, power=1),
        ),
        Mistake(
            "σ left out",
            "Your standard errors would be the same for a noisy sensor and a perfect one. Where in "
            "the recording does the size of the noise show?",
            lambda Y, tau: (_fit(Y, tau)[0], np.sqrt(np.linalg.inv(Y.T @ Y).diagonal())),
        ),
        Mistake(
            "diagonal inverted",
            "You invert the diagonal of YᵀY. That is the error that each parameter would have if "
            "all the others were known. Invert the matrix first.",
            _fit_each_alone,
        ),
    ],
)

acceleration_noise = Problem(
    "acceleration_noise",
    "Write `acceleration_noise(bits, rate)`: the standard deviation of a second difference.",
    inputs=lambda draw: {"bits": draw.integer(10, 16), "rate": draw.number(200, 1000)},
    answer=lambda bits, rate: 2 * np.pi / 2**bits / np.sqrt(2) * rate**2,
    what="noise",
    reread=(16, "Noise and filtering"),
    mistakes=[
        Mistake(
            "a whole count taken for σ",
            "You take one count for the angle's standard deviation. The rounding error is spread "
            "evenly over one count: what is its variance?",
            lambda bits, rate: 2 * np.pi / 2**bits * np.sqrt(6) * rate**2,
        ),
        Mistake(
            "standard deviations added",
            "You add the three readings' standard deviations, 1 + 2 + 1. For independent errors, "
            "which quantities add?",
            lambda bits, rate: 2 * np.pi / 2**bits / np.sqrt(12) * 4 * rate**2,
        ),
        *(
            Mistake(
                f"count in {unit}",
                f"Your count is measured in {unit}. How many radians has one turn?",
                lambda bits, rate, turn=turn: turn / 2**bits / np.sqrt(2) * rate**2,
            )
            for unit, turn in (("turns", 1), ("degrees", 360))
        ),
        Mistake(
            "differentiated once",
            "Your result is in rad/s. How often does Δt divide a second difference?",
            lambda bits, rate: 2 * np.pi / 2**bits / np.sqrt(2) * rate,
        ),
    ],
)
