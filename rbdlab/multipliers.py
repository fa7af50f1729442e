"""Constraints g = 0 on any system with M a = F: their forces, and the way back onto them.

Point masses (`rbdlab.constraints`) and closed loops (`rbdlab.tree.loops`) both come here.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rbdlab.errors import SimulationError, SingularError
from rbdlab.numerics.anynumber import Array, Number, forbid, is_symbolic, solve
from rbdlab.numerics.redundant import lost_combinations, solve_redundant

NEARLY = 1e-3  # of a system's size: a state typed to a few decimals is meant to satisfy g = 0
CLOSED = 1e-11
ROUNDING = 1e-13  # of A Aᵀ: a constraint that adds no more than this is redundant
SINGULAR = 1e-8  # of A Aᵀ: a pose this near to a singular one is treated as that pose


@dataclass(frozen=True)
class Constraint:
    """The constraints at one state: their values g, with ġ = `rate` and g̈ = A a + `bias`."""

    g: Array
    rate: Array
    A: Array
    bias: Array


@dataclass(frozen=True)
class System:
    """What the methods below need to know, for positions q and velocities v."""

    mass: Callable[[Array], Array]  # M(q)
    constraint: Callable[[Array, Array, Number], Constraint]  # at (q, v, t), with g in metres
    moved: Callable[[Array, Array], Array]  # q after a small displacement
    nv: int
    size: float  # a typical length


def constrained(
    M: Array, F: Array, A: Array, bias: Array, rank: int | None = None, floor: float = ROUNDING
) -> tuple[Array, Array]:
    """The acceleration a and the multipliers λ with M a = F + Aᵀλ and A a + bias = 0.

    Redundant constraints share their load: of all the λ that would do, this is the shortest.

    >>> constrained(np.eye(2), np.array([3.0, -4.0]), np.array([[0.0, 1.0]]), np.zeros(1))
    (array([3., 0.]), array([4.]))
    """
    a, lam = solve(M, F), 0 * bias  # the motion if there were no constraints
    response = solve(M, A.T)  # the acceleration that each multiplier adds
    K = A @ response
    negligible = floor * K.trace() + 1e-26 / M.trace()  # all of A may be rounding noise
    for _ in range(1 if is_symbolic(K) else 2):  # a second round removes the first one's rounding
        more = solve_redundant(K, -(A @ a + bias), negligible, rank)
        a, lam = a + response @ more, lam + more
    return a, lam


def require_regular(system: System, q: Array, v: Array, t: Number, A: Array) -> None:
    """Refuse a singular pose. There, A allows velocities that no acceleration can keep allowed."""
    shortest = solve_redundant(A @ A.T, A, 100 * ROUNDING * (A * A).sum() + 1e-26)
    trial = np.sin(np.arange(1, system.nv + 1) ** 2)  # any velocity that is nothing special
    bias = system.constraint(q, v + trial - A.T @ (shortest @ trial), t).bias
    unmet = bias - shortest @ (A.T @ bias)
    forbid(unmet @ unmet > 1e-8 * (bias @ bias) + 1e-20, _singular)


def _singular() -> SingularError:
    return SingularError(
        "this is a singular pose, such as a parallelogram's flat one: the constraints lose a"
        " direction, and their forces may be unbounded. Ask for a pose beside it; `simulate` can"
        " pass through it."
    )


def on_branch(system: System, q: Array, v: Array, t: Number, rank: int) -> Constraint:
    """The constraint, in a form that carries a motion through a singular pose on its own branch.

    There, some combination of the equations A a + bias = 0 reads 0 = 0. As in l'Hôpital's rule,
    its time derivative takes its place, which is 3 Ȧ a plus the rate of the bias at constant v.
    """
    c, h = system.constraint(q, v, t), 1e-7
    ahead = system.constraint(system.moved(q, v * h), v, t + h)
    A_rate, bias_rate = (ahead.A - c.A) / h, (ahead.bias - c.bias) / h
    K = c.A @ c.A.T
    lost = lost_combinations(K, SINGULAR * K.trace(), rank)
    A = c.A + lost @ (0.3 * A_rate - c.A)  # times 0.1 s, to be of a size with the other rows
    return replace(c, A=A, bias=c.bias + lost @ (0.1 * bias_rate - c.bias))


def project(system: System, q: Array, v: Array, t: Number, rank: int) -> tuple[Array, Array]:
    """A state that has drifted a little, pushed back the way that constraint forces push."""
    M, none = system.mass(q), np.zeros(system.nv)
    for _ in range(2):  # Newton's method on g = 0
        c = system.constraint(q, v, t)
        q = system.moved(q, constrained(M, none, c.A, c.g, rank, SINGULAR)[0])
    c = system.constraint(q, v, t)
    forbid(c.g @ c.g > (1e-6 * system.size) ** 2, _lost)
    return q, v + constrained(M, none, c.A, c.rate, rank, SINGULAR)[0]


def _lost() -> SimulationError:
    return SimulationError(
        "the constraints can no longer be met: either the steps dt are too long, or the"
        " mechanism has been driven to where it locks or tears apart"
    )


def nearest(
    system: System, q: Array, t: float, free: Array | None = None, stall: float = 1e-6
) -> tuple[Array, float]:
    """The q nearby with g = 0, or with the least gap |g|, and that gap. For floats only.

    It is Newton's method, damped so as never to leap, and it changes the coordinates `free`.
    It gives up once its next step promises less than the fraction `stall` of the gap.
    """
    rest, free = np.zeros(system.nv), np.ones(system.nv) if free is None else free
    c, damping = system.constraint(q, rest, t), 1.0
    for _ in range(200):
        gap, A = float(np.linalg.norm(c.g)), c.A * free
        if gap <= 1e-14 * system.size or damping > 1e6 or not A.any():
            break
        U, gains, Vt = np.linalg.svd(A, full_matrices=False)
        brake = damping * gains[0] ** 2 * gap / system.size
        step = -(U.T @ c.g * gains / (gains**2 + brake)) @ Vt * free
        if np.linalg.norm(c.g + A @ step) > gap * (1 - stall):
            break
        trial = system.moved(q, step)
        there = system.constraint(trial, rest, t)
        if np.linalg.norm(there.g) < gap:
            q, c, damping = trial, there, damping / 2
        elif gap <= CLOSED * system.size:
            break
        else:
            damping *= 10
    return q, float(np.linalg.norm(c.g))


def independent(system: System, q: Array, t: float) -> int:
    """How many of the constraints are not redundant. For floats only.

    A singular pose has fewer than the poses around it, so one of those is asked too.
    """
    rest = np.zeros(system.nv)

    def rank(A: Array) -> int:
        return int(
            (np.linalg.svd(A, compute_uv=False) > 1e-6 * abs(A).max(initial=0) + 1e-13).sum()
        )

    A = system.constraint(q, rest, t).A
    if rank(A) == min(A.shape):
        return rank(A)
    nudge = np.random.default_rng(0).normal(size=system.nv) * 0.05 * system.size
    beside, gap = nearest(system, system.moved(q, nudge / (abs(A).max() or 1)), t)
    found = gap <= CLOSED * system.size
    return max(rank(A), rank(system.constraint(beside, rest, t).A) if found else 0)


def violated(A: Array, x: Array, error: Array, tolerance: float = NEARLY) -> Number:
    """Whether `error`, which is A x plus known terms, is more than rounding of x explains."""
    return error @ error > tolerance**2 * (A * A).sum() * (x @ x) + 1e-20
