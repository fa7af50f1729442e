"""Low-pass filters that add no delay, and the band of frequencies that a signal fills."""

from collections.abc import Callable

import numpy as np
from scipy.fft import dct, idct
from scipy.interpolate import BSpline

from rbdlab.identification.smoothing import Clock
from rbdlab.numerics.anynumber import Array

CHUNK = 2048  # samples at a time, so that a long recording's regressor is never held whole


def fade(clock: Clock, cutoff: float = 1e-9) -> Array:
    """Weights that rise from 0 to 1 at both ends of each stretch, where derivatives are poor.

    They take three periods of `cutoff` to rise, or a tenth of the longest stretch if that is less.
    """
    longest = max(np.ptp(clock.running[s]) for s in clock.stretches)
    seconds, weights = min(3 / cutoff, longest / 10), np.empty(len(clock.t))
    for s in clock.stretches:
        t = clock.running[s]
        inside = np.minimum(t - t[0], t[-1] - t)
        weights[s] = np.sin(np.pi / 2 * np.minimum(inside / seconds, 1)) ** 4
    return weights


def slow_part(clock: Clock, signal: Callable[[slice], Array], cutoff: float) -> Array:
    """The amplitudes of the cosines below `cutoff` (in Hz) in a signal, slowest first.

    `signal(samples)` gives the rows of those samples. This is one linear map for any signal, so
    an equation that holds at every sample also holds between the amplitudes.
    """
    t, count = clock.running, max(round(2 * cutoff * clock.duration), 1)
    weights = np.gradient(t) * fade(clock, cutoff)
    knots = np.arange(-3, 2 * count + 4) / (2 * count) * clock.duration
    for start in range(0, len(t), CHUNK):  # local averages on an even grid, twice as fine as needed
        samples = slice(start, start + CHUNK)
        x = signal(samples)
        if start == 0:
            even = np.zeros((2 * count + 3, x[0].size))
        spread = BSpline.design_matrix(t[samples], knots, 3, extrapolate=True)
        spread.data *= np.repeat(weights[samples], 4)
        near = slice(spread.indices[0], spread.indices[-1] + 1)
        even[near] += spread[:, near].T @ x.reshape(len(x), -1)
    amplitudes = dct(even, axis=0, norm="ortho", overwrite_x=True)[:count]
    return amplitudes.reshape(count, *x.shape[1:]) * np.sqrt(2 * count) / clock.duration


def overlap(clock: Clock, cutoff: float) -> float:
    """How many of `slow_part`'s amplitudes make one independent one. Fading ties neighbours."""
    w, dt = fade(clock, cutoff), np.gradient(clock.running)
    return float(np.average(w**4, weights=dt) / np.average(w**2, weights=dt) ** 2)


def band(clock: Clock, x: Array, share: float) -> float:
    """The frequency below which lies `share` of the power of `x`, all columns together."""
    t = clock.running
    even = np.linspace(0, clock.duration, len(t))
    weights = fade(clock)
    power = sum(
        dct(np.interp(even, t, (c - np.average(c, weights=weights)) * weights)) ** 2 for c in x.T
    )
    total = np.cumsum(power)
    return float(np.searchsorted(total, share * total[-1]) + 1) / (2 * clock.duration)


def low_pass(clock: Clock, x: Array, cutoff: float) -> Array:
    """The columns of `x` through a fourth-order Butterworth filter, forwards and backwards.

    Each stretch is mirrored at its ends. That makes it a sum of cosines, and the filter a gain for
    each. `scipy.signal.sosfiltfilt` gives the same, but takes half a second to import.
    """
    result = x.copy()
    for s in clock.stretches:
        t = clock.running[s]
        even, step = np.linspace(t[0], t[-1], len(t), retstep=True)
        if cutoff < 0.5 / step:
            ratio = np.tan(np.linspace(0, np.pi / 2, len(t))) / np.tan(np.pi * cutoff * step)
            gain = 1 / (1 + ratio**8)
            for j, column in enumerate(x[s].T):
                smooth = idct(gain * dct(np.interp(even, t, column), 1), 1)
                result[s, j] = np.interp(t, even, smooth)
    return result
