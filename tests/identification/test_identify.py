"""Identification of simulated robots, whose true parameters are known."""

import numpy as np
import pytest
from samples import close, derivative, every_joint
from scipy.signal import lfilter

import rbdlab as rb
from rbdlab import models

pytestmark = pytest.mark.filterwarnings("error")

PENDULUM, ARM = models.double_pendulum(), models.spatial_arm()
T = np.arange(2000) / 200


def experiment(model, t, motion, q_noise=1e-3, tau_share=0.03, seed=0):
    """A recording, with drives and torque noise in proportion to each joint's torque; and π."""
    size = rb.simulate_recording(model, t, motion, tau_noise=0).tau.std(axis=0)
    size += 0.02 * size.max()
    drives = {
        "rotor": 0.05 * size / motion[2].std(),
        "viscous": 0.1 * size / motion[1].std(),
        "coulomb": 0.1 * size,
    }
    recording = rb.simulate_recording(
        model, t, motion, q_noise=q_noise, tau_noise=tau_share * size, seed=seed, **drives
    )
    return recording, np.concatenate([rb.inertial_parameters(model), *drives.values()])


def scores(fit, true):
    return (fit.values - fit.base.K @ true) / fit.stderr


def prediction_error(fit, true, frequency=1.0):
    model = fit.base.columns.model
    q, qd, qdd = rb.excitation(model, np.linspace(0, 10 / frequency, 30), 1, frequency, seed=99)
    rotor, viscous, coulomb = true[-3 * model.nv :].reshape(3, -1)
    rigid = [rb.inverse_dynamics(model, *state) for state in zip(q, qd, qdd, strict=True)]
    tau = rigid + rotor * qdd + viscous * qd + coulomb * np.sign(qd)
    return np.linalg.norm(fit.predict(q, qd, qdd) - tau) / np.linalg.norm(tau)


def coloured(rng, shape, memory):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=shape), axis=0)


@pytest.mark.parametrize(
    ("model", "frequency", "rate", "q_noise", "tau_share", "limit"),
    [
        (PENDULUM, 1, 200, 0, 0, 1e-5),
        (PENDULUM, 1, 200, 3e-2, 0.2, 0.04),
        (PENDULUM, 1, 15, 1e-3, 0.03, 0.02),
        (models.double_pendulum(0.01, 0.005, 0.03, 0.02), 20, 3000, 1e-3, 0.05, 0.01),
        (models.planar_arm([8, 6], [900, 400]), 0.05, 10, 1e-3, 0.02, 0.01),
        (models.arm(), 0.7, 200, 1e-3, 0.05, 0.01),
    ],
    ids=["exact", "very noisy", "few samples", "tiny and fast", "huge and slow", "six joints"],
)
def test_the_defaults_serve_any_size_speed_and_noise(
    model, frequency, rate, q_noise, tau_share, limit
):
    n = int(15 / frequency * rate)
    t = (np.arange(n) + np.random.default_rng(0).uniform(-0.4, 0.4, n)) / rate
    recording, true = experiment(
        model, t, rb.excitation(model, t, 1, frequency), q_noise, tau_share
    )
    fit = rb.identify(model, *recording)
    assert prediction_error(fit, true, frequency) < limit
    assert abs(scores(fit, true)).max() < 4


@pytest.mark.parametrize("noise", ["torque", "coloured torque", "angle"])
def test_two_standard_errors_cover_the_truth_19_times_in_20(noise):
    z = []
    for seed in range(25):
        q_noise, share = (5e-3, 0.005) if noise == "angle" else (1e-4, 0.05)
        r, true = experiment(ARM, T, rb.excitation(ARM, T, seed=seed), q_noise, share, seed)
        drift = 0.2 * coloured(np.random.default_rng(seed), r.tau.shape, 0.97)
        z += [*scores(rb.identify(ARM, T, r.q, r.tau + drift * ("coloured" in noise)), true)]
    assert np.mean(np.abs(z) < 2) > 0.92
    assert 0.7 < np.std(z) < 1.15


