"""Lagrange's equations from symbolic energies, their linearization, and their simulation.

A coordinate is a SymPy function of the time `t`, from `variables`. Equations are a column of
expressions that are zero. Any other function of time in them is a motion that is imposed.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import sympy
from sympy import Derivative, Expr, ImmutableMatrix, Matrix
from sympy.core.function import AppliedUndef

from rbdlab.errors import SingularError
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, array
from rbdlab.numerics.integrate import integrate

Coordinates: TypeAlias = Expr | Sequence[Expr]
Values: TypeAlias = Mapping[Expr, Any]

t = sympy.Symbol("t")


def variables(names: str) -> Any:
    """Functions of time: one for one name, and a tuple for several.

    >>> variables("x theta")
    (x(t), theta(t))
    """
    made = tuple(f(t) for f in sympy.symbols(names, cls=sympy.Function, seq=True))
    return made if len(made) > 1 else made[0]


def equations(E_k: Expr, E_p: Expr, q: Coordinates, Q: ArrayLike = None) -> Matrix:
    """d/dt ∂L/∂q̇ - ∂L/∂q - Q for each coordinate, with L = E_k - E_p and generalized forces Q.

    >>> x, (m, k) = variables("x"), sympy.symbols("m k")
    >>> equations(m * x.diff(t) ** 2 / 2, k * x**2 / 2, x)[0]
    k*x(t) + m*Derivative(x(t), (t, 2))
    """
    L = _single(E_k, "E_k") - _single(E_p, "E_p")
    q, rows = _coordinates(q), []
    for q_i, Q_i in zip(q, _forces(Q, len(q)), strict=True):
        momentum = L.diff(q_i.diff(t))
        rows.append(momentum.diff(t) - L.diff(q_i) - Q_i)
    if absent := [q_i for q_i in q if not L.has(q_i)]:
        raise ValueError(f"neither energy depends on the coordinate {absent[0]}")
    return Matrix(rows).expand()


def generalized_forces(q: Coordinates, loads: Iterable[tuple[ArrayLike, ArrayLike]]) -> Matrix:
    """Q = Σ (∂v/∂q̇)ᵀ f, from pairs of a point's velocity and the force on it.

    A body's angular velocity and a torque make a pair too, as do a twist and a wrench.

    >>> x, f = variables("x"), sympy.Symbol("f")
    >>> generalized_forces(x, [([2 * x.diff(t), 0], [f, 1])])
    Matrix([[2*f]])
    """
    rates = _coordinates(q).diff(t)
    Q = sympy.zeros(len(rates), 1)
    for v, f in loads:
        v, f = _column(v), _column(f)
        if len(v) != len(f):
            raise ValueError(f"a velocity of length {len(v)} is paired with a force of {len(f)}")
        if not v.has(Derivative) and v.has(*_coordinates(q)):
            raise ValueError("a load needs its point's velocity, not its position: use .diff(t)")
        Q += v.jacobian(rates).T * f
    return Q


def terms(eqs: ArrayLike, q: Coordinates) -> tuple[Matrix, Matrix]:
    """M and c, for which the equations are M q̈ + c = 0."""
    eqs, qdd = _column(eqs), _coordinates(q).diff(t, 2)
    M = eqs.jacobian(qdd)
    if not M.is_square or M.has(*qdd):
        raise ValueError(f"expected {len(qdd)} equations that are linear in the accelerations")
    return M, at(eqs, dict.fromkeys(qdd, 0))


def accelerations(eqs: ArrayLike, q: Coordinates) -> Matrix:
    """The equations solved for q̈."""
    M, c = terms(eqs, q)
    try:
        return M.LUsolve(-c)
    except ValueError:
        raise SingularError("the mass matrix is singular: some motion has no energy") from None


def at(expression: Any, values: Values) -> Any:
    """`expression` with values put in. Unlike `subs`, a value for θ leaves θ̇ as it is.

    >>> x = variables("x")
    >>> at(x * x.diff(t), {x: 3})
    3*Derivative(x(t), t)
    """
    kept = {rate: rate for rate in expression.atoms(Derivative)}
    return sympy.sympify(expression.xreplace(kept | dict(sympy.Dict(values))))


def linearize(eqs: ArrayLike, about: Values) -> Matrix:
    """The equations to first order, where the variables in `about` stay near those constants.

    >>> theta = variables("theta")
    >>> linearize([theta.diff(t, 2) + sympy.sin(theta)], {theta: sympy.pi})[0]
    -theta(t) + Derivative(theta(t), (t, 2)) + pi
    """
    eqs = _column(eqs)
    point = _resting(eqs, about)  # with every rate of these variables zero
    linear = at(eqs, point)
    for x, x0 in point.items():
        linear += at(eqs.diff(x), point) * (x - x0)
    return linear.expand()


def state_space(
    eqs: ArrayLike, q: Coordinates, about: Values, inputs: Coordinates = ()
) -> tuple[Matrix, Matrix]:
    """A and B of ẋ = A x + B u near rest at `about`, for x = (q, q̇) and u = `inputs`.

    x and u are measured from `about`, in which what is not named is zero.
    """
    q, u = _coordinates(q), _column(inputs)
    x, rate = q.col_join(q.diff(t)), q.diff(t).col_join(accelerations(eqs, q))
    if rates := [d for d in rate.atoms(Derivative) if d.expr in u]:
        raise ValueError(f"the equations hold {rates[0]}: make that rate an input in its own right")
    point = _resting(rate, {**dict.fromkeys([*q, *u], 0), **about})
    rest = at(rate, point).applyfunc(sympy.simplify)
    if any(not (entry.is_number and abs(entry) < 1e-9) for entry in rest):
        raise ValueError(f"this is no state of rest: the accelerations are {rest[len(q) :]}")
    B = rate.jacobian(u) if len(u) else sympy.zeros(len(x), 0)
    return at(rate.jacobian(x), point), at(B, point)


@dataclass(frozen=True)
class Trajectory:
    """A row for each time `t`, and a column for each coordinate."""

    t: Array
    q: Array
    qd: Array


def simulate(
    eqs: ArrayLike,
    q: Coordinates,
    q0: ArrayLike,
    qd0: ArrayLike,
    t: ArrayLike,
    parameters: Values | None = None,
    dt: float | None = None,
) -> Trajectory:
    """The motion at the times `t`. `parameters` gives every other symbol a number.

    >>> x, k = variables("x"), sympy.Symbol("k")
    >>> simulate([x.diff(t, 2) + k * x], x, [1], [0], [0, np.pi / 2], {k: 4}).q[-1].round(9)
    array([-1.])
    """
    q, given = _coordinates(q), parameters or {}
    n, values = len(q), [checks.number(x, str(symbol)) for symbol, x in given.items()]
    qdd = _numerical(ImmutableMatrix(_column(eqs)), tuple(q), tuple(given))
    rows = integrate(
        lambda t, y: array([*y[n:], *qdd(t, *y, *values)]),
        np.concatenate((checks.vector(q0, n, "q0"), checks.vector(qd0, n, "qd0"))),
        t,
        dt=dt,
    )
    return Trajectory(checks.times(t), *np.hsplit(rows, 2))


@lru_cache(maxsize=32)
def _numerical(
    eqs: ImmutableMatrix, q: tuple[Expr, ...], parameters: tuple[Expr, ...]
) -> Callable[..., list[Any]]:
    """q̈ as a Python function of (t, *q, *q̇, *parameters)."""
    arguments = {x: sympy.Dummy() for x in (*q, *(x.diff(t) for x in q), *parameters)}
    held = {d: 0 for d in eqs.atoms(Derivative) if d.expr in parameters}
    qdd = at(accelerations(eqs, q), held | arguments)
    if unknown := (qdd.free_symbols | qdd.atoms(AppliedUndef)) - {t, *arguments.values()}:
        raise ValueError(
            f"parameters must give a number for {', '.join(sorted(map(str, unknown)))}"
        )
    return sympy.lambdify([t, *arguments.values()], list(qdd), "numpy", cse=True)


def _resting(eqs: Matrix, about: Values) -> dict[Expr, Any]:
    """`about`, and zero for every time derivative of its variables."""
    return {d: 0 for d in eqs.atoms(Derivative) if d.expr in about} | dict(about)


def _column(x: ArrayLike) -> Matrix:
    entries = [sympy.sympify(entry, strict=True) for entry in np.ravel(np.array(x, dtype=object))]
    column = Matrix(len(entries), 1, entries)
    if any(symbol.name == "t" and symbol != t for symbol in column.free_symbols):
        raise ValueError("time must be lagrange.t, a Symbol('t') with no assumptions")
    return column


def _single(x: ArrayLike, name: str) -> Expr:
    column = _column(x)
    if len(column) != 1:
        raise ValueError(f"{name} must be one expression, got {len(column)}")
    return column[0]


def _forces(Q: ArrayLike, n: int) -> Matrix:
    Q = sympy.zeros(n, 1) if Q is None else _column(Q)
    if len(Q) != n:
        raise ValueError(f"Q must have an entry for each of the {n} coordinates, got {len(Q)}")
    return Q


def _coordinates(q: Coordinates) -> Matrix:
    q = _column(q)
    if not 0 < len(q) == len({x for x in q if isinstance(x, AppliedUndef) and x.args == (t,)}):
        raise ValueError(
            "the coordinates must be different functions of time, as lagrange.variables('x theta')"
            f" makes them, got {list(q)}"
        )
    return q
