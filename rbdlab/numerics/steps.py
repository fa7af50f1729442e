"""One step of an integration, on any kind of number: run by Python, or recorded and compiled.

A step takes a `state` and returns its next first entries, after a flag that says it has failed.
The state is the entries named below, then y, then whatever is held constant during the step.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rbdlab.numerics import dop853
from rbdlab.numerics.anynumber import Array, Number, array, sqrt, where

TOLERANCE = 1e-13  # of one adaptive step, absolute and relative
PATIENCE = 1000  # steps in a row below SHORTEST; a jump in a force takes about fifty

GOAL = 0  # the time that the step must not pass
TIME = 1
STEP = 2  # the longest step to try
CRAWL = 3  # for how many steps STEP has been below SHORTEST
SHORTEST = 4
LARGEST = 5  # y has blown up once it is longer than this
Y = 6

Rate: TypeAlias = Callable[..., Array]
Project: TypeAlias = Callable[[Array], Array]


def rk4_step(rate: Rate, t: Number, y: Array, h: Number, *held: Array) -> Array:
    """One step of the classical fourth-order Runge-Kutta method."""
    k1 = rate(t, y, *held)
    k2 = rate(t + h / 2, y + k1 * (h / 2), *held)
    k3 = rate(t + h / 2, y + k2 * (h / 2), *held)
    k4 = rate(t + h, y + k3 * h, *held)
    return y + (k1 + (k2 + k3) * 2 + k4) * (h / 6)


def dop853_step(rate: Rate, t: Number, y: Array, h: Number) -> tuple[Array, Number]:
    """One eighth-order step, and its estimated error as a multiple of the tolerance."""
    k = [rate(t, y)]
    for a, c in zip(dop853.A[1:], dop853.C[1:], strict=True):
        k.append(rate(t + h * c, y + np.dot(a, k) * h))
    allowed = (abs(y) + 1) * TOLERANCE
    e5, e3 = np.dot(dop853.E5, k) / allowed, np.dot(dop853.E3, k) / allowed
    error = h * (e5 @ e5) / sqrt((e5 @ e5 + e3 @ e3 / 100) * len(y) + 1e-300)
    return y + np.dot(dop853.B, k) * h, error


def fixed(rate: Rate, project: Project, state: Array, n: int) -> Array:
    """The first of the fewest equal fourth-order steps that reach the goal."""
    goal, t, longest, crawl, shortest, largest = state[:Y]
    more = -math.floor(1 + 1e-6 - (goal - t) / longest)  # steps to come after this one
    h = (goal - t) / where(more > 0, more + 1, 1)
    y = project(rk4_step(rate, t, state[Y : Y + n], h))
    failed = _not(y @ y < largest * largest)
    return array([failed, where(more > 0, t + h, goal), longest, crawl, shortest, largest, *y])


def adaptive(rate: Rate, project: Project, state: Array, n: int) -> Array:
    """An attempt at an eighth-order step. One that is not accurate only shortens the next."""
    goal, t, longest, crawl, shortest, largest = state[:Y]
    y, last = state[Y : Y + n], goal - t < longest * 1.01
    h = where(last, goal - t, longest)
    tried, error = dop853_step(rate, t, y, h)
    tried = project(tried)

    tick = (abs(t) + shortest) * 1e-15  # any less would not move the clock, so it has to do
    sane = tried @ tried < largest * largest
    good = sane & ((error <= 1) | (h <= tick * 1.01))
    factor = 0.9 / sqrt(sqrt(sqrt(error + 1e-8)))
    wanted = h * where(sane & (factor > 0.2), factor, 0.2)
    wanted = where(good & last & (wanted < longest), longest, wanted)  # it was cut short
    crawl = where(wanted < shortest, crawl + 1, 0)

    t, longest = where(good, where(last, goal, t + h), t), where(wanted > tick, wanted, tick)
    failed = where(crawl > PATIENCE, 1, 0)
    return array([failed, t, longest, crawl, shortest, largest, *where(good, tried, y)])


def _not(condition: Any) -> Number:
    return where(condition, 0, 1)