def test_the_models_own_inertias_do_not_matter():
    recording, _ = experiment(PENDULUM, T, rb.excitation(PENDULUM, T))
    right, wrong = (rb.identify(m, *recording) for m in (PENDULUM, models.double_pendulum(9, 0)))
    close(wrong.values, right.values, 1e-9)


def test_a_robot_under_a_sampled_controller():
    t, rng = np.arange(6001) / 1000, np.random.default_rng(0)
    q, qd, _ = rb.excitation(ARM, t, 0.8)

    def control(t, q_now, qd_now):
        k = round(1000 * t)
        return 30 * (q[k] - rng.normal(q_now, 1e-3)) + 2 * (qd[k] - rng.normal(qd_now, 0.05))

    run = rb.simulate(ARM, q[0], qd[0], t, control, dt=1e-3)
    fit = rb.identify(ARM, t, rng.normal(run.q, 1e-3), run.tau, friction=False, rotor=False)
    close(fit.values, fit.base.values(), 0.003)


def test_a_small_fast_shaking_on_a_slow_sweep_widens_the_band():
    t = np.arange(6000) / 100
    motion = np.add(rb.excitation(PENDULUM, t, 1, 0.1), rb.excitation(PENDULUM, t, 0.004, 4, 1))
    recording, true = experiment(PENDULUM, t, motion, 1e-5)
    fit = rb.identify(PENDULUM, *recording)
    assert fit.cutoff > 4 and prediction_error(fit, true) < 0.005


def test_coloured_noise_in_the_angles_does_not():
    r, true = experiment(PENDULUM, T, rb.excitation(PENDULUM, T), 0)
    fit = rb.identify(
        PENDULUM, T, r.q + 3e-3 * coloured(np.random.default_rng(0), (2000, 2), 0.8), r.tau
    )
    assert fit.cutoff < 3 and prediction_error(fit, true) < 0.01


SENSORS = {
    "coarse counts": lambda t, q: np.round(q / 0.02) * 0.02,
    "held readings": lambda t, q: np.repeat(q[5::10], 10, axis=0),
    "mains hum": lambda t, q: q + 2e-3 * np.sin(100 * np.pi * t)[:, None],
    "filtered noise": lambda t, q: q + 3e-3 * coloured(np.random.default_rng(0), q.shape, 0.8),
}


@pytest.mark.parametrize("sensor", SENSORS)
def test_a_fast_sensors_flaws_are_not_taken_for_motion(sensor):
    t = np.arange(10_000) / 1000
    r = rb.simulate_recording(PENDULUM, t, rb.excitation(PENDULUM, t, 0.2), q_noise=0, coulomb=0.2)
    q = SENSORS[sensor](t, r.q)
    fit = rb.identify(PENDULUM, t, q, r.tau)
    close(fit.values[:6], fit.base.values()[:6], 0.03)
    assert fit.cutoff < 5 and fit.validate(t, q, r.tau).error < 0.1


@pytest.mark.parametrize(
    ("keep", "note"),
    [(T % 5 < 4, "1 gap(s) in time left out: 3.995 to 5 s"), (T % 0.5 < 0.44, None)],
    ids=["a pause", "lost packets"],
)
def test_gaps(keep, note):
    r, true = experiment(ARM, T, rb.excitation(ARM, T))
    fit = rb.identify(ARM, T[keep], r.q[keep], r.tau[keep])
    assert prediction_error(fit, true) < 0.01
    assert fit.notes == ((note,) if note else ())


def test_wrapped_angles_and_repeated_and_huge_time_stamps_change_nothing():
    r, _ = experiment(ARM, T, rb.excitation(ARM, T, 2))
    twice = np.sort([*range(2000), 7, 900])
    fit = rb.identify(ARM, 1.8e9 + T[twice], r.q[twice] % (2 * np.pi), r.tau[twice])
    close(fit.values, rb.identify(ARM, *r).values, 1e-4)
    assert "2 samples with a repeated time" in fit.notes[0] and "unwrapped" in fit.notes[1]


