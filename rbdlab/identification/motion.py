"""From a raw recording to the q, qd and qdd that the regressor needs."""

from dataclasses import dataclass, replace

import numpy as np

from rbdlab.identification.filtering import band, fade
from rbdlab.identification.smoothing import SHORTEST, Clock, best_steps, derivatives
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.model import Body, Model

FEWEST_SAMPLES = 50
GAP = 5  # a step in time this many times longer than nine in ten of the others
STILL = 0.005  # rad or m: a joint stands still if it moves less, and a hundredth of another's


@dataclass(frozen=True, eq=False)
class Motion:
    """A row for each sample. `direction` is the sign of qd, or 0 where noise hides it."""

    q: Array
    qd: Array
    qdd: Array
    direction: Array


@dataclass(frozen=True, eq=False)
class Samples:
    """A checked recording. `x` holds the columns of q, and then those of qd if it was recorded."""

    model: Model
    clock: Clock
    x: Array
    tau: Array
    steps: Array  # for each column of x: the knot spacing that parts signal from noise
    noise: Array  # and the standard deviation of that noise
    notes: tuple[str, ...]

    def bands(self) -> tuple[float, float]:
        """The frequencies below which lie 95% of the power of qd, and half that of qdd."""
        motion, _ = self._twins(self.steps, fade(self.clock))
        return band(self.clock, motion.qd, 0.95), band(self.clock, motion.qdd, 0.5)

    def calmed(self) -> "Samples | None":
        """These samples, with all that is far faster than the bulk of q taken for noise.

        Hum or filtered noise is smooth, so it passes for motion, and may even dominate qd.
        None if nothing of the kind does.
        """
        bulk = band(self.clock, self.x[:, : self.model.nq], 0.95)
        if self.bands()[0] < 4 * bulk:
            return None
        per_period = len(self.x) / self.clock.duration / max(bulk, 10 / self.clock.duration)
        steps = np.maximum(self.steps, per_period / 8)
        left = self.x - derivatives(self.clock, self.x, steps)[0]
        note = "fast wiggles in q were taken for noise, since the torques do not show them"
        return replace(self, steps=steps, noise=left.std(axis=0), notes=(*self.notes, note))

    def period(self) -> float:
        """That of a sine with the motion's ratio of velocity to acceleration."""
        weights = fade(self.clock)
        motion, _ = self._twins(self.steps, weights)
        qd, qdd = (np.linalg.norm(weights @ x**2) for x in (motion.qd, motion.qdd))
        return float(2 * np.pi * np.sqrt(qd / qdd)) if qdd else 0.0

    def motions(self, cutoff: float) -> tuple[Motion, Motion]:
        """The motion, smoothed only above `cutoff`, and its twin with as much noise again.

        The difference between the two shows what the sensors' noise does to anything computed.
        """
        per_period = len(self.x) / self.clock.duration / cutoff
        steps = np.maximum(np.minimum(self.steps / 1.4, per_period / 2.5), 2)
        return self._twins(steps, fade(self.clock, cutoff))

    def _still(self) -> list[Body]:
        spread = self.x[:, : self.model.nq].std(axis=0)
        small = spread < min(STILL, spread.max() / 100)
        return [b for b in self.model.joints.values() if b.joint.nv == 1 and small[b.q.start]]

    def _twins(self, steps: Array, weights: Array) -> tuple[Motion, Motion]:
        def rms(x: Array) -> Array:
            return np.sqrt(np.average(x**2, 0, weights))

        again = self.x + self.noise * np.random.default_rng(0).standard_normal(self.x.shape)
        for body in self._still():  # all that such a joint's sensor shows is noise, of any colour
            shown = self.x[::-1, body.q.start]
            again[:, body.q.start] = self.x[:, body.q.start] + shown - shown.mean()
        both = derivatives(self.clock, np.hstack((self.x, again)), np.tile(steps, 2))
        x, rate, rate_of_rate = np.stack(np.split(both, 2, axis=2), axis=1)
        q, qd, qdd, nq = x, rate, rate_of_rate, self.model.nq
        if self.x.shape[1] > nq:
            q, qd, qdd = x[..., :nq], x[..., nq:], rate[..., nq:]
            for body in self.model.joints.values():
                i, j = body.q.start, body.v.start
                if body.joint.nv > 1:  # q may jump, as from a quaternion to its negative
                    q[..., body.q] = self.x[:, body.q]
                elif rms(qd[0, :, j] - rate[0, :, i]) > 2 * rms(rate[1, :, i] - rate[0, :, i]):
                    # Noise in q cannot explain the difference: the recorded qd is noisy or late.
                    qd[..., j], qdd[..., j] = rate[..., i], rate_of_rate[..., i]
        unsure = 2 * rms(qd[1] - qd[0]) + 1e-9
        direction = np.sign(qd) * (abs(qd) > unsure) * (rms(qd[0]) > unsure)
        one, twin = map(Motion, q, qd, qdd, direction)
        return one, twin


