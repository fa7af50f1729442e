"""The composite-rigid-body algorithm: the mass matrix, in O(n²) at most."""

from dataclasses import dataclass

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike, symmetric, tidy, zeros
from rbdlab.se3 import Ad, inv
from rbdlab.tree.inputs import state
from rbdlab.tree.model import GROUND, Model


@dataclass(frozen=True)
class CRBA:
    """All that CRBA finds. Entry i belongs to `model.bodies[i]`, in that body's own frame."""

    H: dict[int, Array]  # pose in the parent
    I_C: dict[int, Array]  # composite inertia: the body and all that it carries, as one
    M: Array


def crba(model: Model, q: ArrayLike) -> CRBA:
    """The mass matrix, with every intermediate quantity."""
    (q,) = state(model, q)
    H, Ad_i_p, I_C, M = {}, {}, {GROUND: np.zeros((6, 6))}, zeros((model.nv, model.nv))

    for i, body in enumerate(model.bodies):
        H[i], I_C[i] = body.pose_in_parent(q[body.q]), body.I
        Ad_i_p[i] = Ad(inv(H[i]))

    for i, body in model.leaves_first():  # weld each subtree into one body
        p = body.parent
        I_C[p] = I_C[p] + symmetric(Ad_i_p[i].T @ I_C[i] @ Ad_i_p[i])

    for i, body in enumerate(model.bodies):  # accelerate one joint alone, from rest
        j, F = i, I_C[i] @ body.joint.S
        M[body.v, body.v] = M[body.v, body.v] + body.joint.S.T @ F
        while (p := model.bodies[j].parent) != GROUND:  # every joint on the way down feels F
            j, F, below = p, Ad_i_p[j].T @ F, model.bodies[p]
            M_ji = below.joint.S.T @ F
            M[below.v, body.v] = M[below.v, body.v] + M_ji
            M[body.v, below.v] = M[body.v, below.v] + M_ji.T

    return CRBA(H, I_C, tidy(M))
