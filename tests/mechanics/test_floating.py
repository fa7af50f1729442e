"""Robots in free flight, against the laws of momentum and the closed form of the falling cat."""

import numpy as np
import peers
import pytest
from samples import close, every_joint, random_state

import rbdlab as rb
from rbdlab import inertia, joints, models, se3, so3

READY = pytest.mark.parametrize("build", [models.cat, models.satellite])


def along(f, model, run):
    return np.array([f(model, q, qd) for q, qd in zip(run.q, run.qd, strict=True)])


def fall(model, motions, duration=0.5):
    t = np.linspace(0, duration, 21)
    return rb.simulate(model, model.neutral(), np.zeros(model.nv), t, prescribed=motions)


def test_the_cat_turns_over_with_no_angular_momentum():
    cat = models.cat()
    run = fall(cat, models.cat_wriggle())
    R = so3.from_quaternion(run.q[-1, 3:7])
    close(np.degrees(np.linalg.norm(so3.log(R))), 180, 1)
    assert R[2, 2] < -0.99 and R[0, 0] > 0.99  # upside down, and facing the same way
    close(run.q[-1, 7:], 0, 1e-12)
    close(run.qd[-1, [0, 1, 2, 6, 7]], 0, 1e-7)
    close(run.tau[:, :6], 0)
    P = along(rb.momentum, cat, run)
    close(P[:, :3], 0, 1e-8)
    close(P[:, 3:], 4 * np.outer(run.t, cat.gravity), 1e-8)


def test_the_turn_depends_on_the_path_and_not_on_its_pace_or_on_gravity():
    cat = models.cat()
    quick = fall(cat, models.cat_wriggle(0.8))
    slow = fall(cat.changed(gravity=[0, 0, 0]), models.cat_wriggle(0.8, 3), 3)
    close(quick.q[:, 3:], slow.q[:, 3:], 1e-7)


def test_a_bend_that_is_undone_the_same_way_turns_nothing():
    there_and_back = {
        "arch": lambda t: (1 - np.cos(t), np.sin(t), np.cos(t)),
        "sway": lambda t: np.array([1 - np.cos(2 * t), 2 * np.sin(2 * t), 4 * np.cos(2 * t)]) / 3,
    }
    run = fall(models.cat().changed(gravity=[0, 0, 0]), there_and_back, 2 * np.pi)
    assert abs(run.q[:, 3:6]).max() > 0.1
    close(run.q[-1], run.q[0], 1e-7)


@pytest.mark.parametrize("bend", [0.5, 1.2])
def test_two_cylinders_turn_as_the_closed_form_says(bend):
    """Each half spins about its own axis, and both swing back about the line of their centres."""
    m, radius, length, (X, Y, _) = 2, 0.06, 0.25, np.eye(3)
    J_a, J_t = m * radius**2 / 2, m * (3 * radius**2 + length**2) / 12
    hind, front = (
        inertia.from_com(m, x * length / 2 * X, np.diag([J_a, J_t, J_t])) for x in (-1, 1)
    )
    links = [
        rb.Link("hind", None, joints.free(), inertia=hind),
        rb.Link("swing", "hind", joints.revolute(X)),
        rb.Link(
            "untwist",
            "swing",
            joints.revolute(X),
            se3.pose(so3.rotation(Y, bend)),
            front,
            mimic=rb.Mimic("swing", -1),
        ),
    ]
    once = {"swing": lambda t: (t - np.sin(t), 1 - np.cos(t), np.sin(t))}
    run = fall(rb.Model(links), once, 2 * np.pi)
    c, s = np.cos(bend / 2), np.sin(bend / 2)
    turn = 2 * np.pi * (J_a * c / (J_a * c**2 + J_t * s**2) - 1)
    close(so3.from_quaternion(run.q[-1, 3:7]), so3.rotation([c, 0, -s], turn), 1e-7)


@pytest.mark.parametrize("name", ["cat", "satellite", "mimic", "solo12", "simple_humanoid"])
def test_free_flight_keeps_momentum(name):
    rng = np.random.default_rng(3)
    if name == "mimic":
        model = every_joint(rng, mimic=True)
    elif hasattr(models, name):
        model = getattr(models, name)()
    else:
        model = peers.quietly(peers.urdf(name), floating=True)
    model = model.changed(gravity=[0, 0, 0])
    q, qd, qdd = random_state(model, rng)
    tau = rb.floating_inverse_dynamics(model, q, 0 * qd, qdd[6:] / 10)[1]
    run = rb.simulate(model, q, qd / 3, np.linspace(0, 1, 5), tau)
    P = along(rb.momentum, model, run)
    assert np.linalg.norm(P[0]) > 0.1
    close(P - P[0], 0, 1e-8)
    drift = rb.center_of_mass(model, run.q[-1]) - rb.center_of_mass(model, q)
    close(drift, P[0, 3:] / rb.total_mass(model), 1e-8)


@READY
def test_ready_robots_are_physical_and_the_root_feels_them_as_one_body(build):
    model = build()
    q, _, _ = random_state(model, np.random.default_rng(0))
    assert model.floating and all(inertia.defect(b.I) is None for b in model.bodies if b.I.any())
    m, com, _ = inertia.to_com(rb.mass_matrix(model, q)[:6, :6])
    close(m, rb.total_mass(model))
    close(q[:3] + so3.from_quaternion(q[3:7]) @ com, rb.center_of_mass(model, q))


@READY
@pytest.mark.parametrize(
    ("function", "count"),
    [(rb.center_of_mass, 1), (rb.potential_energy, 1), (rb.momentum, 2), (rb.total_energy, 2)],
)
def test_totals_compile(build, function, count):
    model = build()
    state = random_state(model, np.random.default_rng(0))[:count]
    close(rb.compile(function, model)(*state), function(model, *state), 1e-10)


def test_the_satellites_mass_can_stay_an_input():
    q = models.satellite().random_q(0)
    fast = rb.compile(rb.mass_matrix, models.satellite, parameters=["mass"])
    close(fast(q, mass=25), rb.mass_matrix(models.satellite(25), q), 1e-10)