def samples(model: Model, t: ArrayLike, q: ArrayLike, tau: ArrayLike, qd: ArrayLike) -> Samples:
    """Check a recording, drop repeated time stamps, find its gaps and unwrap its angles."""
    t, x, tau = _checked(model, t, q, tau, qd)
    fresh = np.diff(t, prepend=-np.inf) > 0
    notes = [f"{(~fresh).sum()} samples with a repeated time were left out"] * (not fresh.all())
    t, x, tau = t[fresh], x[fresh], tau[fresh]
    _require_enough(len(t))
    longest = GAP * np.quantile(np.diff(t), 0.9)
    found = _split(model, t, x, tau, longest)
    if len(found.clock.starts) > 1:  # a spline can bridge a gap in which little happens
        found = _split(model, t, x, tau, max(longest, 0.15 * found.period()))
    if qd is not None:
        _require_matching_rates(found)
    return replace(found, notes=(*notes, *found.notes))


def _checked(
    model: Model, t: ArrayLike, q: ArrayLike, tau: ArrayLike, qd: ArrayLike
) -> tuple[Array, Array, Array]:
    if np.ndim(t) == 0:
        raise ValueError(f"t must hold the time of each sample, in seconds, got {t!r:.80}")
    t = checks.vector(t, len(t), "t")
    if (back := np.flatnonzero(np.diff(t) < 0)).size:
        raise ValueError(
            f"t must increase, but t[{back[0] + 1}] = {t[back[0] + 1]:g} follows {t[back[0]]:g}."
            " To join recordings, let each start well after the one before."
        )
    if qd is None and (many := [name for name, b in model.joints.items() if b.joint.nv > 1]):
        raise ValueError(f"give qd too: for joint {many[0]!r} it is not the derivative of q")

    def table(x: ArrayLike, width: int, name: str) -> Array:
        x = np.reshape(x, (-1, 1)) if width == 1 and np.ndim(x) == 1 else x
        return checks.matrix(x, (len(t), width), f"{name} (a row for each time)")

    rates = [] if qd is None else [table(qd, model.nv, "qd")]
    return t, np.hstack([table(q, model.nq, "q"), *rates]), table(tau, model.nv, "tau")


def _require_enough(count: int) -> None:
    if count < FEWEST_SAMPLES:
        raise ValueError(
            f"the recording has {count} usable samples, and needs at least {FEWEST_SAMPLES}"
        )


def _split(model: Model, t: Array, x: Array, tau: Array, longest: float) -> Samples:
    """The samples in stretches with no step longer than `longest`, without the tiny ones."""
    stretch = np.cumsum(np.diff(t, prepend=t[0]) > longest)
    gaps, notes = np.flatnonzero(np.diff(stretch)), []
    if gaps.size:
        listed = ", ".join(f"{t[k] - t[0]:.4g} to {t[k + 1] - t[0]:.4g} s" for k in gaps[:3])
        notes.append(f"{gaps.size} gap(s) in time left out: {listed}" + ", ..." * (gaps.size > 3))
    keep = np.bincount(stretch)[stretch] >= SHORTEST
    _require_enough(keep.sum())
    clock, x = Clock(t[keep], np.flatnonzero(np.diff(stretch[keep], prepend=-1))), x[keep]
    for name, body in model.joints.items():
        if body.joint.kind == "revolute":
            angle = x[:, body.q.start]
            unwrapped = np.concatenate([np.unwrap(angle[s]) for s in clock.stretches])
            if (unwrapped != angle).any():
                _require_radians(name, angle)
                notes.append(f"the angle of {name!r} was unwrapped")
            _require_within_reach(name, angle, model.links[body.name].limits)
            x[:, body.q.start] = unwrapped
    return Samples(model, clock, x, tau[keep], *best_steps(clock, x), tuple(notes))


def _require_radians(joint: str, angle: Array) -> None:
    jumps = np.diff(angle)[abs(np.diff(angle)) > np.pi]
    if np.ptp(angle) > 2.2 * np.pi and np.median(np.cos(jumps)) < 0.7:
        raise ValueError(
            f"the angle of {joint!r} jumps by {abs(jumps).max():.3g} from one sample to the next."
            " Angles must be in radians: are these degrees?"
        )


def _require_within_reach(joint: str, angle: Array, limits: tuple[float, float] | None) -> None:
    if limits and np.ptp(angle) > max(2.2 * np.pi, 2 * np.ptp(limits)):
        raise ValueError(
            f"the angle of {joint!r} runs from {angle.min():.3g} to {angle.max():.3g}, and its"
            f" limits are {limits[0]:.3g} and {limits[1]:.3g} rad. Are these degrees?"
        )


def _require_matching_rates(found: Samples) -> None:
    """A recorded velocity must be the rate of its position, and not in other units or reversed."""
    (value, rate, _), model = derivatives(found.clock, found.x, found.steps), found.model
    weights = fade(found.clock)
    for name, body in model.joints.items():
        i, j = body.q.start, model.nq + body.v.start
        if body.joint.nv > 1 or np.ptp(value[:, i]) < 30 * found.noise[i]:
            continue
        a, b = rate[:, i] * weights, value[:, j] * weights
        ratio, alike = a @ b / (a @ a), (a @ b) ** 2 > 0.8 * (a @ a) * (b @ b)
        if alike and not 0.8 < ratio < 1.25:
            raise ValueError(
                f"qd of {name!r} is {ratio:.3g} times the rate at which its q changes."
                " Check the signs and units of t, q and qd, or leave qd out."
            )
        if not alike and np.ptp(value[:, i]) > 0.1 and not 0.5 < ratio < 2:
            raise ValueError(
                f"qd of {name!r} is not the rate at which its q changes."
                " Check the order of the columns, or leave qd out."
            )
