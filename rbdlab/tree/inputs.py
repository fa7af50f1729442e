"""The door of the tree algorithms: what they are given is checked here, once."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from rbdlab.errors import FrameError, ModelError, SingularError
from rbdlab.framed import Wrench
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import (
    Array,
    ArrayLike,
    Number,
    array,
    factorize,
    forbid,
    is_float,
    is_symbolic,
)
from rbdlab.se3 import coAd
from rbdlab.tree.model import GROUND, Body, Model

Wrenches: TypeAlias = Mapping[str, ArrayLike] | None


def state(model: Model, q: ArrayLike, **rates: ArrayLike) -> list[Array]:
    """`q` and the named vectors of length nv, as arrays, for a model without loops."""
    if not isinstance(model, Model):
        raise TypeError(f"the first argument must be an rb.Model, got {model!r:.80}")
    if model.loops:
        raise ModelError(
            "this function is for trees, and would ignore the model's closed loop."
            " For the tree with the loop cut open, pass model.tree."
        )
    try:
        q = checks.vector(q, model.nq, "q")
        return [q, *(checks.vector(x, model.nv, name) for name, x in rates.items())]
    except ValueError as error:
        names = ", ".join(list(model.joints)[:10]) + (", ..." if len(model.joints) > 10 else "")
        sizes = f"nq = {model.nq} and nv = {model.nv}, for the joints {names}"
        raise ValueError(f"{error}. The model has {sizes}.") from None


def wrenches(model: Model, W_ext: Wrenches) -> dict[int, Array]:
    """The external wrench on each body, in its own frame, from those on links."""
    W = dict.fromkeys(range(GROUND, len(model.bodies)), np.zeros(6))
    if W_ext is None:
        return W
    if not isinstance(W_ext, Mapping):
        raise ValueError("W_ext must be a dict {link's name: wrench on that link, in its frame}")
    for link, W_link in W_ext.items():
        i, H_i_link = model.frame(link)
        if isinstance(W_link, Wrench) and not W_link.on == W_link.frame == link:
            raise FrameError(
                f"W_ext[{link!r}] must act on {{{link}}} and be expressed there, but it acts"
                f" on {{{W_link.on}}} and is expressed in {{{W_link.frame}}}. Move it with .to(H)."
            )
        W[i] = W[i] + coAd(H_i_link) @ checks.vector(W_link, 6, f"W_ext[{link!r}]")
    return W


def moves_mass(model: Model, body: Body, D: Array, I_A: Array) -> Array:
    """`D`, the inertia that a joint feels, unless that vanishes beside all of `I_A`."""
    if not len(D) or is_symbolic(D):
        return D
    floor = 0 if is_symbolic(I_A) else 1e-14 * sum(I_A.diagonal().tolist())
    require_mass(D, floor, [model.links[body.name].joint_name] * len(D))
    return D


def require_mass(M: Array, floor: Number, joints: Sequence[str]) -> None:
    """Refuse an inertia matrix that is no more than `floor` in some direction, naming its joint."""
    for entry, joint in zip(M.diagonal().tolist(), joints, strict=True):
        never = isinstance(entry, float | int) and entry == 0  # known even while recording
        forbid(never or abs(entry) <= floor, partial(_massless, joint))
    if len(M) > 1 and is_float(M):
        values, vectors = np.linalg.eigh(array(M))
        k = abs(values).argmin()
        joint = joints[int(abs(vectors[:, k]).argmax())]
        forbid(abs(values[k]) <= floor, partial(_massless, joint))
    elif len(M) > 1:
        for pivot, joint in zip(factorize(M).diagonal(), joints, strict=True):
            forbid(abs(pivot) <= floor, partial(_massless, joint))


def _massless(joint: str) -> SingularError:
    return SingularError(
        f"the mass matrix is singular: joint {joint!r} moves no mass, so no torque decides its"
        " acceleration. Give its link an inertia, or make the joint fixed."
    )
