"""Noisy samples as a spline, which has derivatives. The time stamps may be uneven."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BSpline
from scipy.linalg import solveh_banded

from rbdlab.numerics.anynumber import Array

DEGREE = 5  # so that the second derivative is still smooth
SHORTEST = 2 * (DEGREE + 1)  # the fewest samples that a stretch can have


@dataclass(frozen=True, eq=False)
class Clock:
    """Increasing times, in stretches. Nothing is smoothed or filtered across their borders."""

    t: Array
    starts: Array  # the first sample of each stretch

    @cached_property
    def stretches(self) -> list[slice]:
        """The samples of each stretch."""
        return list(map(slice, self.starts, [*self.starts[1:], len(self.t)]))

    @cached_property
    def running(self) -> Array:
        """The time since the start, with each gap shrunk to one usual step."""
        steps = np.diff(self.t, prepend=self.t[0])
        steps[self.starts[1:]] = np.median(steps)
        return steps.cumsum()

    @property
    def duration(self) -> float:
        """The time recorded."""
        return float(self.running[-1])

    def knots(self, step: float) -> Array:
        """A knot about every `step` samples. Repeated knots let the spline break at a gap."""
        t, knots = self.running, [np.zeros(DEGREE + 1)]
        for s in self.stretches:
            first, last = s.start + DEGREE // 2, s.stop - 1 - DEGREE // 2
            inner = np.linspace(first, last, int((last - first) / step) + 1)[1:-1]
            knots += [t[inner.astype(int)], np.full(DEGREE + 1, t[s.stop - 1 : s.stop + 1].mean())]
        return np.concatenate(knots)


def spline(clock: Clock, x: Array, step: float) -> BSpline:
    """The spline of `clock.running` nearest to the samples `x`, with a knot every `step`.

    SciPy's `make_lsq_spline` finds the same, in a time that grows with samples times knots.
    """
    knots = clock.knots(step)
    B = BSpline.design_matrix(clock.running, knots, DEGREE, extrapolate=True)
    normal = B.T @ B
    bands = [np.pad(normal.diagonal(k), (0, k)) for k in range(DEGREE + 1)]
    return BSpline(knots, solveh_banded(bands, B.T @ x, lower=True), DEGREE)


def best_steps(clock: Clock, x: Array) -> tuple[Array, Array]:
    """For each column of `x`: the knot spacing that parts signal from noise, and that noise.

    More knots always fit better. They are worth it while they fit more than noise would give
    them, which is what the Bayesian information criterion weighs. The stairs of an encoder's
    counts, or of a reading that is held for several samples, are noise and not motion.
    """
    n, x = len(x), x - x.mean(axis=0)
    steps = np.geomspace(n / 2, 2, 2 + int(2 * np.log2(n / 4)))
    height, length = np.transpose([_stairs(column) for column in x.T])
    rounding = np.maximum(height**2 / 12, (1e-12 * np.maximum(abs(x).max(axis=0), 1e-3)) ** 2)
    scores, noises = [], []
    for step in steps:
        curve = spline(clock, x, step)
        left = np.maximum(((curve(clock.running) - x) ** 2).mean(axis=0), rounding)
        used = len(curve.c)
        scores.append(n / length * np.log(left) + used * np.log(n))
        noises.append(np.sqrt(left * n / (n - used)))
    best = np.argmin(scores, axis=0)
    return steps[best], np.array(noises)[best, np.arange(x.shape[1])]


def _stairs(x: Array) -> tuple[float, float]:
    """The smallest change between two samples, and how many samples a value usually lasts."""
    changes = np.flatnonzero(np.diff(x))
    if len(changes) < 2:
        return 0, 1
    return abs(np.diff(x)[changes]).min(), float(np.median(np.diff(changes)))


def derivatives(clock: Clock, x: Array, steps: Array) -> Array:
    """The smoothed `x`, and its first and second derivative. Each column has its own spacing."""
    result = np.empty((3, *x.shape))
    for step in np.unique(steps):
        curve = spline(clock, x[:, steps == step], step)
        result[:, :, steps == step] = [curve(clock.running, order) for order in range(3)]
    return result
