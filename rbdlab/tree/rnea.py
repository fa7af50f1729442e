"""The recursive Newton-Euler algorithm: the torques that a motion needs, in O(n)."""

from dataclasses import dataclass

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.inputs import Wrenches, state, wrenches
from rbdlab.tree.model import GROUND, Model


@dataclass(frozen=True)
class RNEA:
    """All that RNEA finds. Entry i belongs to `model.bodies[i]`, in that body's own frame."""

    H: dict[int, Array]  # pose in the parent
    V: dict[int, Array]  # twist
    A: dict[int, Array]  # derivative of the twist, with the ground accelerating at -g
    W: dict[int, Array]  # wrench that the body needs from its joints
    F: dict[int, Array]  # wrench through the body's joint, from the parent; F[GROUND] holds all up
    tau: Array


def rnea(model: Model, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike, W_ext: Wrenches = None) -> RNEA:
    """Inverse dynamics, with every intermediate quantity."""
    q, qd, qdd = state(model, q, qd=qd, qdd=qdd)
    W_ext_on = wrenches(model, W_ext)
    H, Ad_i_p, W, tau = {}, {}, {}, {}
    V, A = {GROUND: np.zeros(6)}, {GROUND: np.array([0, 0, 0, *-model.gravity])}

    for i, body in enumerate(model.bodies):  # forward pass: motion, root to leaves
        p, S = body.parent, body.joint.S
        H[i] = body.pose_in_parent(q[body.q])
        Ad_i_p[i], V_joint = Ad(inv(H[i])), S @ qd[body.v]
        V[i] = Ad_i_p[i] @ V[p] + V_joint
        A[i] = Ad_i_p[i] @ A[p] + S @ qdd[body.v] + ad(V[i]) @ V_joint

    for i, body in enumerate(model.bodies):  # local pass: Newton-Euler
        W[i] = body.I @ A[i] - ad(V[i]).T @ (body.I @ V[i]) - W_ext_on[i]

    F = {GROUND: np.zeros(6), **W}
    for i, body in model.leaves_first():  # backward pass: wrenches, leaves to root
        p, S = body.parent, body.joint.S
        tau[i] = S.T @ F[i]
        F[p] = F[p] + Ad_i_p[i].T @ F[i]

    return RNEA(H, V, A, W, F, model.assemble(tau))
