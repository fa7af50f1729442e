"""A point mass in the inertial frame {s}: position ξ, velocity v and momentum P."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, tidy
from rbdlab.numerics.integrate import integrate


def kinetic_energy(m: Number, v: ArrayLike) -> Number:
    """E_k = m vᵀv / 2.

    >>> kinetic_energy(2, [3, 0, 4])
    25.0
    """
    return tidy(momentum(m, v) @ checks.vector(v, 3, "v") / 2)


def momentum(m: Number, v: ArrayLike) -> Array:
    """P = ∂E_k/∂v = m v."""
    return tidy(checks.vector(v, 3, "v") * checks.nonnegative(m, "the mass"))


def dynamics(m: Number, P: ArrayLike, f: ArrayLike) -> tuple[Array, Array]:
    """The rates of ξ and P under the total force `f`."""
    P, f = checks.vector(P, 3, "P"), checks.vector(f, 3, "the force")
    v = P / checks.positive(m, "the mass")  # constitutive relation
    xi_dot = v  # kinematic relation
    P_dot = f  # momentum balance
    return xi_dot, P_dot


@dataclass(frozen=True)
class Trajectory:
    """A row for each time `t`: position, velocity, momentum and total force."""

    t: Array
    xi: Array
    v: Array
    P: Array
    f: Array


def simulate(
    m: float,
    xi0: ArrayLike,
    v0: ArrayLike,
    t: ArrayLike,
    force: ArrayLike | Callable[[float, Array, Array], ArrayLike] = (0, 0, 0),
    dt: float | None = None,
) -> Trajectory:
    """The motion at the times `t`, under a constant `force` or a law force(t, xi, v).

    A law is asked at times out of order, so it must have no memory.

    >>> simulate(2, [0, 0, 0], [1, 0, 0], [0, 1], force=[0, 0, -4]).xi[-1].round(9)
    array([ 1.,  0., -1.])
    """
    m = checks.positive(m, "the mass")

    def f(t: float, y: Array) -> Array:
        return checks.vector(force(t, y[:3], y[3:] / m) if callable(force) else force, 3, "force")

    rows = integrate(
        lambda t, y: np.concatenate(dynamics(m, y[3:], f(t, y))),
        np.concatenate((checks.vector(xi0, 3, "xi0"), momentum(m, checks.vector(v0, 3, "v0")))),
        t,
        dt=dt,
        observe=lambda t, y: np.concatenate((y, f(t, y))),
    )
    xi, P, forces = np.hsplit(rows, 3)
    return Trajectory(checks.times(t), xi, P / m, P, forces)
