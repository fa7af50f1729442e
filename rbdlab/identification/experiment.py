"""Motions that excite a robot, and simulated recordings of them, to plan or practise on."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rbdlab.errors import ModelError
from rbdlab.files.recordings import Recording
from rbdlab.identification.columns import damping
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.compiling import compile
from rbdlab.tree.dynamics import inverse_dynamics
from rbdlab.tree.model import Model

SINES = 5


def excitation(
    model: Model, t: ArrayLike, amplitude: ArrayLike = 1.0, frequency: float = 1.0, seed: int = 0
) -> tuple[Array, Array, Array]:
    """(q, qd, qdd) with a row for each time: every joint follows its own sum of five sines.

    The fastest has about `frequency` Hz. `amplitude`, one number or one for each joint, is that
    of a single sine of equal power. The motion is about q = 0 and ignores limits and collisions.

    >>> from rbdlab import models
    >>> excitation(models.spatial_arm(), np.linspace(0, 10, 501))[0].shape
    (501, 3)
    """
    if model.loops or any(body.joint.nv > 1 for body in model.bodies):
        raise ModelError("sums of sines need joints with one coordinate each, and no closed loop")
    t, rng, shape = checks.times(t), np.random.default_rng(seed), (SINES, model.nv)
    amplitude = [amplitude] * model.nv if np.ndim(amplitude) == 0 else amplitude
    steps = np.arange(1, SINES + 1)[:, None] - rng.uniform(0, 0.5, shape)
    w = 2 * np.pi * checks.positive(frequency, "frequency") * steps / SINES
    a = checks.vector(amplitude, model.nv, "amplitude") * w**-0.5 / np.sqrt((1 / w).sum(axis=0))
    phase = w * (t - t[0])[:, None, None] + rng.uniform(0, 2 * np.pi, shape)
    sines = a * np.sin(phase)
    return sines.sum(axis=1), (a * w * np.cos(phase)).sum(axis=1), -(w**2 * sines).sum(axis=1)


def simulate_recording(
    model: Model,
    t: ArrayLike,
    motion: tuple[Array, Array, Array] | None = None,
    *,
    q_noise: ArrayLike = 1e-4,
    tau_noise: ArrayLike = 0.05,
    rotor: ArrayLike = 0,
    viscous: ArrayLike = 0,
    coulomb: ArrayLike = 0,
    seed: int = 0,
) -> Recording:
    """What noisy sensors record while the model follows `motion`, by default an `excitation`.

    The noises are standard deviations. They and the drives' parameters are one number, or one
    for each joint. The links' damping adds to `viscous`. No velocity is recorded.
    """
    t, rng = checks.times(t), np.random.default_rng([seed, 1])
    q, qd, qdd = excitation(model, t, seed=seed) if motion is None else motion
    drives = rotor * qdd + (viscous + damping(model)) * qd + coulomb * np.sign(qd)
    tau = _inverse_dynamics(model)(q, qd, qdd) + drives
    return Recording(t, rng.normal(q, q_noise), rng.normal(tau, tau_noise))


@lru_cache(8)
def _inverse_dynamics(model: Model) -> Callable[..., Array]:
    return compile(inverse_dynamics, model)
