"""Where the links are, and how the joints' rates move them."""

from typing import Literal, TypeAlias

import numpy as np

from rbdlab.numerics.anynumber import Array, ArrayLike, block, tidy, zeros
from rbdlab.se3 import O3, Ad, ad, inv
from rbdlab.tree.inputs import state
from rbdlab.tree.model import GROUND, Body, ByLink, Model

Frame: TypeAlias = Literal["body", "space", "aligned"]


def body_poses(model: Model, q: ArrayLike) -> dict[int, Array]:
    """H_s_i for each of `model.bodies`."""
    (q,) = state(getattr(model, "tree", model), q)
    H_s = {GROUND: np.eye(4)}
    for i, body in enumerate(model.bodies):
        H_s[i] = H_s[body.parent] @ body.pose_in_parent(q[body.q])
    return H_s


def forward_kinematics(model: Model, q: ArrayLike) -> dict[str, Array]:
    """The pose H_s_link of every link, by name.

    >>> from rbdlab import models
    >>> forward_kinematics(models.pendulum(length=2), [0])["tip"][:3, 3]
    array([ 0.,  0., -2.])
    """
    H_s = body_poses(model, q)
    return ByLink({link: tidy(H_s[i] @ H_i_link) for link, (i, H_i_link) in model.frames.items()})


def jacobian(model: Model, q: ArrayLike, link: str, frame: Frame = "body") -> Array:
    """The 6 x nv matrix J for which `J @ qd` is the link's twist.

    `frame` is "body" (the link's own), "space" (the ground's), or "aligned" (the link's origin
    and the ground's axes: only then is the linear part the usual velocity of that origin).
    """
    (q,) = state(getattr(model, "tree", model), q)
    columns, H_s_link = _joint_twists(model, q, link)
    to_frame, J = _from_body(frame, H_s_link), zeros((6, model.nv))
    for body, S in columns:
        J[:, body.v] = J[:, body.v] + to_frame @ S
    return tidy(J)


def jacobian_rate(
    model: Model, q: ArrayLike, qd: ArrayLike, link: str, frame: Frame = "body"
) -> Array:
    """The time derivative of `jacobian`: the link's twist changes at `J @ qdd + Jd @ qd`."""
    q, qd = state(getattr(model, "tree", model), q, qd=qd)
    columns, H_s_link = _joint_twists(model, q, link)
    V = sum((S @ qd[body.v] for body, S in columns), np.zeros(6))
    turning, moving = frame != "body", frame == "space"  # the link does, as seen from the frame
    V_frame = V * np.repeat([int(turning), int(moving)], 3)
    to_frame, Jd = _from_body(frame, H_s_link), zeros((6, model.nv))
    for body, S in columns:  # each axis is carried past the frame by the joints above it
        Jd[:, body.v] = Jd[:, body.v] + to_frame @ (ad(V_frame) @ S)
        V_frame = V_frame - S @ qd[body.v]
    return tidy(Jd)


def _joint_twists(model: Model, q: Array, link: str) -> tuple[list[tuple[Body, Array]], Array]:
    """From `link` down to the ground: each joint's S in the link's frame. Also H_s_link."""
    (i, H_i_link), columns = model.frame(link), []
    while i != GROUND:
        body = model.bodies[i]
        columns.append((body, Ad(inv(H_i_link)) @ body.joint.S))
        i, H_i_link = body.parent, body.pose_in_parent(q[body.q]) @ H_i_link
    return columns, H_i_link


def _from_body(frame: Frame, H_s_link: Array) -> Array:
    if frame == "body":
        return np.eye(6)
    if frame == "space":
        return Ad(H_s_link)
    if frame == "aligned":
        return block(H_s_link[:3, :3], O3, O3, H_s_link[:3, :3])
    raise ValueError(f"frame must be 'body', 'space' or 'aligned', got {frame!r}")
