import _thread
import signal
import threading
from importlib import import_module

import numpy as np
import pytest
from samples import close, every_joint

import rbdlab as rb
from rbdlab.compiled import graph
from rbdlab.numerics import dop853, stepping
from rbdlab.numerics import integrate as integration
from rbdlab.numerics.anynumber import where
from rbdlab.numerics.integrate import integrate

T = np.linspace(0, 2, 9)


@pytest.fixture
def ways(monkeypatch):
    """The names of the steppers that were chosen, in order."""
    chosen, choose = [], stepping.stepper

    def spy(*args):
        stepper = choose(*args)
        chosen.append(type(stepper).__name__)
        return stepper

    monkeypatch.setattr(stepping, "stepper", spy)
    return chosen


def forced(t, y):
    return np.array([y[1], -4 * y[0] + 3 * np.cos(t)])


def branching(rate):
    return lambda t, y, *held: rate(t, y, *held) if t > -1 else None


def test_the_coefficients_are_scipys():
    from scipy.integrate import DOP853

    assert [[*row, *[0] * (12 - len(row))] for row in dop853.A] == DOP853.A.tolist()
    for name in "B", "C", "E5", "E3":
        assert list(getattr(dop853, name)) == getattr(DOP853, name)[:12].tolist()


@pytest.mark.parametrize(("dt", "tolerance"), [(None, 1e-12), (0.007, 2e-9)])
def test_both_ways_follow_the_closed_form(ways, dt, tolerance):
    exact = np.cos(T) - np.cos(2 * T)
    fast, slow = (integrate(f, np.zeros(2), T, dt=dt) for f in (forced, branching(forced)))
    assert ways == ["InMachineCode", "InPython"]
    close(fast[:, 0], exact, tolerance)
    close(fast, slow, 1e-13)


def test_fixed_steps_are_of_fourth_order_and_as_long_as_asked():
    for h in 0.1, 0.05:
        growth = 1 + h + h**2 / 2 + h**3 / 6 + h**4 / 24
        close(integrate(lambda t, y: y, np.ones(1), [0, 1], dt=h)[1], growth ** round(1 / h), 1e-14)


@pytest.mark.parametrize("dt", [None, 0.01])
@pytest.mark.parametrize("wrap", [lambda f: f, branching])
def test_a_controller_is_called_once_for_each_sample_and_held(dt, wrap):
    calls = []

    def control(t, y):
        calls.append(t)
        return np.array([len(calls)])

    t = [1, 1.05, 1.3, 1.37, 1.6]
    rows = integrate(
        wrap(lambda t, y, u: u), np.zeros(1), t, dt=dt, control=control, control_dt=0.1,
        observe=lambda t, y, u: np.array([t, y[0], u[0]]),
    )  # fmt: skip
    close(calls, np.linspace(1, 1.6, 7))
    close(rows.T, [t, [0, 0.05, 0.6, 0.88, 2.1], [1, 1, 4, 4, 7]])


@pytest.mark.parametrize("wrap", [lambda f: f, branching])
def test_a_large_jump_in_the_rate_is_found_and_crossed(wrap):
    rows = integrate(wrap(lambda t, y: np.array([1e4 * (t > 10.3)])), np.zeros(1), [0, 11])
    close(rows[1], 7000, 1e-8)


def counting():
    count = 0

    def law(t, xi, v):
        nonlocal count
        count += 1
        return -xi

    return law, lambda: count


def logging():
    log = []
    return lambda t, xi, v: log.append(float(t)) or -xi, lambda: len(log)


def logging_anything():
    log = []
    return lambda t, xi, v: log.append(t) or -xi, lambda: len(np.array(log, float))


def summing_in_place():
    total = np.zeros(1)

    def law(t, xi, v):
        total[0] += 1
        return -xi

    return law, lambda: total[0]


def keeping_a_peak():
    class Law:
        peak = 1.9

        def __call__(self, t, xi, v):
            self.peak = max(self.peak, t)
            return -xi

    law = Law()
    return law, lambda: 1000 * (law.peak - 1.9)


@pytest.mark.parametrize(
    "make", [counting, logging, logging_anything, summing_in_place, keeping_a_peak]
)
def test_a_law_with_a_memory_is_really_called(make):
    law, calls = make()
    run = rb.point_mass.simulate(1, [1, 0, 0], [0, 0, 0], T, law)
    close(run.xi[:, 0], np.cos(T))
    assert calls() > 99


def test_noise_and_prints_are_not_frozen(capsys):
    rng = np.random.default_rng(0)
    run = rb.point_mass.simulate(
        1, [0, 0, 0], [0, 0, 0], T, lambda t, xi, v: rng.normal(size=3) * (t > 1), dt=0.25
    )
    assert len(set(run.f[5:, 0])) == 4
    rb.point_mass.simulate(1, [0, 0, 0], [0, 0, 0], [0, 1], lambda t, xi, v: print(t) or xi, dt=1)
    assert capsys.readouterr().out.split().count("0.5") == 2


