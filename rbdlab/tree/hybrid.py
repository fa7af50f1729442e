"""Hybrid dynamics: the accelerations are known at some joints, and the torques at the others."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike, array
from rbdlab.tree import joints
from rbdlab.tree.dynamics import forward_dynamics, inverse_dynamics
from rbdlab.tree.inputs import Wrenches, state
from rbdlab.tree.model import Model


def hybrid_dynamics(
    model: Model,
    q: ArrayLike,
    qd: ArrayLike,
    qdd: ArrayLike,
    tau: ArrayLike,
    prescribed: ArrayLike,
    W_ext: Wrenches = None,
) -> tuple[Array, Array]:
    """All of (qdd, tau), from `qdd` where `prescribed` is true and `tau` where it is not.

    `prescribed` is a mask of length nv, or a list of joint names. The other entries of `qdd` and
    `tau` are not read. The cost is O(n): RNEA finds the torques that would keep the free joints
    from accelerating. What they get beyond that accelerates them as it would from rest, with no
    gravity and the prescribed joints locked, which is a job for ABA.

    >>> from rbdlab import models
    >>> qdd, tau = hybrid_dynamics(models.double_pendulum(), [0, 0], [0, 0], [1, 0], [0, 0], [1, 0])
    >>> qdd
    array([ 1., -2.])
    """
    known = prescribed_mask(model, prescribed)
    q, qd, qdd, tau = state(model, q, qd=qd, qdd=_only(known, qdd), tau=_only(~known, tau))
    spare = (tau - inverse_dynamics(model, q, qd, qdd, W_ext))[~known]
    qdd = qdd.astype(object)
    qdd[~known] = forward_dynamics(_locked(model, tuple(known)), q, np.zeros(len(spare)), spare)
    return array(qdd), array(np.where(known, inverse_dynamics(model, q, qd, qdd, W_ext), tau))


def floating_inverse_dynamics(
    model: Model, q: ArrayLike, qd: ArrayLike, qdd_joints: ArrayLike, W_ext: Wrenches = None
) -> tuple[Array, Array]:
    """All of (qdd, tau) of a floating robot, from the nv - 6 accelerations of its real joints."""
    if not model.floating or np.shape(qdd_joints) != (model.nv - 6,):
        raise ValueError(
            f"expected a model with a free root and nv - 6 accelerations, got {model!r}"
            f" and an array of shape {np.shape(qdd_joints)}"
        )
    qdd, real = [0] * 6 + list(qdd_joints), np.arange(model.nv) >= 6
    return hybrid_dynamics(model, q, qd, qdd, np.zeros(model.nv), real, W_ext)


def prescribed_mask(model: Model, prescribed: ArrayLike) -> Array:
    """A mask of length nv, from such a mask or from the names of joints."""
    single = isinstance(prescribed, str) or not np.iterable(prescribed)
    entries = [prescribed] if single else list(prescribed)
    if all(isinstance(entry, str) for entry in entries):
        mask = np.zeros(model.nv, dtype=bool)
        for name in entries:
            mask[model.joint(name).v] = True
        return mask
    if len(entries) != model.nv or not all(entry in (0, 1) for entry in entries):
        raise ValueError(
            f"prescribed must be nv = {model.nv} times True or False, or a list of joint names,"
            f" got {prescribed!r:.80}"
        )
    return np.array(entries, dtype=bool)


def _only(mask: Array, x: ArrayLike) -> ArrayLike:
    return np.where(mask, x, 0) if np.shape(x) == mask.shape else x


@lru_cache(maxsize=16)
def _locked(model: Model, known: tuple[bool, ...]) -> Model:
    links, mask = dict(model.links), np.array(known, dtype=bool)
    for body in model.bodies:
        if mask[body.v].any():
            link = links[body.name]
            links[body.name] = replace(link, joint=joints.locked(link.joint, mask[body.v]))
    return model.changed(links=links.values(), gravity=(0, 0, 0))
