"""Sums over all bodies: mass, centre of mass, energies and momentum.

They count what moves. A link that is fixed to the ground is part of the ground.
"""

import numpy as np

from rbdlab.errors import ModelError
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, tidy
from rbdlab.se3 import coAd, translation
from rbdlab.so3 import untilde
from rbdlab.tree.kinematics import body_poses
from rbdlab.tree.model import Model
from rbdlab.tree.rnea import rnea


def total_mass(model: Model) -> Number:
    """The mass of all that moves."""
    return tidy(sum(body.I[5, 5] for body in model.bodies))


def center_of_mass(model: Model, q: ArrayLike) -> Array:
    """The centre of mass of all that moves, in {s}."""
    m = total_mass(model)
    if isinstance(m, float) and m == 0:
        raise ModelError("the model moves no mass, so it has no centre of mass")
    return tidy(_first_moment(model, q) / m)


def _first_moment(model: Model, q: ArrayLike) -> Array:
    H_s, moment = body_poses(model, q), np.zeros(3)
    for i, body in enumerate(model.bodies):
        moment = moment + H_s[i][:3] @ [*untilde(body.I[:3, 3:]), body.I[5, 5]]  # H (m c, m)
    return moment


def potential_energy(model: Model, q: ArrayLike) -> Number:
    """The energy in gravity, which is zero with the centre of mass level with the origin."""
    return tidy(-model.gravity @ _first_moment(model, q))


def kinetic_energy(model: Model, q: ArrayLike, qd: ArrayLike) -> Number:
    """The sum of Vᵀ I V / 2 over the bodies.

    >>> from rbdlab import models
    >>> kinetic_energy(models.pendulum(mass=2, length=1), [0], [3])
    9.0
    """
    V = rnea(model.tree, q, qd, np.zeros(model.nv)).V
    return tidy(sum(V[i] @ (body.I @ V[i]) for i, body in enumerate(model.bodies)) / 2)


def total_energy(model: Model, q: ArrayLike, qd: ArrayLike) -> Number:
    """Kinetic plus potential energy."""
    return kinetic_energy(model, q, qd) + potential_energy(model, q)


def momentum(model: Model, q: ArrayLike, qd: ArrayLike, about: ArrayLike = None) -> Array:
    """The total momentum (L, p) in the axes of {s}, with L about a point: the centre of mass
    unless `about` names another."""
    H_s, V = body_poses(model, q), rnea(model.tree, q, qd, np.zeros(model.nv)).V
    P_s = sum((coAd(H_s[i]) @ (body.I @ V[i]) for i, body in enumerate(model.bodies)), np.zeros(6))
    point = center_of_mass(model, q) if about is None else np.asarray(about)
    return tidy(coAd(translation(-point)) @ P_s)