def test_everyday_laws_and_controllers_with_a_memory_still_get_machine_code(ways):
    model, log, gain = rb.models.double_pendulum(), [], 1

    def law(t, q, qd):
        tau = np.zeros(2)
        tau[0] = np.clip(-gain * qd[0], -1, 1)
        return tau

    ends = []
    for gain in 1, 2:  # noqa: B007
        ends.append(rb.simulate(model, [1, 0], [0, 0], T, law, control_dt=0).q[-1, 0])
    rb.simulate(model, [1, 0], [0, 0], T, lambda t, q, qd: log.append(t) or -q)
    assert ways == ["InMachineCode"] * 3 and len(log) == 2001
    assert abs(ends[0] - ends[1]) > 1e-4


def test_a_kept_recording_takes_a_new_torque_and_step():
    model = rb.models.pendulum(g=0)
    for tau, dt in (None, None), ([2], None), ([3], 0.1), (lambda t, q, qd: [4], 0.1):
        run = rb.simulate(model, [0], [0], T, tau, dt)
        close(run.q[-1], 2 * run.tau[0])
    assert run.tau[0] == 4


def test_past_the_limit_of_size_the_answer_is_the_same(ways, monkeypatch):
    def run():
        rng = np.random.default_rng(0)
        model = every_joint(rng)
        return rb.simulate(model, model.random_q(rng), np.ones(model.nv), [0, 0.05], dt=0.01)

    fast = run()
    monkeypatch.setattr(graph, "MAX_OPERATIONS", 500)
    close(run().qd, fast.qd)
    assert ways == ["InMachineCode", "InPython"]


@pytest.mark.parametrize("dt", [None, 0.001])
@pytest.mark.parametrize("wrap", [lambda f: f, branching])
def test_a_blow_up_says_when(dt, wrap):
    with pytest.raises(rb.SimulationError, match="blew up at t =") as caught:
        integrate(wrap(lambda t, y: y * y), np.ones(1), T, dt=dt)  # 1 / (1 - t)
    assert caught.value.t == pytest.approx(1, abs=0.003)


def test_chattering_friction_stops_and_suggests_fixed_steps():
    with pytest.raises(rb.SimulationError, match="t = 1 s.*dry friction.*dt="):
        integrate(lambda t, y: -np.sign(y), np.ones(1), T)


def test_a_long_run_shows_progress_and_can_be_interrupted(monkeypatch, capsys, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job may ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    monkeypatch.setattr(integration, "PROGRESS_AFTER", 0)
    show, timer = integration._Progress.show, threading.Timer(0.1, _thread.interrupt_main)

    def show_and_start(progress, t):
        show(progress, t)
        if timer.ident is None:
            timer.start()

    monkeypatch.setattr(integration._Progress, "show", show_and_start)
    with pytest.raises(KeyboardInterrupt):
        integrate(forced, np.zeros(2), [0, 1e6], dt=1e-3)
    assert "of 1e+06 s" in capsys.readouterr().err


@pytest.mark.parametrize("prescribed", [None, {"joint1": lambda t: (1 + t * t, 2 * t, 2)}])
def test_the_mechanics_is_compiled_under_laws_that_branch(ways, monkeypatch, prescribed):
    aba = import_module("rbdlab.tree.aba")
    model, plain_calls, state = rb.models.double_pendulum(), [], aba.state
    monkeypatch.setattr(aba, "state", lambda *x, **y: plain_calls.append(0) or state(*x, **y))

    def run(choose):
        return rb.simulate(
            model,
            [1, 0],
            [0, 0],
            T,
            lambda t, q, qd: -qd * choose(t > 0.5, 1.0, 0.0),
            0.004,
            control_dt=0,
            W_ext=lambda t, q, qd: {"tip": [0, 0, 0, choose(q[1] > 0.1, -3.0, 1.0), 0, 2]},
            prescribed=prescribed,
        )

    branched, chosen = run(lambda holds, a, b: a if holds else b), run(where)
    assert ways == ["InPython", "InMachineCode"] and len(plain_calls) < 50
    close(branched.qd, chosen.qd, 1e-9)
    close(branched.tau, chosen.tau, 1e-9)


@pytest.mark.parametrize("dt", [None, 0.01])
@pytest.mark.parametrize("after", [-1, 0.05, 0.0995])
def test_a_controllers_nan_is_named(dt, after):
    def controller(t, q, qd):
        return np.full(1, np.nan if t > after else 0.0)

    with pytest.raises(ValueError, match="tau must be finite"):
        rb.simulate(rb.models.pendulum(), [1], [0], [0, 0.1], controller, dt)


def test_kept_kernels_serve_any_later_run_of_the_model():
    kept = rb.models.double_pendulum()
    for k, dt in enumerate([1e-3, None, 2e-3, None]):
        run = [k, 1], [0, k], np.linspace(0, 0.2, 3 + k), [k, -1], dt
        fresh = rb.simulate(rb.models.double_pendulum(), *run)
        np.testing.assert_array_equal(rb.simulate(kept, *run).q, fresh.q)
