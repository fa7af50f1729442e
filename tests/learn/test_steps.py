"""The steps of the three algorithms add up, and say true things about the mechanics."""

import numpy as np
import pytest
from samples import close, derivative, every_joint, moved, random_state

import rbdlab as rb
from rbdlab import joints, se3
from rbdlab.learn.steps import Setting, aba_steps, crba_steps, rnea_steps
from rbdlab.learn.steps.rnea import motor_wrench

both_ways = pytest.mark.parametrize("weights", [True, False])


def general(weights=True, mimic=False):
    rng = np.random.default_rng(1)
    model = every_joint(rng, mimic)
    q, qd, qdd = random_state(model, rng)
    W_ext = {"tool": rng.normal(size=6), "nut": rng.normal(size=6)}
    return Setting(model, q, qd, W_ext, weights), qdd


def values(steps, quantity):
    return {s.body: s.value for s in steps if s.quantity == quantity and s.body is not None}


@both_ways
def test_every_result_is_the_sum_of_the_terms_shown(weights):
    at, x = general(weights)
    sums = [s for s in (*rnea_steps(at, x), *crba_steps(at), *aba_steps(at, x)) if s.terms]
    assert len(sums) == 11 * len(at.model.bodies)
    for step in sums:
        close(sum(term.value for term in step.terms), step.value, 1e-9)


@both_ways
@pytest.mark.parametrize("mimic", [False, True])
def test_either_gravity_gives_the_torques(weights, mimic):
    at, qdd = general(weights, mimic)
    tau = at.model.assemble(values(rnea_steps(at, qdd), "tau"))
    close(tau, rb.inverse_dynamics(at.model, at.q, at.qd, qdd, at.W_ext), 1e-10)


def test_with_weights_the_accelerations_are_the_true_ones():
    at, qdd = general()
    for i, A in values(rnea_steps(at, qdd), "A").items():

        def twist(h, link=at.model.bodies[i].name):
            q = moved(at.model, at.q, at.qd, h)
            return rb.jacobian(at.model, q, link) @ (at.qd + h * qdd)

        close(A, derivative(twist, 1e-4), 1e-7)


@pytest.mark.parametrize("mimic", [False, True])
def test_the_entries_shown_make_up_the_mass_matrix(mimic):
    at, _ = general(mimic=mimic)
    M = np.zeros((at.model.nv, at.model.nv))
    for step in crba_steps(at):
        if step.stage == "columns":
            (j,) = step.others
            rows, columns = at.model.bodies[j].v, at.model.bodies[step.body].v
            M[rows, columns] += step.value
            M[columns, rows] += step.value.T * (j != step.body)
    close(M, rb.mass_matrix(at.model, at.q), 1e-10)


def test_the_constraint_wrench_does_no_work_in_any_joint():
    at, qdd = general()
    for step in rnea_steps(at, qdd):
        if step.quantity == "tau":
            F, motor, constraint = (term.value for term in step.split[-3:])
            close(motor + constraint, F)
            close(at.model.bodies[step.body].joint.S.T @ constraint, 0, 1e-10)


def test_a_hinge_off_the_origin_has_a_pure_torque_for_its_motor():
    S = joints.revolute([0, 0, 1], [2, 0, 0]).S
    close(motor_wrench(S, se3.wrench([0, 5, 1], [3, 0, 0])), [0, 0, 5, 0, 0, 0])


def test_a_pendulums_constraint_force_is_its_rods_tension():
    at = Setting(rb.models.pendulum(), [0], [8])
    (step,) = (s for s in rnea_steps(at, [0]) if s.quantity == "tau")
    close(step.split[-1].value, [0, 0, 0, 0, 0, 73.81])
