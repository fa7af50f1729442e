"""Simulated trees against closed forms and conservation laws."""

import numpy as np
import pytest
from samples import close, every_joint, random_state

import rbdlab as rb
from rbdlab import inertia, joints, models

PERIODS = {10: 2.0098926273, 45: 2.0862558726, 90: 2.3678419476, 135: 3.0651647466}
PERIODS |= {170: 4.8935242741, 179: 7.8257968375}


def along(f, model, run):
    return np.array([f(model, q, qd) for q, qd in zip(run.q, run.qd, strict=True)])


@pytest.mark.parametrize("degrees", PERIODS)
def test_pendulum_periods(degrees):
    start, T = np.radians(degrees), PERIODS[degrees]
    run = rb.simulate(models.pendulum(), [start], [0], [0, T / 4, T / 2, T])
    close(run.q[:, 0], [start, 0, -start, start], 1e-7)


@pytest.mark.parametrize(("mimic", "dt"), [(False, None), (True, None), (False, 1e-3)])
def test_energy_is_kept_on_every_joint(mimic, dt):
    rng = np.random.default_rng(0)
    model = every_joint(rng, mimic)
    q, qd, _ = random_state(model, rng)
    run = rb.simulate(model, q, qd / 2, np.linspace(0, 0.5, 4), dt=dt)
    close(np.ptp(along(rb.total_energy, model, run)), 0, 1e-7)
    close(np.linalg.norm(run.q[:, 3:7], axis=1), 1)


def test_free_flight_keeps_momentum_whatever_the_motors_do():
    rng = np.random.default_rng(1)
    model = every_joint(rng).changed(gravity=[0, 0, 0])
    q, qd, tau = random_state(model, rng)
    run = rb.simulate(model, q, qd / 2, np.linspace(0, 1, 4), tau * (np.arange(model.nv) >= 6))
    close(np.ptp(along(rb.momentum, model, run), axis=0), 0, 1e-8)


def cart(damping=0):
    slider = joints.prismatic([1, 0, 0])
    return rb.Model([rb.Link("cart", None, slider, inertia=inertia.point(2), damping=damping)])


def test_damping_acts_in_simulate_only():
    close(rb.simulate(cart(3), [0], [1], [0, 1]).qd[-1], np.exp(-1.5), 1e-8)
    close(rb.forward_dynamics(cart(3), [0], [1], [0]), 0)


@pytest.mark.parametrize("dt", [None, 0.004])
def test_a_controller_is_sampled_in_order_and_held(dt):
    calls, x, v = [], 1, 0

    def controller(t, q, qd):
        calls.append(t)
        return -8 * q

    run = rb.simulate(cart(), [1], [0], [0, 0.333, 1], controller, dt, control_dt=0.1)
    for _ in range(10):
        x, v = x + 0.1 * v - 4 * x * 0.1**2 / 2, v - 4 * x * 0.1
    close(calls[:10], np.arange(10) * 0.1)
    close([run.q[-1, 0], run.qd[-1, 0]], [x, v], 1e-9)


def test_a_continuous_law_and_an_external_wrench():
    t = np.linspace(0, 2, 5)
    run = rb.simulate(cart(), [1], [0], t, lambda t, q, qd: -8 * q, control_dt=0)
    close(run.q[:, 0], np.cos(2 * t), 1e-8)
    close(run.tau, -8 * run.q)
    run = rb.simulate(cart(), [1], [0], t, W_ext=lambda t, q, qd: {"cart": [0, 0, 0, t, 1, 1]})
    close(run.q[:, 0], 1 + t**3 / 12, 1e-8)


def test_a_prescribed_joint_drives_the_rest():
    """A motor between two free wheels: they turn in the inverse ratio of their inertias."""
    axle = joints.revolute([1, 2, 2])
    outer = rb.Link("outer", None, axle, inertia=inertia.sphere(7.5, 1))
    model = rb.Model([outer, rb.Link("inner", "outer", axle, inertia=inertia.sphere(2.5, 1))])
    motion, t = {"inner": lambda t: (1 - np.cos(t), np.sin(t), np.cos(t))}, np.linspace(0, 3, 7)
    run = rb.simulate(model, [0, 0], [0, 0], t, prescribed=motion)
    close(run.q, np.outer(1 - np.cos(t), [-1 / 4, 1]), 1e-8)
    close(run.tau, np.outer(np.cos(t), [0, 3 / 4]), 1e-8)
    with pytest.raises(ValueError, match="'inner' starts at"):
        rb.simulate(model, [0, 1], [0, 0], t, prescribed=motion)


@pytest.mark.parametrize("dt", [None, 1e-4])
def test_a_blow_up_stops_and_says_when(dt):
    with pytest.raises(rb.SimulationError, match="t = ") as error:
        rb.simulate(cart(), [0], [1], [0, 3], lambda t, q, qd: 2 * qd**2, dt, control_dt=0)
    close(error.value.t, 1, 0.01)  # v = 1 / (1 - t)
