"""Point masses under any constraints g = 0, whose forces follow from virtual work.

The positions `xi` are one point, or a row for each mass, in the plane or in space. The last axis
points up. A constraint is a function g(xi), or g(xi, t) if it moves, that returns what must be
zero: one number or a list of them. Write it with NumPy's functions; its derivatives are exact.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from rbdlab import multipliers
from rbdlab.errors import ModelError, SimulationError, SingularError
from rbdlab.multipliers import CLOSED, NEARLY, Constraint, System, constrained, violated
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import (
    Array,
    ArrayLike,
    Number,
    array,
    is_float,
    is_symbolic,
    sqrt,
    tidy,
    where,
    zeros,
)
from rbdlab.numerics.integrate import integrate
from rbdlab.numerics.redundant import REGULAR
from rbdlab.numerics.taylor import Taylor, lift

Function: TypeAlias = Callable[..., ArrayLike]


@dataclass(frozen=True)
class Solution:
    """Accelerations and constraint forces, shaped like `xi`, and a multiplier for each g."""

    a: Array
    f_c: Array
    multipliers: Array


@dataclass(frozen=True)
class Trajectory:
    """A row for each time `t`. `g` holds the constraints' values, which ought to be zero."""

    t: Array
    xi: Array
    v: Array
    f_c: Array
    multipliers: Array
    g: Array


def derivatives(g: Function, xi: ArrayLike, v: ArrayLike, t: Number = 0) -> Constraint:
    """g, its gradients as the rows of A, and the rest of its first two time derivatives.

    >>> derivatives(lambda xi: xi @ xi - 25, [3, -4], [4, 3])
    Constraint(g=array([0.]), rate=array([0.]), A=array([[ 6., -8.]]), bias=array([50.]))
    """
    xi, v = _state(xi, v)
    # Each coordinate coasts: it moves at its rate with no acceleration, so g̈ is the bias.
    pairs = enumerate(zip(xi.ravel().tolist(), v.ravel().tolist(), strict=True))
    coasting = np.reshape(array([Taylor(x, rate, 0, {k: 1}) for k, (x, rate) in pairs]), xi.shape)
    rows = _evaluate(g, coasting, Taylor(checks.number(t, "t"), 1))
    A = zeros((len(rows), xi.size))
    for i, row in enumerate(rows):
        A[i, list(row.gradient)] = list(row.gradient.values())
    value, rate, bias = array([(row.value, row.rate, row.second) for row in rows]).T
    return Constraint(checks.vector(value, len(rows), "g"), rate, array(A), bias)


def dynamics(
    m: ArrayLike,
    g: Function,
    xi: ArrayLike,
    v: ArrayLike,
    force: ArrayLike = None,
    t: Number = 0,
    gravity: Number = 9.81,
) -> Solution:
    """The constraint forces f_c = Aᵀλ on the masses `m`, under gravity and a further `force`.

    >>> dynamics(2, lambda xi: xi @ xi - 1, [0, -1], [3, 0]).f_c  # weight plus m v² / ρ
    array([ 0.  , 37.62])
    """
    xi, v = _state(xi, v)
    masses = _masses(m, xi)
    system = _system(masses, g, xi)
    if is_float(xi) and is_float(v) and is_float(derivatives(g, xi, v, t).g):
        xi, v = _start(system, xi, v, t)
    c = derivatives(g, xi, v, t)
    if len(c.g) > 1 and not (is_symbolic(c.A) or is_symbolic(c.bias)):
        multipliers.require_regular(system, xi.ravel(), v.ravel(), t, _in_metres(c)[0].A)
    return _solve(masses, c, _active(masses, force, gravity), None)


def _solve(masses: Array, c: Constraint, F: Array, rank: int | None) -> Solution:
    unit, slopes = _in_metres(c)
    a, lam = constrained(np.diag(masses.ravel()), F.ravel(), unit.A, unit.bias, rank)
    return Solution(
        tidy(a.reshape(F.shape)), tidy((lam @ unit.A).reshape(F.shape)), tidy(lam / slopes)
    )


