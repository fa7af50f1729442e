"""Hybrid dynamics against the partitioned equation of motion."""

import sys
from itertools import product

import numpy as np
import peers
import pytest
from samples import close, every_joint, random_state
from scipy.integrate import simpson

import rbdlab as rb
from rbdlab import models

MIMIC = pytest.mark.parametrize("mimic", [False, True])


def partitioned(M, c, qdd, tau, known):
    qdd = np.where(known, qdd, 0)
    qdd[~known] = np.linalg.solve(M[~known][:, ~known], (tau - c - M @ qdd)[~known])
    return qdd, M @ qdd + c


def test_every_mask_of_an_arm():
    model = models.arm(payload=1)
    q, qd, qdd = random_state(model, np.random.default_rng(0))
    tau, W_ext = np.linspace(1, 0.01, 6), {"tip": [0.1, -0.2, 0.03, 4, 5, -6]}
    M, c = rb.mass_matrix(model, q), rb.bias_torque(model, q, qd, W_ext)
    for known in map(np.array, product([False, True], repeat=6)):
        ours = rb.hybrid_dynamics(model, q, qd, qdd, tau, known, W_ext)
        close(ours, partitioned(M, c, qdd, tau, known), 1e-8)


@MIMIC
def test_compiled_for_masks_that_split_a_joint(mimic):
    rng = np.random.default_rng(1)
    model = every_joint(rng, mimic)
    (q, qd, qdd), tau = random_state(model, rng), rng.normal(size=model.nv)
    M, c = rb.mass_matrix(model, q), rb.bias_torque(model, q, qd)
    for known in np.arange(model.nv) % 2 == 0, np.arange(model.nv) % 2 == 1:
        fast = rb.compile(rb.hybrid_dynamics, model, prescribed=known)
        close(fast(q, qd, qdd, tau), partitioned(M, c, qdd, tau, known), 1e-9)


@MIMIC
def test_floating_inverse_dynamics_compiles(mimic):
    rng = np.random.default_rng(2)
    model = every_joint(rng, mimic)
    q, qd, qdd = random_state(model, rng)
    M, c, real = rb.mass_matrix(model, q), rb.bias_torque(model, q, qd), np.arange(model.nv) >= 6
    fast = rb.compile(rb.floating_inverse_dynamics, model)
    close(fast(q, qd, qdd[6:]), partitioned(M, c, qdd, 0 * qdd, real), 1e-9)


@pytest.mark.parametrize("name", ["solo12", "talos_reduced"])
def test_pinocchio_finds_no_wrench_on_the_root(name):
    pin = pytest.importorskip("pinocchio")
    pair = peers.load(peers.urdf(name), True)
    q, qd, qdd = pair.random_state()
    qdd, tau = rb.floating_inverse_dynamics(pair.model, q, qd, qdd[6:])
    theirs = pin.rnea(pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd), pair.pin_v(qdd))
    close(pair.our_v(theirs), [0] * 6 + list(tau[6:]), 1e-9)


def test_the_count_of_operations_is_linear_in_the_joints():
    def count(n):
        known = np.arange(n) % 2 == 0
        return rb.count_operations(rb.hybrid_dynamics, models.chain(n), prescribed=known).total

    few, more, many = map(count, (10, 20, 40))
    close((many - more) / (more - few), 2, 0.05)


def test_a_prescribed_joint_may_move_no_mass():
    model = models.double_pendulum(m2=0)
    qdd, tau = rb.hybrid_dynamics(model, [np.pi / 2, 1], [0, 0], [0, 3], [0, 0], "joint2")
    close([qdd, tau], [[-9.81, 3], [0, 0]])
    with pytest.raises(rb.SingularError, match="'joint2' moves no mass"):
        rb.hybrid_dynamics(model, [0, 1], [0, 0], [0, 3], [0, 0], "joint1")


@MIMIC
def test_the_work_of_a_prescribed_joint_is_the_gain_in_energy(mimic):

    rng = np.random.default_rng(4)
    model = every_joint(rng, mimic)
    q, qd, _ = random_state(model, rng)
    a, b = q[7], qd[6]
    motion = {"hinge": lambda t: (a + b * t + t**3, b + 3 * t**2, 6 * t)}
    run = rb.simulate(model, q, qd, np.linspace(0, 0.4, 401), prescribed=motion)
    gain = rb.total_energy(model, run.q[-1], run.qd[-1]) - rb.total_energy(model, q, qd)
    assert abs(gain) > 0.1
    close(simpson((run.tau * run.qd).sum(1), x=run.t), gain, 1e-6)


@pytest.mark.parametrize("prescribed", [[True], [0, 2], ["joint1", True], True, None])
def test_a_bad_mask_is_refused(prescribed):
    with pytest.raises(ValueError, match="prescribed must be nv = 2 times"):
        rb.hybrid_dynamics(models.double_pendulum(), *np.zeros((4, 2)), prescribed)


def test_simulations_share_a_recording_and_nothing_else(monkeypatch):
    """Other motions, other prescribed joints and other wrenches on one model each get their own."""
    model, t = rb.models.spatial_arm(), np.linspace(0, 0.5, 6)
    first, second, _ = model.joint_names
    module, recorded = sys.modules[rb.simulate.__module__], []

    def counted(model, q, *others):
        recorded.append(q.dtype == object)
        return rb.hybrid_dynamics(model, q, *others)

    monkeypatch.setattr(module, "hybrid_dynamics", counted)
    for name, a, push in product((first, second), (1.0, -3.0), (0, 2, -5)):
        W_ext = {"tip": [0, 0.1 * push, 0, push, 1, -push]} if push else None
        motion = {name: lambda t, a=a: (a * t * t / 2, a * t, a)}
        run = rb.simulate(model, np.zeros(3), np.zeros(3), t, W_ext=W_ext, prescribed=motion)
        qdd = [a, a, a]
        _, tau = rb.hybrid_dynamics(model, run.q[-1], run.qd[-1], qdd, [0, 0, 0], [name], W_ext)
        np.testing.assert_allclose(run.tau[-1], tau, atol=1e-9)
    assert sum(recorded) == 4  # for each joint, with and without wrenches
