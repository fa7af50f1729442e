"""Inverse dynamics is linear in the inertias: τ = Y(q, q̇, q̈) π, with ten entries of π a body."""

import numpy as np

from rbdlab import inertia
from rbdlab.numerics.anynumber import Array, ArrayLike, array, tidy, zeros
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import rnea

# UNIT_INERTIAS[:, k] is the inertia whose parameter k is 1, with the other nine 0.
UNIT_INERTIAS = np.stack([inertia.from_parameters(unit) for unit in np.eye(10)], axis=1)


def body_regressor(V: Array, A: Array) -> Array:
    """The 6x10 matrix that turns one body's parameters into the wrench that its motion needs."""
    return UNIT_INERTIAS @ A - ad(V).T @ (UNIT_INERTIAS @ V)


def regressor(model: Model, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike) -> Array:
    """The Y for which `Y @ inertial_parameters(model)` is the torque. No inertia enters it.

    >>> from rbdlab import models
    >>> regressor(models.pendulum(), [np.pi / 2], [0], [2]).round(2) + 0
    array([[ 0.  ,  0.  ,  0.  , -9.81,  0.  ,  0.  ,  2.  ,  0.  ,  0.  ,  0.  ]])
    """
    motion = rnea(model, q, qd, qdd)  # forward pass
    Ad_i_p = {i: Ad(inv(H)) for i, H in motion.H.items()}
    Y = zeros((model.nv, len(model.bodies), 10))
    for k in range(len(model.bodies)):
        i, F = k, body_regressor(motion.V[k], motion.A[k])  # local pass: ten wrenches at once
        while i != GROUND:  # backward pass: every joint between body k and the ground carries them
            body = model.bodies[i]
            Y[body.v, k] = Y[body.v, k] + body.joint.S.T @ F
            i, F = body.parent, Ad_i_p[i].T @ F
    return tidy(Y.reshape(model.nv, 10 * len(model.bodies)))


def inertial_parameters(model: Model) -> Array:
    """π: `inertia.to_parameters` of each of `model.bodies`, one after the other."""
    return tidy(array([x for body in model.bodies for x in inertia.to_parameters(body.I)]))
