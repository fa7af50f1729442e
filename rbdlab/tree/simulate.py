"""A model's motion over time, with a controller in the loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, array
from rbdlab.numerics.integrate import integrate
from rbdlab.tree.dynamics import forward_dynamics
from rbdlab.tree.hybrid import hybrid_dynamics, prescribed_mask
from rbdlab.tree.inputs import Wrenches, state, wrenches
from rbdlab.tree.joints import Joint
from rbdlab.tree.loops import integration
from rbdlab.tree.model import Model

Law: TypeAlias = Callable[[float, Array, Array], ArrayLike]
Motions: TypeAlias = Mapping[str, Callable[[float], tuple[ArrayLike, ArrayLike, ArrayLike]]]

# Hybrid dynamics as recorded for each model and set of prescribed joints, whatever their motion.
_hybrid: WeakKeyDictionary[Model, dict[bytes, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Trajectory:
    """A row for each time `t`. `tau` is what the motors give, at prescribed joints too."""

    t: Array
    q: Array
    qd: Array
    tau: Array


def simulate(
    model: Model,
    q0: ArrayLike,
    qd0: ArrayLike,
    t: ArrayLike,
    tau: ArrayLike | Law = None,
    dt: float | None = None,
    *,
    control_dt: float = 1e-3,
    W_ext: Wrenches | Law = None,
    prescribed: Motions | None = None,
) -> Trajectory:
    """The motion at the times `t`, from `q0` and `qd0` at `t[0]`.

    The error is about 1e-8; `dt` asks for fixed fourth-order steps instead. `tau` is constant,
    or a controller tau(t, q, qd). As on a real robot, a controller is called in order, every
    `control_dt` seconds, and its torque is held in between, so it may have a memory. A smooth
    law with none can be continuous: `control_dt=0`. `W_ext` is a dict of wrenches, or such a law
    that returns one. `prescribed` maps joint names to functions of t that return the joint's
    (q, qd, qdd). The links' damping acts here. Closed loops must start closed, and stay so.

    >>> from rbdlab import models
    >>> run = simulate(models.pendulum(), [np.pi / 2], [0], [0, 2.3678419476 / 2])
    >>> (run.q[-1] / np.pi).round(7)
    array([-0.5])
    """
    from rbdlab.compiled.eager import CompiledIfBusy

    q0, qd0 = state(model if prescribed else getattr(model, "tree", model), q0, qd0=qd0)
    forward: Callable[..., Array] = forward_dynamics
    project: Callable[[Array], Array] = partial(_normalized, model)
    if model.loops:
        q0, qd0, forward, project = integration(model, q0, qd0)
    key = project if model.loops else model
    t, nq, nv, motions = checks.times(t), model.nq, model.nv, prescribed or {}
    sampled = callable(tau) and checks.nonnegative(control_dt or 0, "control_dt") > 0
    known = prescribed_mask(model, list(motions))
    damping = model.damping
    law = tau if callable(tau) and not sampled else None

    def sample(t: float, y: Array) -> Array:
        u = tau(t, y[:nq], y[nq:])
        ready = type(u) is np.ndarray and u.shape == (nv,) and u.dtype == float
        return u if ready else checks.vector(u, nv, "tau")  # a NaN is named when the step fails

    def given(t: float, y: Array, held: Array | None = None) -> list[Array]:
        q, qd, qdd = _follow(model, motions, t, y[:nq], y[nq:])
        u = held if law is None else law(t, q.copy(), qd.copy())
        return [q, qd, checks.vector(u, nv, "tau"), qdd]

    def mechanics(q: Array, qd: Array, u: Array, qdd: Array, *W_on_bodies: Array) -> list[Array]:
        W: Any = dict(zip(names, *W_on_bodies, strict=True)) if W_on_bodies else W_ext
        if motions:
            qdd, net = hybrid_dynamics(model, q, qd, qdd, u - damping * qd, known, W)
            u = net + damping * qd
        else:
            qdd = forward(model, q, qd, u - damping * qd, W)
        return [np.concatenate((model.q_rate(q, qd), qdd)), u]

    # The user's functions may need Python. The mechanics is machine code even then.
    kept = None
    if motions and _has_own_joints(model):
        kept = _hybrid.setdefault(model, {}).setdefault(known.tobytes(), {})
    names, respond = [body.name for body in model.bodies], CompiledIfBusy(mechanics, kept)
    steady = []  # an input, so that no wrench is built into a recording that is kept
    if motions and W_ext is not None and not callable(W_ext):
        steady = [_on_bodies(model, W_ext)]

    def solved(t: float, y: Array, *held: Array) -> list[Array]:
        q, qd, u, qdd = given(t, y, *held)
        W = [_on_bodies(model, W_ext(t, q.copy(), qd.copy()))] if callable(W_ext) else steady
        y_rate, u = respond(q, qd, u, qdd, *W)
        return [q, qd, u, y_rate]

    _require_same_start(model, motions, t[0], q0, qd0)
    control: Callable[[float, Array], Array] | Array | None = sample if sampled else None
    if not callable(tau):
        control = checks.vector(np.zeros(nv) if tau is None else tau, nv, "tau")
    rows = integrate(
        lambda *now: solved(*now)[3],
        np.concatenate((q0, qd0)),
        t,
        dt=dt,
        project=CompiledIfBusy(project),
        control=control,
        control_dt=control_dt,
        observe=lambda *now: np.concatenate((solved if motions else given)(*now)[:3]),
        key=key if W_ext is None and not (law or motions) and _has_own_joints(model) else None,
    )
    return Trajectory(t, *np.hsplit(rows, [nq, nq + nv]))


def _normalized(model: Model, y: Array) -> Array:
    return np.concatenate((model.normalized(y[: model.nq]), y[model.nq :]))


def _on_bodies(model: Model, W_ext: Wrenches) -> Array:
    W = wrenches(model, W_ext)
    return np.array([W[i] for i in range(len(model.bodies))])


def _has_own_joints(model: Model) -> bool:
    """A joint type from a notebook may be redefined at any time, and so is recorded anew."""
    return all(type(link.joint).__module__ == Joint.__module__ for link in model.links.values())


def _follow(model: Model, motions: Motions, t: float, q: Array, qd: Array) -> list[Array]:
    """(q, qd, qdd) with the prescribed joints' entries filled in for the time `t`."""
    if not motions:
        return [q, qd, np.zeros(model.nv)]
    q, qd, qdd = q.astype(object), qd.astype(object), np.zeros(model.nv, dtype=object)
    for name, motion in motions.items():
        body, given = model.joint(name), motion(t)
        if not isinstance(given, (tuple, list, np.ndarray)) or len(given) != 3:
            raise ValueError(f"prescribed[{name!r}](t) must return the joint's (q, qd, qdd)")
        q[body.q] = checks.vector(given[0], body.joint.nq, f"the prescribed q of {name!r}")
        qd[body.v] = checks.vector(given[1], body.joint.nv, f"the prescribed qd of {name!r}")
        qdd[body.v] = checks.vector(given[2], body.joint.nv, f"the prescribed qdd of {name!r}")
    return [array(q), array(qd), array(qdd)]


def _require_same_start(model: Model, motions: Motions, t0: float, q0: Array, qd0: Array) -> None:
    q, qd, _ = _follow(model, motions, t0, q0, qd0)
    for name in motions:
        b = model.joint(name)
        if not np.allclose([*q[b.q], *qd[b.v]], [*q0[b.q], *qd0[b.v]], atol=1e-6):
            raise ValueError(
                f"the prescribed motion of {name!r} starts at q = {q[b.q]}, qd = {qd[b.v]},"
                f" but q0 and qd0 say {q0[b.q]} and {qd0[b.v]}"
            )