def simulate(
    m: ArrayLike,
    g: Function,
    xi0: ArrayLike,
    v0: ArrayLike,
    t: ArrayLike,
    force: ArrayLike | Function = None,
    dt: float | None = None,
    *,
    gravity: float = 9.81,
    project: bool = True,
) -> Trajectory:
    """The motion at the times `t`, under gravity and a constant `force` or a law force(t, xi, v).

    After each step the state is put back onto the constraints; `project=False` lets it drift.
    The start must satisfy them, to three digits: see `assemble`.

    >>> run = simulate(1, lambda xi: xi @ xi - 1, [1, 0], [0, 0], [0, 2.3678419476 / 4])
    >>> run.f_c[-1].round(6) + 0
    array([ 0.  , 29.43])
    """
    (xi0, v0), t = _state(xi0, v0), checks.times(t)
    masses = _masses(m, xi0)
    system = _system(masses, g, xi0)
    xi0, v0 = _start(system, xi0, v0, t[0])

    def active(t: float, xi: Array, v: Array) -> Array:
        given = force(t, xi.copy(), v.copy()) if callable(force) else force
        return _active(masses, given, gravity)

    def rate(rank: int, t: float, y: Array) -> Array:
        xi, v = y[:-1].reshape(2, *xi0.shape)
        a = _acceleration(system, xi.ravel(), v.ravel(), t, active(t, xi, v).ravel(), rank)
        return np.concatenate((v.ravel(), a, [1]))

    def projected(rank: int, y: Array) -> Array:
        q, v = y[:-1].reshape(2, -1)
        return np.concatenate((*multipliers.project(system, q, v, y[-1], rank), y[-1:]))

    def observe(rank: int, t: float, y: Array) -> Array:
        xi, v = y[:-1].reshape(2, *xi0.shape)
        c = derivatives(g, xi, v, t)
        now = _solve(masses, c, active(t, xi, v), rank)
        return np.concatenate((y[:-1], now.f_c.ravel(), now.multipliers, c.g))

    def follow(rank: int) -> Array:
        y0 = np.concatenate((xi0.ravel(), v0.ravel(), t[:1]))  # a clock tells `projected` the time
        cure = partial(projected, rank) if project else lambda y: y
        shown = partial(observe, rank)
        return integrate(partial(rate, rank), y0, t, dt=dt, project=cure, observe=shown)

    try:  # much the faster way for many masses, unless they meet a singular pose
        rows = follow(REGULAR)
    except (SingularError, SimulationError):
        rows = follow(multipliers.independent(system, xi0.ravel(), t[0]))
    motion, per_constraint = np.hsplit(rows, [3 * xi0.size])
    xi, v, f_c = (x.reshape(len(t), *xi0.shape) for x in np.hsplit(motion, 3))
    return Trajectory(t, xi, v, f_c, *np.hsplit(per_constraint, 2))


def _acceleration(system: System, q: Array, v: Array, t: float, F: Array, rank: int) -> Array:
    if rank == REGULAR:
        c, floor = system.constraint(q, v, t), multipliers.SINGULAR
    else:
        c, floor = multipliers.on_branch(system, q, v, t, rank), multipliers.ROUNDING
    return constrained(system.mass(q), F, c.A, c.bias, rank, floor)[0]


def assemble(
    m: ArrayLike, g: Function, xi: ArrayLike, v: ArrayLike, t: float = 0
) -> tuple[Array, Array]:
    """Positions near `xi` with g = 0, and what is left of `v` once the constraints have caught it.

    >>> assemble(1, lambda xi: xi @ xi - 1, [0, -2], [1, 1])
    (array([ 0., -1.]), array([1., 0.]))
    """
    xi, v = _state(xi, v)
    return _assemble(_system(_masses(m, xi), g, xi), xi, v, t)


def _assemble(system: System, xi: Array, v: Array, t: float) -> tuple[Array, Array]:
    q, gap = multipliers.nearest(system, xi.ravel(), t)
    if not gap <= CLOSED * system.size:
        raise ModelError(
            f"found no positions near these that satisfy the constraints: a gap of {gap:.3g} m"
            " stays. Either the constraints contradict each other, or the guess is too far off."
        )
    c = system.constraint(q, v.ravel(), t)
    change, _ = constrained(system.mass(q), np.zeros(len(q)), c.A, c.rate)
    return q.reshape(xi.shape), v + change.reshape(v.shape)


