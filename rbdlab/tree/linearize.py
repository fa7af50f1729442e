"""The equation of motion for small deviations from a state."""

from typing import NamedTuple

import numpy as np

from rbdlab.compiled.derivative import derivative
from rbdlab.numerics.anynumber import Array, ArrayLike, array, block, solve, zeros
from rbdlab.se3 import ad
from rbdlab.tree.dynamics import forward_dynamics, inverse_dynamics, mass_matrix, solve_mass
from rbdlab.tree.inputs import Wrenches, state
from rbdlab.tree.model import Model


class Linearization(NamedTuple):
    """ẋ = A x + B δτ, for the deviation x = (δq, δq̇)."""

    A: Array
    B: Array


def linearize(
    model: Model, q: ArrayLike, qd: ArrayLike, tau: ArrayLike, W_ext: Wrenches = None
) -> Linearization:
    """How a small deviation from this motion develops. Like `forward_dynamics`, without damping.

    δq has nv entries. For a spherical, planar or free joint it is a small twist in the child's
    frame: the child's pose is H exp(S δq).

    >>> from rbdlab import models
    >>> linearize(models.pendulum(length=1), [np.pi], [0], [0]).A  # upside down
    array([[0.  , 1.  ],
           [9.81, 0.  ]])
    """
    q, qd, tau = state(model, q, qd=qd, tau=tau)
    qdd, n = forward_dynamics(model, q, qd, tau, W_ext), model.nv

    def torque(dq: Array, qd: Array) -> Array:
        return inverse_dynamics(model, q + model.q_rate(q, dq), qd, qdd, W_ext)

    # δτ = M δq̈ + ∂τ/∂q δq + ∂τ/∂q̇ δq̇, which is cheaper than differentiating ABA
    by_q, by_qd = derivative(torque, ("dq", "qd"))(np.zeros(n), qd)
    solved = solve_mass(model, mass_matrix(model, q), np.hstack((-by_q, -by_qd, np.eye(n))))
    A = block(_drift(model, qd), np.eye(n), solved[:, :n], solved[:, n : 2 * n])
    return Linearization(A + 0, np.vstack((np.zeros((n, n)), solved[:, 2 * n :])) + 0)


def _drift(model: Model, qd: Array) -> Array:
    """δq is measured in the child's frame, so it changes at -ad(V) as the joint moves at V."""
    drift = zeros((model.nv, model.nv))
    for body in model.joints.values():
        if (S := body.joint.S).shape[1] > 1:
            drift[body.v, body.v] = -solve(S.T @ S, S.T @ ad(S @ qd[body.v]) @ S)
    return array(drift)
