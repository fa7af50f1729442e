"""The dynamics of closed loops: the tree's equation of motion, M q̈ + c = τ + Aᵀλ, with g̈ = 0."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rbdlab import se3
from rbdlab.errors import SingularError
from rbdlab.multipliers import (
    ROUNDING,
    Constraint,
    constrained,
    independent,
    on_branch,
    project,
    require_regular,
    violated,
)
from rbdlab.numerics.anynumber import (
    Array,
    ArrayLike,
    array,
    forbid,
    is_float,
    is_symbolic,
    tidy,
)
from rbdlab.numerics.redundant import solve_redundant
from rbdlab.tree.assembly import Joints, allowed, joint_mask
from rbdlab.tree.crba import crba
from rbdlab.tree.cuts import as_system, loop_constraint, per_cut, size, stiffening, tree_state
from rbdlab.tree.inputs import Wrenches, require_mass
from rbdlab.tree.kinematics import forward_kinematics
from rbdlab.tree.model import Model
from rbdlab.tree.rnea import rnea


@dataclass(frozen=True)
class LoopDynamics:
    """A motion with its causes. The tree alone moves alike under `tau` and `W_ext=W_cut`."""

    qdd: Array
    tau: Array
    f: Array  # a row for each loop: the force of link a on link b, in the axes of {s}
    W_cut: dict[str, Array]  # the cuts' wrench on each of their links, in that link's frame


def loop_dynamics(
    model: Model, q: ArrayLike, qd: ArrayLike, tau: ArrayLike, W_ext: Wrenches = None
) -> LoopDynamics:
    """Forward dynamics, with the forces in the cuts.

    Where constraints are redundant, rigid bodies leave their forces open: these are the least.

    >>> from rbdlab import linkages
    >>> upright = [np.pi / 2, -np.pi / 2, -np.pi / 2]
    >>> loop_dynamics(linkages.four_bar(1, 2, 1, 2), upright, [0, 0, 0], [0, 0, 0]).f.round(9) + 0
    array([[ 0.  ,  0.  , 19.62]])
    """
    q, qd, tau = tree_state(model, q, qd=qd, tau=tau)
    q, qd, cut = _closed(model, q, qd)
    qdd, lam = accelerations(model, q, qd, tau, W_ext, cut)
    return LoopDynamics(tidy(qdd), tau, *_cut_forces(model, q, lam))


def accelerations(
    model: Model,
    q: Array,
    qd: Array,
    tau: Array,
    W_ext: Wrenches,
    cut: Constraint,
    rank: int | None = None,
) -> tuple[Array, Array]:
    """q̈ and λ, from the tree's M and c and the constraint of the cuts."""
    M, c = crba(model.tree, q).M, rnea(model.tree, q, qd, 0 * qd, W_ext).tau
    m_AT = stiffening(model, cut.A)  # adds m Aᵀ g̈, which is zero, to the equation of motion
    M, c = M + m_AT @ cut.A, c + m_AT @ cut.bias
    if not is_symbolic(M):
        require_mass(M, 1e-16 * M.trace(), model.velocity_names)
    return constrained(M, tau - c, cut.A, cut.bias, rank)


