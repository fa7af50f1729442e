"""The articulated-body algorithm: the accelerations that torques cause, in O(n)."""

from dataclasses import dataclass

import numpy as np

from rbdlab.errors import ModelError
from rbdlab.numerics.anynumber import Array, ArrayLike, inverse, symmetric
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.inputs import Wrenches, moves_mass, state, wrenches
from rbdlab.tree.model import GROUND, Model


@dataclass(frozen=True)
class ABA:
    """All that ABA finds. Entry i belongs to `model.bodies[i]`, in that body's own frame."""

    H: dict[int, Array]  # pose in the parent
    V: dict[int, Array]  # twist
    c: dict[int, Array]  # the part of A that the velocities cause
    I_A: dict[int, Array]  # articulated inertia and ...
    B: dict[int, Array]  # ... bias wrench: the wrench through joint i is I_A[i] @ A[i] + B[i]
    D: dict[int, Array]  # inertia that the joint feels
    A: dict[int, Array]  # derivative of the twist, with the ground accelerating at -g
    qdd: Array


def aba(model: Model, q: ArrayLike, qd: ArrayLike, tau: ArrayLike, W_ext: Wrenches = None) -> ABA:
    """Forward dynamics, with every intermediate quantity."""
    q, qd, tau = state(model, q, qd=qd, tau=tau)
    if model.has_mimics:
        raise ModelError("ABA needs independent joints; rb.forward_dynamics handles mimic joints")
    W_ext_on = wrenches(model, W_ext)
    H, Ad_i_p, c, I_A, B, D, K, alone, qdd = {}, {}, {}, {}, {}, {}, {}, {}, {}
    V, A = {GROUND: np.zeros(6)}, {GROUND: np.array([0, 0, 0, *-model.gravity])}

    for i, body in enumerate(model.bodies):  # velocities, root to leaves
        H[i] = body.pose_in_parent(q[body.q])
        Ad_i_p[i], V_joint = Ad(inv(H[i])), body.joint.S @ qd[body.v]
        V[i] = Ad_i_p[i] @ V[body.parent] + V_joint
        c[i] = ad(V[i]) @ V_joint
        I_A[i], B[i] = body.I, -(ad(V[i]).T @ (body.I @ V[i])) - W_ext_on[i]

    for i, body in model.leaves_first():  # articulated inertias, leaves to root
        p, S = body.parent, body.joint.S
        U = I_A[i] @ S
        D[i] = moves_mass(model, body, S.T @ U, I_A[i])
        K[i], alone[i] = inverse(D[i]) @ U.T, inverse(D[i]) @ (tau[body.v] - S.T @ B[i])
        if p != GROUND:  # the parent feels this subtree through a joint that gives way
            I_felt = symmetric(I_A[i] - U @ K[i])
            I_A[p] = I_A[p] + symmetric(Ad_i_p[i].T @ I_felt @ Ad_i_p[i])
            B[p] = B[p] + Ad_i_p[i].T @ (B[i] + I_felt @ c[i] + U @ alone[i])

    for i, body in enumerate(model.bodies):  # accelerations, root to leaves
        A_carried = Ad_i_p[i] @ A[body.parent] + c[i]
        qdd[i] = alone[i] - K[i] @ A_carried
        A[i] = A_carried + body.joint.S @ qdd[i]

    return ABA(H, V, c, I_A, B, D, A, model.assemble(qdd))
