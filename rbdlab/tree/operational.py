"""Operational space: the equation of motion as the end effectors feel it, Λ V̇ + μ + ρ = W."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from rbdlab.errors import SingularError
from rbdlab.numerics.anynumber import (
    Array,
    ArrayLike,
    factorize,
    forbid,
    inverse,
    is_symbolic,
    symmetric,
    tidy,
)
from rbdlab.tree.dynamics import bias_torque, gravity_torque, mass_matrix, solve_mass
from rbdlab.tree.kinematics import Frame, jacobian, jacobian_rate
from rbdlab.tree.model import Model

DIRECTIONS = ("wx", "wy", "wz", "vx", "vy", "vz")
Directions: TypeAlias = Sequence[str | int]
Links: TypeAlias = str | Sequence[str] | Mapping[str, Directions]


def operational_space(
    model: Model,
    q: ArrayLike,
    qd: ArrayLike,
    link: Links,
    frame: Frame = "body",
    directions: Directions = DIRECTIONS,
) -> tuple[Array, Array, Array]:
    """Λ, μ and ρ for a link, or stacked for a list of links.

    `directions` picks entries of each link's twist in `frame`, by name or index: the position
    alone is ("vx", "vy", "vz"). A dict {link: directions} gives each link its own. At a singular
    pose, `rb.SingularError` gives the lost direction.

    >>> from rbdlab import models
    >>> model = models.pendulum(mass=2)
    >>> Lambda, mu, rho = operational_space(model, [0], [0], "tip", directions=["vx"])
    >>> Lambda
    array([[2.]])
    """
    Lambda, J_bar = _task_inertia(model, q, link, frame, directions)
    Jd = np.concatenate(
        [jacobian_rate(model, q, qd, k, frame)[r] for k, r in _rows(link, directions)]
    )
    tau_g = gravity_torque(model, q)
    mu = J_bar.T @ (bias_torque(model, q, qd) - tau_g) - Lambda @ (Jd @ np.ravel(qd))
    return tidy(Lambda), tidy(mu), tidy(J_bar.T @ tau_g)


def consistent_inverse(
    model: Model,
    q: ArrayLike,
    link: Links,
    frame: Frame = "body",
    directions: Directions = DIRECTIONS,
) -> Array:
    """The dynamically consistent inverse J̄ = M⁻¹ Jᵀ Λ of the task's Jacobian.

    Of all joint rates that give the task's twist V, `J̄ @ V` has the least kinetic energy, and
    torques of the form (1 - Jᵀ J̄ᵀ) τ do not accelerate the task.
    """
    return tidy(_task_inertia(model, q, link, frame, directions)[1])


def task_jacobian(
    model: Model,
    q: ArrayLike,
    link: Links,
    frame: Frame = "body",
    directions: Directions = DIRECTIONS,
) -> Array:
    """The chosen rows of the links' Jacobians, stacked."""
    return np.concatenate([jacobian(model, q, k, frame)[r] for k, r in _rows(link, directions)])


def _task_inertia(
    model: Model, q: ArrayLike, link: Links, frame: Frame, directions: Directions
) -> tuple[Array, Array]:
    M, rows = mass_matrix(model, q), _rows(link, directions)
    whole = [jacobian(model, q, k, frame) for k, _ in rows]
    J = np.concatenate([J_k[r] for J_k, (_, r) in zip(whole, rows, strict=True)])
    _require_full_rank(J, whole, [f"{k}.{DIRECTIONS[i]}" for k, r in rows for i in r])
    Minv_JT = solve_mass(model, M, J.T)
    Lambda = symmetric(inverse(J @ Minv_JT))
    return Lambda, Minv_JT @ Lambda


def _rows(link: Links, directions: Directions) -> list[tuple[str, list[int]]]:
    links = [link] if isinstance(link, str) else list(link)
    if not links or len(set(links)) < len(links):
        raise ValueError(f"expected one or more different links, got {link!r}")
    return [(k, _indices(link[k] if isinstance(link, Mapping) else directions)) for k in links]


def _indices(directions: Directions) -> list[int]:
    entries = [directions] if isinstance(directions, str | int) else directions
    rows = [DIRECTIONS.index(d) if d in DIRECTIONS else d for d in entries]
    if not rows or len(set(rows)) < len(rows) or not set(rows) <= set(range(6)):
        raise ValueError(
            f"expected different directions among {DIRECTIONS} or their indices, got {directions!r}"
        )
    return [int(row) for row in rows]


def _require_full_rank(J: Array, whole: list[Array], names: list[str]) -> None:
    """Λ is as ill-conditioned as J squared, so past 1e7 it would have no digits left.

    The scale comes from the links' `whole` Jacobians: the chosen rows may all vanish together.
    """
    m, nv = J.shape
    why = f"{m} directions need {m} joints, not {nv}" if m > nv else "the pose is singular"
    floor = 1e-14 * sum((J_k * J_k).sum() for J_k in whole)
    if any(J_k.dtype == object for J_k in whole):
        if m > nv:
            raise SingularError(f"Λ does not exist: {why}. Choose fewer directions.")
        if not is_symbolic(floor):  # compiled code cannot find the direction, but can refuse
            error = SingularError(f"Λ does not exist: {why}. The plain function says how.")
            for pivot in factorize(J @ J.T).diagonal():
                never = isinstance(pivot, float | int) and pivot == 0  # known while recording
                forbid(never or pivot <= floor, lambda: error)
        return
    U, gains, _ = np.linalg.svd(J)
    if count := m - (gains**2 > floor).sum():
        lost = U[:, -1] * np.sign(U[abs(U[:, -1]).argmax(), -1])
        terms = " ".join(f"{x:+.3f} {n}" for x, n in zip(lost, names, strict=True) if abs(x) > 5e-4)
        which = "The lost direction" if count == 1 else f"One of {count} lost directions"
        raise SingularError(
            f"Λ does not exist: {why}. {which}, in which no joint moves the task, is {terms}."
            " Choose fewer directions, or another pose.",
            lost,
        )