def test_a_good_qd_helps_and_a_late_one_does_no_harm():
    motion = rb.excitation(PENDULUM, T)
    r, _ = experiment(PENDULUM, T, motion, 2e-2, 1e-3)
    without, given = (rb.identify(PENDULUM, T, r.q, r.tau, qd) for qd in (None, motion[1]))
    assert np.median(given.stderr / without.stderr) < 0.7
    r, true = experiment(PENDULUM, T, motion)
    late = lfilter([0.2], [1, -0.8], motion[1], axis=0)
    assert prediction_error(rb.identify(PENDULUM, T, r.q, r.tau, late), true) < 0.005


def test_every_kind_of_joint():
    from scipy.integrate import solve_ivp

    model, t = every_joint(np.random.default_rng(0), mimic=True), np.linspace(0, 8, 801)
    w, phase = np.linspace(2, 5, model.nv), np.arange(model.nv)
    rate = rb.compile(lambda model, q, qd: model.q_rate(q, qd), model)
    q = solve_ivp(
        lambda t, q: rate(q, np.sin(w * t + phase)),
        t[[0, -1]],
        model.neutral(),
        t_eval=t,
        rtol=1e-11,
        atol=1e-11,
    ).y.T
    qd, qdd = np.sin(np.outer(t, w) + phase), w * np.cos(np.outer(t, w) + phase)
    tau = rb.compile(rb.inverse_dynamics, model)(q, qd, qdd)
    q[400:, 3:7] *= -1
    fit = rb.identify(model, t, q, tau, qd)
    close(fit.values, fit.base.values(), 1e-4)
    with pytest.raises(ValueError, match="give qd too: for joint 'root'"):
        rb.identify(model, t, q, tau)


@pytest.mark.parametrize("memory", [None, 0, 0.9], ids=["exact", "white", "coloured"])
def test_a_joint_that_stands_still_leaves_its_drive_open(memory):
    r, true = experiment(PENDULUM, T, rb.excitation(PENDULUM, T, [1, 0]), 0)
    noise = 0 if memory is None else 1e-3 * coloured(np.random.default_rng(0), r.q.shape, memory)
    with pytest.warns(UserWarning, match=r"too little excitation.* rotor\[joint2\]"):
        fit = rb.identify(PENDULUM, T, r.q + noise, r.tau)
    assert fit.open == ["rotor[joint2]", "viscous[joint2]", "coulomb[joint2]"]
    assert abs(scores(fit, true)).max() < 4 and abs(fit["coulomb[joint2]"]) < 0.05


def test_with_the_shoulder_still_the_upper_links_inertia_is_open():
    r, _ = experiment(PENDULUM, T, rb.excitation(PENDULUM, T, [0, 1]))
    with pytest.warns(UserWarning, match="too little excitation"):
        fit = rb.identify(PENDULUM, *r)
    assert fit.open == ["mz[link1]", "Jyy[link1]", "viscous[joint1]", "coulomb[joint1]"]


@pytest.mark.parametrize("q_noise", [0, 1e-3])
def test_a_robot_at_rest_leaves_all_open_but_predicts_its_pose(q_noise):
    rest = np.ones((2000, 2)), np.zeros((2000, 2)), np.zeros((2000, 2))
    r = rb.simulate_recording(PENDULUM, T, rest, q_noise=q_noise)
    with pytest.warns(UserWarning, match="11 of 11"):
        fit = rb.identify(models.double_pendulum(3, 3), *r)
    close(fit.predict([1, 1], [0, 0], [0, 0]), rb.gravity_torque(PENDULUM, [1, 1]), 0.02)


def test_validation_and_its_plot():
    arm = ARM.with_link("forearm", joint_name="<b>$elbow^$")
    drives = {"coulomb": 0.3, "viscous": 0.1, "rotor": 0.02}
    first, second = (rb.simulate_recording(arm, T, seed=seed, **drives) for seed in (0, 1))
    good = rb.identify(arm, *first).validate(*second)
    poor = rb.identify(arm, *first, friction=False).validate(*second)
    assert good.error < 0.005 and poor.error > 10 * good.error
    assert good.measured.shape == good.predicted.shape == (len(good.t), 3)
    assert [ax.get_title("left")[:5] for ax in good.plot().axes] == ["waist", "shoul", "<b>$e"]
    assert good._repr_html_().startswith("<svg") and "<b>" not in good._repr_html_()