def loop_inverse_dynamics(
    model: Model,
    q: ArrayLike,
    qd: ArrayLike,
    qdd: ArrayLike,
    motors: Joints,
    W_ext: Wrenches = None,
) -> LoopDynamics:
    """The torques with which the joints named in `motors` cause a motion; the others have none.

    `rb.assemble_acceleration` completes a `qdd`. Surplus motors share the work, with the least
    sum of squared torques.

    >>> from rbdlab import linkages
    >>> model, still = linkages.four_bar(1, 2, 1, 2), [0, 0, 0]
    >>> loop_inverse_dynamics(model, [1, -1, 1 - np.pi], still, still, "crank").tau.round(4)
    array([15.9011,  0.    ,  0.    ])
    """
    q, qd, qdd = tree_state(model, q, qd=qd, qdd=qdd)
    q, qd, cut = _closed(model, q, qd)
    A, B = cut.A, np.eye(model.nv)[:, joint_mask(model, motors)]
    needed = rnea(model.tree, q, qd, qdd, W_ext).tau  # what motors and cuts must give: B u + Aᵀλ
    by_cuts = solve_redundant(A @ A.T, A, ROUNDING * (A * A).sum() + 1e-26)
    P = np.eye(model.nv) - A.T @ by_cuts  # keeps the part of a torque that no cut can give
    tau = B @ solve_redundant(B.T @ P @ B, B.T @ P @ needed, 1e-12)
    if not is_symbolic(needed):
        forbid(violated(A, abs(qdd) + qd * qd, A @ qdd + cut.bias), _opening)
        missing = P @ (needed - tau)
        forbid(missing @ missing > 1e-12 * (needed @ needed) + 1e-20, lambda: _too_few(motors))
    return LoopDynamics(qdd, tidy(tau), *_cut_forces(model, q, by_cuts @ (needed - tau)))


def integration(
    model: Model, q0: Array, qd0: Array
) -> tuple[Array, Array, Callable[..., Array], Callable[[Array], Array]]:
    """For `simulate`: the exact start, forward dynamics, and the projection of y = (q, qd).

    Within a step the loops are a little open, and a redundant constraint would seem to count.
    So the independent ones are counted once, at the start.
    """
    if not is_float(loop_constraint(model, q0, qd0).rate):
        raise ValueError("a simulation needs numbers, not symbols, in its model and its start")
    q0, qd0 = allowed(model, q0, qd0)
    return q0, qd0, *_with_rank(model, independent(as_system(model), q0, 0))


@lru_cache(maxsize=16)  # the same functions need not be compiled again
def _with_rank(model: Model, rank: int) -> tuple[Callable[..., Array], Callable[[Array], Array]]:
    system, nq = as_system(model), model.nq

    def forward(model: Model, q: Array, qd: Array, tau: Array, W_ext: Wrenches) -> Array:
        return accelerations(model, q, qd, tau, W_ext, on_branch(system, q, qd, 0, rank), rank)[0]

    return forward, lambda y: np.concatenate(project(system, y[:nq], y[nq:], 0, rank))


def _closed(model: Model, q: Array, qd: Array) -> tuple[Array, Array, Constraint]:
    """The state and its constraint. Compiled code cannot mend a state, so it asks for more."""
    cut = loop_constraint(model, q, qd)
    if is_symbolic(cut.rate):
        return q, qd, cut
    opened = (cut.g @ cut.g > (1e-8 * size(model)) ** 2) | violated(cut.A, qd, cut.rate, 1e-8)
    if is_float(cut.rate) and opened:
        q, qd = allowed(model, q, qd)
        cut = loop_constraint(model, q, qd)
    else:
        forbid(opened, _open)
    require_regular(as_system(model), q, qd, 0, cut.A)
    return q, qd, cut


def _cut_forces(model: Model, q: Array, lam: Array) -> tuple[Array, dict[str, Array]]:
    H_s, forces = forward_kinematics(model, q), per_cut(model, lam)
    W: dict[str, Array] = {}
    for cut, pins in zip(model.loops, forces, strict=True):
        for link, sign in (cut.link_a, -1), (cut.link_b, 1):
            for point, f in zip(cut.points, pins, strict=True):
                W[link] = W.get(link, 0) + se3.wrench(H_s[link][:3, :3].T @ f * sign, point)
    return tidy(array([pins.sum(axis=0) for pins in forces]).reshape(-1, 3)), W


def _open() -> ValueError:
    return ValueError("q or qd opens a loop: see rb.assemble and rb.assemble_velocity")


def _opening() -> ValueError:
    return ValueError(
        "qdd opens a loop. rb.assemble_acceleration(model, q, qd, qdd, hold=motors) finds the"
        " accelerations of the other joints."
    )


def _too_few(motors: Joints) -> SingularError:
    return SingularError(
        f"the motors {motors!r} cannot cause this motion: they are fewer than the degrees of"
        " freedom, or at a dead point, where the mechanism can move while they stand still."
    )
