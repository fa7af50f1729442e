"""`identify`: a recording goes in, and base parameters with standard errors come out."""

import warnings
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rbdlab.identification.base import BaseParameters, base_parameters, typical_length
from rbdlab.identification.filtering import overlap, slow_part
from rbdlab.identification.least_squares import estimate
from rbdlab.identification.motion import Motion, Samples, samples
from rbdlab.identification.result import POOR, Identification
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.compiling import compile
from rbdlab.tree.model import Model
from rbdlab.tree.regressor import regressor

TOLERANCE = 1e-3  # a right angle typed as 1.57 adds no parameter that a recording could show
GROSS = 0.3  # an error that would change a brisk motion's torque by this share of the recorded one
MAX_ENTRIES = 100_000_000  # of the filtered regressor


def identify(
    model: Model,
    t: ArrayLike,
    q: ArrayLike,
    tau: ArrayLike,
    qd: ArrayLike = None,
    *,
    friction: bool = True,
    rotor: bool = True,
    cutoff: float | None = None,
) -> Identification:
    """The base parameters that explain a raw recording, which has a row for each time `t`.

    The model gives the geometry and gravity. Its inertias only fill in what the recording leaves
    open, and a warning names those parameters. `friction` and `rotor` add viscous and Coulomb
    friction and a rotor inertia to each joint. Only frequencies below `cutoff` (in Hz) are
    fitted; by default it follows from the motion.

    >>> from rbdlab import models
    >>> t = np.linspace(0, 10, 1001)
    >>> q, qdd = np.sin(2 * t) + np.sin(3 * t), -4 * np.sin(2 * t) - 9 * np.sin(3 * t)
    >>> fit = identify(models.pendulum(), t, q, tau=0.5 * qdd + 9.81 * np.sin(q))
    >>> round(fit["Jyy[link1]"], 4), round(fit["mz[link1]"], 4)
    (0.5, -1.0)
    """
    base = _base(model, rotor, friction)
    data = samples(model, t, q, tau, qd)
    if not data.tau.any():
        raise ValueError("every torque is zero, and a robot of any mass could move like that")
    if cutoff is not None:
        cutoff = _usable(base, data, checks.positive(cutoff, "cutoff"), given=True)

    def fit_to(data: Samples) -> Identification:
        return _fitter(base, data, cutoff)(cutoff) if cutoff else _best_fit(base, data)

    fit = fit_to(data)
    if fit.warnings and (calm := data.calmed()):
        fit = min(fit, fit_to(calm), key=lambda f: (f.error > POOR, len(f.open)))
    for message in fit.warnings:
        warnings.warn(message, stacklevel=2)
    return fit


def _best_fit(base: BaseParameters, data: Samples) -> Identification:
    """The fit in the narrowest band that holds the motion, unless a wider one is clearly better.

    Noise in q̈, and all that a rigid model leaves out, grow with frequency. But products of
    velocities reach twice the motion's band, and a small, fast shaking may lie far above it.
    """
    moves, shakes = data.bands()
    narrow, double, wide = (_usable(base, data, f) for f in (moves, 2 * moves, 2 * shakes))
    fit_below = _fitter(base, data, double)
    fit = fit_below(narrow)
    if double > narrow:
        fit = _better(fit, fit_below(double))
    if wide > 1.5 * double and _entries(base, data, wide) < MAX_ENTRIES / 10:
        fit = _better(fit, _fitter(base, data, wide)(wide))
    return fit


def _better(narrow: Identification, wide: Identification) -> Identification:
    """`wide`, if it agrees with `narrow` and its standard errors are smaller by a fifth."""
    agrees = (abs(wide.values - narrow.values) < 4 * narrow.stderr).all() and wide.error < POOR
    gain = np.sqrt(wide.covariance.diagonal() / narrow.covariance.diagonal())
    return wide if agrees and np.log(gain).mean() < np.log(0.8) else narrow


