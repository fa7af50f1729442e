"""Integration over time, for every `simulate`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbdlab.errors import SimulationError
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike

TOLERANCE = 1e-12


def rk4_step(rate: Callable[..., Array], t: Any, y: Array, h: Any, *held: Array) -> Array:
    """One step of the classical fourth-order Runge-Kutta method."""
    k1 = rate(t, y, *held)
    k2 = rate(t + h / 2, y + k1 * (h / 2), *held)
    k3 = rate(t + h / 2, y + k2 * (h / 2), *held)
    k4 = rate(t + h, y + k3 * h, *held)
    return y + (k1 + (k2 + k3) * 2 + k4) * (h / 6)


def integrate(
    rate: Callable[..., Array],
    y0: Array,
    t: ArrayLike,
    *,
    dt: float | None = None,
    project: Callable[[Array], Array] = lambda y: y,
    control: Callable[[float, Array], Array] | None = None,
    control_dt: float = 1e-3,
    observe: Callable[..., Array] = lambda t, y, *held: y,
) -> Array:
    """Follow dy/dt = rate(t, y) from `y0` at `t[0]`, and return a row observe(t, y) for each time.

    Steps adapt to keep the error near 1e-8, or are fourth-order steps of at most `dt`. `project`
    puts y back on its manifold. `control(t, y)` is called in order, every `control_dt`, and its
    latest value is a third argument of `rate` and `observe`.
    """
    from scipy.integrate import solve_ivp

    t = checks.times(t)
    dt = None if dt is None else checks.positive(dt, "dt")
    held: tuple[Array, ...] = ()
    now, y, samples, rows = t[0], project(y0), 0, []
    for wanted in t:
        while True:
            due = t[0] + samples * control_dt if control else np.inf
            if control and due <= now + 1e-9 * control_dt:
                held, samples = (control(due, y),), samples + 1
                continue
            if now >= wanted:
                break
            end = wanted if due > wanted - 1e-9 * control_dt else due
            if dt is None:
                y = solve_ivp(
                    rate, (now, end), y, "DOP853", args=held, rtol=TOLERANCE, atol=TOLERANCE,
                    first_step=end - now,
                ).y[:, -1]  # fmt: skip
            else:
                n = max(1, int(np.ceil((end - now) / dt - 1e-9)))
                for k in range(n):
                    y = project(
                        rk4_step(rate, now + k * (end - now) / n, y, (end - now) / n, *held)
                    )
            now, y = end, project(y)
            if not abs(y).max(initial=0) < 1e12:
                raise SimulationError(f"the simulation blew up at t = {now:g} s", now)
        rows.append(observe(now, y, *held))
    return np.array(rows)
