"""The equation of motion, τ = M q̈ + C q̇ + τ_g - Jᵀ W_ext, term by term and solved both ways."""

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike, is_symbolic, solve, tidy, zeros
from rbdlab.se3 import Ad, J, ad, inv
from rbdlab.tree.aba import aba
from rbdlab.tree.crba import crba
from rbdlab.tree.inputs import Wrenches, require_mass, state
from rbdlab.tree.loops import loop_dynamics
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import rnea


def inverse_dynamics(
    model: Model, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike, W_ext: Wrenches = None
) -> Array:
    """The joint torques for a motion. `W_ext` is {link: wrench ON it, in its own frame}.

    >>> from rbdlab import models
    >>> inverse_dynamics(models.pendulum(mass=2, length=1), [np.pi / 2], [0], [1])
    array([21.62])
    """
    return rnea(model, q, qd, qdd, W_ext).tau


def forward_dynamics(
    model: Model, q: ArrayLike, qd: ArrayLike, tau: ArrayLike, W_ext: Wrenches = None
) -> Array:
    """The joint accelerations that the torques `tau` cause.

    >>> from rbdlab import models
    >>> forward_dynamics(models.pendulum(length=1), [np.pi / 2], [0], [0])
    array([-9.81])
    """
    if getattr(model, "loops", ()):
        return loop_dynamics(model, q, qd, tau, W_ext).qdd
    q, qd, tau = state(model, q, qd=qd, tau=tau)
    if model.has_mimics:  # a mimic joint ties two branches together, which ABA cannot see
        return solve_mass(model, mass_matrix(model, q), tau - bias_torque(model, q, qd, W_ext))
    return aba(model, q, qd, tau, W_ext).qdd


def mass_matrix(model: Model, q: ArrayLike) -> Array:
    """M(q), for which the kinetic energy is `qd @ M @ qd / 2`.

    >>> from rbdlab import models
    >>> mass_matrix(models.pendulum(mass=2, length=3), [0.4])
    array([[18.]])
    """
    return crba(model, q).M


def solve_mass(model: Model, M: Array, b: Array) -> Array:
    """M⁻¹ b. If M is singular, the error names the joint that moves no mass."""
    if not is_symbolic(M):
        require_mass(M, 1e-16 * M.trace(), model.velocity_names)
    return tidy(solve(M, b))


def bias_torque(model: Model, q: ArrayLike, qd: ArrayLike, W_ext: Wrenches = None) -> Array:
    """c = C q̇ + τ_g - Jᵀ W_ext: the torques under which no joint accelerates."""
    q, qd = state(model, q, qd=qd)
    return inverse_dynamics(model, q, qd, np.zeros(model.nv), W_ext)


def gravity_torque(model: Model, q: ArrayLike) -> Array:
    """τ_g(q): the torques that hold the model still."""
    (q,) = state(model, q)
    return bias_torque(model, q, np.zeros(model.nv))


def coriolis_matrix(model: Model, q: ArrayLike, qd: ArrayLike) -> Array:
    """The C(q, q̇) of the Christoffel symbols, for which Ṁ - 2C is skew.

    It is RNEA on matrices: each body's Jacobian takes the place of its twist.
    """
    q, qd = state(model, q, qd=qd)
    none, unit = np.zeros((6, model.nv)), np.eye(model.nv)
    Ad_i_p, J_b, Jd_b, F = {}, {GROUND: none}, {GROUND: none}, {GROUND: none}
    for i, body in enumerate(model.bodies):
        p, S, I = body.parent, body.joint.S, body.I
        Ad_i_p[i] = Ad(inv(body.pose_in_parent(q[body.q])))
        J_b[i] = Ad_i_p[i] @ J_b[p] + S @ unit[body.v]
        Jd_b[i] = Ad_i_p[i] @ Jd_b[p] - ad(S @ qd[body.v]) @ (Ad_i_p[i] @ J_b[p])
        V = J_b[i] @ qd
        F[i] = I @ Jd_b[i] + (I @ ad(V) - ad(V).T @ I - J(I @ V)) / 2 @ J_b[i]

    C = zeros((model.nv, model.nv))
    for i, body in model.leaves_first():
        C[body.v] = C[body.v] + body.joint.S.T @ F[i]
        F[body.parent] = F[body.parent] + Ad_i_p[i].T @ F[i]
    return tidy(C)
