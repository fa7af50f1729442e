"""`simulate`, per step beside MuJoCo, and whole as a slider calls it."""

from collections.abc import Iterator
from functools import partial
from itertools import count

import mujoco
import numpy as np

import rbdlab as rb
from benchmarks.robots import ROBOTS, for_mujoco, robot
from benchmarks.timing import best, duration, once, ratio, side_by_side, table
from rbdlab import inertia, models

STEPS, DT = 2000, 1e-5


def steps(name: str) -> list[str]:
    model, (q, qd, _) = robot(name).model, robot(name).state()
    theirs, t, none = for_mujoco(model, DT), np.linspace(0, STEPS * DT, 11), np.zeros(model.nv)
    data, qpos = mujoco.MjData(theirs), np.r_[q[:3], q[6], q[3:6], q[7:]] if model.floating else q

    def law(t: float, q: np.ndarray, qd: np.ndarray) -> np.ndarray:
        return none

    def mujoco_alone() -> None:
        mujoco.mj_resetData(theirs, data)
        data.qpos, data.qvel = qpos, qd
        mujoco.mj_step(theirs, data, STEPS)

    def mujoco_controlled() -> None:
        mujoco.mj_resetData(theirs, data)
        data.qpos, data.qvel = qpos, qd
        for _ in range(STEPS):
            data.qfrc_applied = law(data.time, data.qpos, data.qvel)
            mujoco.mj_step(theirs, data)

    first, _ = once(rb.simulate, model, q, qd, t, dt=DT)
    row = [robot(name).label, duration(first)]
    for tau, peer in (None, mujoco_alone), (law, mujoco_controlled):
        run = partial(rb.simulate, model, q, qd, t, tau, DT, control_dt=DT)
        ours, other = side_by_side([run], [peer], budget=0.4)
        row += [duration(ours / STEPS), duration(other / STEPS), ratio(other, ours)]
    if not model.floating:  # MuJoCo has other coordinates for a free root
        np.testing.assert_allclose(run().qd[-1], data.qvel, atol=1e-3 * abs(data.qvel).max())
    return row


def sliders() -> Iterator[list[str]]:
    t, ones, rest = np.linspace(0, 5, 301), np.ones(6), np.zeros(6)

    def swing(x: float, **options: object) -> object:
        return rb.simulate(models.double_pendulum(g=9 * x), [2, 1], [0, 0], t, **options)

    def reach(x: float, **options: object) -> object:
        return rb.simulate(models.arm(payload=x), ones, rest, t, **options)

    def spring(t: float, q: np.ndarray, qd: np.ndarray) -> np.ndarray:
        return -2 * q - 0.01 * qd

    def top(x: float) -> object:
        I = inertia.from_com(2, [0, 0, 0], np.diag([2, 3, 4 * x]))
        return rb.rigid_body.simulate(I, np.eye(4), [0.01, 2, 0.01, 0, 0, 0], t)

    def orbit(x: float) -> object:
        return rb.point_mass.simulate(
            x, [1, 0, 0], [0, 1, 0], t, lambda t, xi, v: -xi / np.linalg.norm(xi) ** 3
        )

    runs = {
        "Point mass in orbit": orbit,
        "Tumbling rigid body": top,
        "Double pendulum": swing,
        "The same, with a controller at 1 kHz": lambda x: swing(x, tau=spring),
        "The same, with a continuous law": lambda x: swing(x, tau=spring, control_dt=0),
        "The same, with a law that has an `if`": lambda x: swing(
            x, tau=lambda t, q, qd: spring(t, q, qd) if t > 1 else [0, 0], control_dt=0
        ),
        "Six-joint arm": reach,
        "The same, with `dt=0.001`": lambda x: reach(x, dt=1e-3),
        "The same, with a controller at 1 kHz ": lambda x: reach(x, tau=spring),
    }
    for name, run in runs.items():
        values = count(1.013, 1e-4)
        first, _ = once(run, next(values))
        again = best(lambda run=run, values=values: run(next(values)))
        yield [name.strip(), duration(first), duration(again)]


def main() -> None:
    table(
        "Five seconds of motion, with a new model each time",
        ["System", "First call", "Later calls"],
        sliders(),
        "What a slider on a mass or a length costs. The first row's first call also loads LLVM.",
    )
    table(
        "One fourth-order step of `simulate`",
        ["Robot (nv)", "First call", "rbdlab", "MuJoCo", "Ratio"]
        + ["rbdlab, with a controller", "MuJoCo, with it", "Ratio"],
        map(steps, ROBOTS),
        f"Whole calls of {STEPS:,} steps. MuJoCo runs RK4 without contacts or limits. The "
        "target, 5x, is for the step without a controller. The controller "
        "is a Python function that is called at every step.",
    )