def test_the_table_and_single_values():
    fit = rb.identify(PENDULUM, *rb.simulate_recording(PENDULUM, T, coulomb=[0.5, 0.2]))
    assert fit["coulomb[joint1]"] == pytest.approx(0.5, abs=0.02)
    assert "kg m   mz[link1] - m[link2]" in str(fit)
    with pytest.raises(KeyError, match=r"part of 'mz\[link1\]'"):
        fit["m[link2]"]
    both = fit.predict([[0, 1], [2, 3]], [1, -1], [[1, 2], [3, 4]])
    close(both[1], fit.predict([2, 3], [1, -1], [3, 4]))


def test_robots_with_the_same_base_parameters_fall_alike():
    """Mass on the elbow's axis may change links, and mass on the shoulder's does not count."""
    point, (upper, lower) = rb.inertia.point, (body.I for body in PENDULUM.bodies)
    other = PENDULUM.with_link("link1", inertia=upper - point(0.6, [0, 0, -1]) + point(5))
    other = other.with_link("link2", inertia=lower + point(0.6))
    base = rb.base_parameters(PENDULUM)
    close(base.values(other), base.values())
    close(*(rb.simulate(model, [2, 1], [0, 0], T[:600]).q for model in (PENDULUM, other)), 1e-6)


def test_the_excitations_rates_are_its_derivatives():
    def at(t):
        return np.array(rb.excitation(ARM, [0, 1 + t]))[:, 1]

    close(derivative(at)[:2], at(0)[1:], 1e-8)


def test_bad_recordings_are_named():
    t, q, tau, _ = rb.simulate_recording(PENDULUM, T)
    qd, hole = rb.excitation(PENDULUM, T)[1], q.copy()
    hole[17, 1] = np.nan
    for arguments, message in [
        ((t, hole, tau), r"\[17, 1\] is nan"),
        ((t, q.T, tau), "a row for each time"),
        ((t[::-1], q, tau), "t must increase"),
        ((t[:20], q[:20], tau[:20]), "at least 50"),
        ((t, q, 0 * tau), "every torque is zero"),
        ((t[::5], np.degrees(q[::5]), tau[::5]), "degrees"),
        ((t, q, tau, np.degrees(qd)), "57.3 times the rate"),
        ((1000 * t, q, tau, qd), "1e.03 times the rate"),
        ((t, q, tau, qd[:, ::-1]), "order of the columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            rb.identify(PENDULUM, *arguments)
    with pytest.raises(ValueError, match="too few equations"):
        rb.identify(PENDULUM, t, q, tau, cutoff=0.01)
    limited = PENDULUM.with_link("link2", limits=(-2, 2))
    with pytest.raises(ValueError, match=r"'joint2' runs from .* degrees"):
        rb.identify(limited, t, np.degrees(q / 10), tau)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t, q, tau: (t, q, np.random.default_rng(0).normal(size=tau.shape)), "unexplained"),
        (lambda t, q, tau: (1000 * t, q, tau), "unexplained"),
        (lambda t, q, tau: (t, np.degrees(q), tau), "unexplained"),
        (lambda t, q, tau: (t, q, tau * [1, -1]), "unexplained"),
        (lambda t, q, tau: (t, q, -tau), "negative Jyy[link1]"),
        (lambda t, q, tau: (t, q * [1, -1], tau * [1, -1]), "negative Jyy[link2]"),
        (lambda t, q, tau: (t, q[:, ::-1], tau[:, ::-1]), "negative Jyy[link1]"),
    ],
    ids=["no torque", "ms", "degrees", "one sign", "all signs", "an axis", "order"],
)
def test_wrong_units_signs_and_orders_do_not_pass_in_silence(change, message):
    r = rb.simulate_recording(PENDULUM, T, rb.excitation(PENDULUM, T, 0.2), coulomb=0.2)
    with pytest.warns(UserWarning) as warned:
        rb.identify(PENDULUM, *change(*r[:3]))
    assert any(message in str(warning.message) for warning in warned)
