"""RNEA as people get it wrong: the torques that each usual mistake leads to."""

import numpy as np

from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.kinematics import body_poses
from rbdlab.tree.model import GROUND, Model


def faulty_rnea(
    model: Model, q: Array, qd: Array, qdd: Array, *faults: str, weights: bool = False
) -> Array:
    """The torques with the named `faults`.

    With `weights`, gravity acts on each body instead of accelerating the ground. Some faults lead
    to other torques that way.
    """
    unused = set(faults)

    def pick(right: Array | int, **wrong: Array | int) -> Array:
        unused.difference_update(wrong)
        return np.asarray(next((wrong[fault] for fault in faults if fault in wrong), right))

    g = np.array([0, 0, 0, *model.gravity]) * pick(1, no_gravity=0, gravity_sign=-1)
    A_ground = np.zeros(6) if weights else pick(-g, gravity_first=-np.roll(g, 3))
    V, A = {GROUND: np.zeros(6)}, {GROUND: A_ground}
    fall, up, W, tau = {GROUND: g}, {}, {}, {}
    parents = [int(pick(body.parent, as_chain=i - 1)) for i, body in enumerate(model.bodies)]
    H_s = body_poses(model, q)
    for i, body in enumerate(model.bodies):
        p, S, I = parents[i], body.joint.S, body.I
        H = body.pose_in_parent(q[body.q])
        Ad_i_p, V_joint = pick(Ad(inv(H)), pose_inverted=Ad(H)), S @ qd[body.v]
        V[i] = Ad_i_p @ V[p] + V_joint
        product = ad(V[i]) @ V_joint * pick(1, no_joint_product=0, joint_product_sign=-1)
        A[i] = pick(Ad_i_p @ A[p], acceleration_unmoved=A[p]) + S @ qdd[body.v] + product
        fall[i] = pick(
            Ad(inv(H)) @ fall[p],
            weight_unturned=g,
            weight_turned_back=Ad(H_s[i]) @ g,
            weight_by_parent=Ad(inv(H)) @ g,
        )
        spin = pick(-ad(V[i]).T, ad_untransposed=-ad(V[i]), ad_of_twists=ad(V[i]))
        W[i] = I @ A[i] + spin @ I @ V[i] * pick(1, no_body_product=0, body_product_sign=-1)
        if weights:
            W[i] = W[i] - pick(I @ fall[i], weight_at_origin=I[5, 5] * fall[i])
        up[i] = pick(
            Ad_i_p.T,
            wrench_right=Ad(inv(H)).T,  # even where the forward pass has the pose inverted
            not_passed_up=np.zeros((6, 6)),
            like_twists=Ad(H),
            like_twists_down=Ad_i_p,
            wrench_inverted=Ad(H).T,
            wrench_unmoved=np.eye(6),
            wrench_subtracted=-Ad_i_p.T,
        )

    F = {GROUND: np.zeros(6), **W}
    for i, body in model.leaves_first():
        p = int(pick(parents[i], parent_right=body.parent))  # even where the forward pass errs
        tau[i] = body.joint.S.T @ F[i]
        F[p] = pick(F[p], one_child=W.get(p, F[p])) + up[i] @ pick(F[i], own_wrench=W[i])
    if unused:
        raise ValueError(f"There is no fault named {unused.pop()!r}.")
    return model.assemble(tau)