def _start(system: System, xi: Array, v: Array, t: float) -> tuple[Array, Array]:
    """The state without its rounding errors. One that is really off the constraints is refused."""
    c = system.constraint(xi.ravel(), v.ravel(), t)
    advice = "rb.constraints.assemble(m, g, xi, v) finds a state nearby that is allowed."
    if not c.A.any(axis=1).all():
        raise ModelError(
            f"constraint {c.A.any(axis=1).argmin()} has no gradient here, so its force has no"
            " direction. It must depend on the positions, and change sign where it holds."
        )
    if abs(c.g).max() > NEARLY * min(system.size, 1):
        k = abs(c.g).argmax()
        raise ValueError(
            f"the positions miss constraint {k} by about {abs(c.g[k]):.3g} m. {advice}"
        )
    if violated(c.A, v.ravel(), c.rate):
        k = abs(c.rate).argmax()
        raise ValueError(
            f"the velocities leave constraint {k} at {abs(c.rate[k]):.3g} m/s. {advice}"
        )
    return _assemble(system, xi, v, t)


def _system(masses: Array, g: Function, xi: Array) -> System:
    def constraint(q: Array, v: Array, t: Number) -> Constraint:
        return _in_metres(derivatives(g, q.reshape(xi.shape), v.reshape(xi.shape), t))[0]

    M = np.diag(masses.ravel())
    size = max(float(abs(xi).max()), 0.01) if is_float(xi) else 1
    return System(lambda q: M, constraint, np.add, xi.size, size)


def _in_metres(c: Constraint) -> tuple[Constraint, Array]:
    """Each g divided by its slope, so that it does not matter how the user has scaled it."""
    if is_symbolic(c.A):
        return c, np.ones(len(c.g), dtype=int)
    slopes = array([sqrt(where(row @ row > 0, row @ row, 1)) for row in c.A])
    return Constraint(c.g / slopes, c.rate / slopes, c.A / slopes[:, None], c.bias / slopes), slopes


def _evaluate(g: Function, xi: Array, t: Taylor) -> list[Taylor]:
    if not callable(g):
        raise TypeError(f"g must be one function, which may return a list, got {g!r:.60}")
    needed = [
        p.name
        for p in inspect.signature(g).parameters.values()
        if p.default is p.empty or p.name == "t"
    ]
    if len(needed) < 2:
        result = g(xi)
    elif needed[0] == "t":
        result = g(t, xi)
    else:
        result = g(xi, t)
    parts = result if isinstance(result, (list, tuple)) else [result]
    rows = [lift(x) for part in parts for x in np.ravel(part)]
    if result is None or not rows:
        raise ValueError(f"g must return what is to be zero, a number or a list, got {result!r}")
    return rows


def _state(xi: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
    shape = np.shape(xi)
    if len(shape) not in (1, 2) or 0 in shape or shape[-1] > 3:
        raise ValueError(f"xi must be a point, or a row of 2 or 3 for each mass, got shape {shape}")
    return checks.matrix(xi, shape, "xi"), checks.matrix(v, shape, "v")


def _masses(m: ArrayLike, xi: Array) -> Array:
    """The mass that goes with each coordinate."""
    n = xi.size // xi.shape[-1]
    each = checks.vector(m if np.ndim(m) else [m] * n, n, "m")
    each = array([checks.positive(mass, "a mass") for mass in each])
    return np.repeat(each, xi.shape[-1]).reshape(xi.shape)


def _active(masses: Array, force: ArrayLike, gravity: Number) -> Array:
    """The weights, plus a `force` that is the same for all masses or has a row for each."""
    up = np.eye(masses.shape[-1], dtype=int)[-1]
    weight = masses * (up * -checks.number(gravity, "gravity"))
    if force is None:
        return weight
    return weight + checks.matrix(force, masses.shape[-max(np.ndim(force), 1) :], "force")