def _fitter(base: BaseParameters, data: Samples, top: float) -> Callable[[float], Identification]:
    """Filter both sides of τ = Y β alike. Returns the fit for any cutoff up to `top`."""
    motion, twin = data.motions(top)
    Y = slow_part(data.clock, _regressor_along(base, motion), top)
    Y_noise = slow_part(data.clock, _regressor_along(base, twin), top) - Y
    tau = slow_part(data.clock, lambda rows: data.tau[rows], top)

    speeds = (int(np.log2(max(1, 3 * x.std()))) for x in (motion.qd, motion.qdd))
    gross = GROSS * np.linalg.norm(tau) / _brisk(base, *speeds)  # the unit of β in the solver
    Y *= gross
    Y_noise *= gross
    tied = overlap(data.clock, top)

    def fit_below(cutoff: float) -> Identification:
        k = round(len(tau) * cutoff / top)
        found = estimate(Y[:k], Y_noise[:k], tau[:k], base.values() / gross, tied)
        is_open = np.linalg.norm(found.open, axis=1) > 0.05
        covariance = (found.covariance + found.open @ found.open.T) * np.outer(gross, gross)
        stderr = np.where(is_open, np.inf, np.sqrt(covariance.diagonal()))
        error = float(np.linalg.norm(tau[:k] - Y[:k] @ found.values) / np.linalg.norm(tau[:k]))
        values = found.values * gross
        return Identification(base, values, stderr, covariance, cutoff, error, data.notes)

    return fit_below


def _usable(base: BaseParameters, data: Samples, cutoff: float, given: bool = False) -> float:
    """`cutoff`, raised to leave enough equations and lowered to what the samples can show."""
    nv, per_hertz = data.model.nv, 2 * data.clock.duration
    most, least = len(data.tau) / 2 / per_hertz, 2 * len(base) / nv / per_hertz
    if most < least:
        raise ValueError(
            f"{len(data.tau)} samples are too few for {len(base)} parameters:"
            f" record at least {4 * len(base) // nv + 1}"
        )
    if given and cutoff < least:
        raise ValueError(
            f"cutoff = {cutoff:g} Hz leaves too few equations for {len(base)} parameters:"
            f" it must be at least {least:.3g} Hz"
        )
    cutoff = min(cutoff if given else max(cutoff, 3 * least, 40 / per_hertz), most)
    if _entries(base, data, cutoff) > MAX_ENTRIES and given:
        raise ValueError(f"cutoff = {cutoff:g} Hz gives too many equations: lower it")
    return cutoff


def _entries(base: BaseParameters, data: Samples, cutoff: float) -> float:
    return 2 * cutoff * data.clock.duration * data.model.nv * len(base)


@lru_cache(8)
def _base(model: Model, rotor: bool, friction: bool) -> BaseParameters:
    return base_parameters(model, rotor=rotor, friction=friction, tolerance=TOLERANCE)


@lru_cache(32)
def _brisk(base: BaseParameters, log_speed: int, log_acceleration: int) -> Array:
    """The torque that one unit of each parameter causes when all joints move freely and briskly."""
    length = typical_length(base.columns.model)
    Y = base.columns.sampled(16, length, 2.0**log_speed, 2.0**log_acceleration)
    return np.linalg.norm(Y[:, base.kept], axis=0) / np.sqrt(16)


@lru_cache(8)
def _compiled(base: BaseParameters) -> tuple[Callable[..., Array], Array]:
    """The kept inertial columns as machine code, and which of the drives' columns are kept."""
    model = base.columns.model
    inertial = base.kept < 10 * len(model.bodies)

    def kept_columns(model: Model, q: Array, qd: Array, qdd: Array) -> Array:
        return regressor(model, q, qd, qdd)[:, base.kept[inertial]]

    return compile(kept_columns, model), base.kept[~inertial] - 10 * len(model.bodies)


def _regressor_along(base: BaseParameters, motion: Motion) -> Callable[[slice], Array]:
    inertial, drives = _compiled(base)

    def rows(s: slice) -> Array:
        of_drives = base.columns.of_drives(motion.qd[s], motion.qdd[s], motion.direction[s])
        Y = inertial(motion.q[s], motion.qd[s], motion.qdd[s])
        return np.concatenate((Y, of_drives[:, :, drives]), axis=2)

    return rows
