"""Integration over time, for every `simulate`."""

import math
import time
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from rbdlab.errors import SimulationError
from rbdlab.numerics import checks, steps
from rbdlab.numerics.anynumber import Array, ArrayLike, is_float
from rbdlab.numerics.steps import TIME, Project, Rate, Y

PROGRESS_AFTER = 2.0  # seconds


def integrate(
    rate: Rate,
    y0: Array,
    t: ArrayLike,
    *,
    dt: float | None = None,
    project: Project = lambda y: y,
    control: Callable[[float, Array], Array] | Array | None = None,
    control_dt: float = 1e-3,
    observe: Rate = lambda t, y, *held: y,
    key: Any = None,
) -> Array:
    """Follow dy/dt = rate(t, y) from `y0` at `t[0]`, and return a row observe(t, y) for each time.

    Steps adapt to keep the error near 1e-8, or are fourth-order steps of at most `dt`. `project`
    puts y back on its manifold after each. `control` is an array, or a function control(t, y)
    that is called in order, every `control_dt`; its latest value is a third argument of `rate`
    and `observe`.

    If the other three functions take any kind of number and have no memory, the loop over time is
    machine code. Calls with the same object as `key` promise the same three functions.

    >>> integrate(lambda t, y: -y, np.ones(1), [0, 1])
    array([[1.        ],
           [0.36787944]])
    """
    from rbdlab.numerics import stepping

    if not is_float(y0):
        raise ValueError("a simulation starts from numbers, not from symbols")
    t, y0, sampled = checks.times(t), project(np.array(y0, dtype=float)), callable(control)
    start, span, n = float(t[0]), float(t[-1] - t[0]), len(y0)
    step = steps.adaptive if dt is None else steps.fixed
    longest = min(span, 0.01) if dt is None else _interval(dt, "dt", t)
    control_dt = _interval(control_dt, "control_dt", t) if sampled else 0
    held = control(start, y0.copy()) if callable(control) else () if control is None else control
    shortest, largest = 1e-6 * min(span, 1), 1e12 * abs(y0).max(initial=1)
    state = np.array([start, start, longest, 0, shortest, largest, *y0, *held], dtype=float)
    system, slack = stepping.System(rate, project, observe, n), 1e-9 * control_dt
    if not n:  # nothing moves
        return np.array([observe(now, y0, *[held][: control is not None]) for now in t])

    stepper = stepping.stepper(step, system, state, t, slack, key)
    state, run = stepper.state, stepper.run
    y, held = state[Y : Y + n], state[Y + n :]
    samples = math.floor(span / control_dt + 1e-9) if sampled else 0
    with _Progress(start, span) as progress:
        for k in range(1, samples + 2):
            due = start + k * control_dt if k <= samples else math.inf
            while (outcome := run(due)) == stepping.PAUSED:
                progress.show(state[TIME])
            if outcome == stepping.FAILED:
                rate(*system.arguments(state))  # if the cause lies here, this names it
                _blown_up(float(state[TIME]), dt)
            if k <= samples and callable(control):
                held[:] = control(due, y.copy())
                if k % 16 == 0:
                    progress.show(due)
    if not np.isfinite(held).all():  # the last sample drives no step
        rate(*system.arguments(state))
    return stepper.observed()


def _interval(dt: float, name: str, t: Array) -> float:
    dt = float(checks.positive(dt, name))
    if dt < 1e-14 * abs(t).max():
        raise ValueError(f"{name} = {dt:g} s is lost in the rounding of times near {t[-1]:g} s")
    return dt


def _blown_up(t: float, dt: float | None) -> NoReturn:
    advice = (
        "it needs ever shorter steps. Check the signs and sizes of gains and forces. For a force"
        " that jumps back and forth, as dry friction does, ask for fixed steps with dt=."
        if dt is None
        else f"it grows without bound. Check the signs and sizes of gains and forces, or try a"
        f" step shorter than dt = {dt:g}."
    )
    raise SimulationError(f"the simulation blew up at t = {t:.6g} s: {advice}", t)


class _Progress:
    """A progress bar that appears only once a run has proved long."""

    def __init__(self, start: float, span: float) -> None:
        self.start, self.span = start, span
        self.next = time.monotonic() + PROGRESS_AFTER
        self.bar: Any = None

    def show(self, t: float) -> None:
        if time.monotonic() >= self.next:
            if self.bar is None:
                from tqdm.auto import tqdm

                layout = "simulating {bar} {n:.3g} of {total:.3g} s, {remaining} to go"
                done = t - self.start
                self.bar = tqdm(total=self.span, initial=done, bar_format=layout, leave=False)
            self.bar.update(min(t - self.start, self.span) - self.bar.n)
            self.next = time.monotonic() + 0.1

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
