"""The tree algorithms against each other and against the laws of mechanics, on every joint."""

import numpy as np
import pytest
from samples import close, derivative, every_joint, moved, random_state

import rbdlab as rb
from rbdlab import inertia, models, se3

FRAMES = pytest.mark.parametrize("frame", ["body", "space", "aligned"])


@pytest.fixture(params=[(0, False), (1, False), (2, True), (3, True)], ids=str)
def case(request):
    rng = np.random.default_rng(request.param[0])
    model = every_joint(rng, mimic=request.param[1])
    return model, *random_state(model, rng)


@FRAMES
def test_jacobian_is_the_derivative_of_the_pose(case, frame):
    model, q, qd, _ = case
    for link, H in rb.forward_kinematics(model, q).items():
        Hd = derivative(lambda h, k=link: rb.forward_kinematics(model, moved(model, q, qd, h))[k])
        V_b, V_s = se3.untilde(se3.inv(H) @ Hd), se3.untilde(Hd @ se3.inv(H))
        V = {"body": V_b, "space": V_s, "aligned": np.r_[V_s[:3], Hd[:3, 3]]}[frame]
        close(rb.jacobian(model, q, link, frame) @ qd, V, 1e-8)
        Jd = derivative(lambda h, k=link: rb.jacobian(model, moved(model, q, qd, h), k, frame))
        close(rb.jacobian_rate(model, q, qd, link, frame), Jd, 1e-7)


def test_torques_are_the_virtual_work_of_each_links_momentum_rate(case):
    model, q, qd, qdd = case
    W_ext, tau = {"tool": [1, -2, 3, 4, 5, -6], "nut": [0.5, 1, 0, 2, 0, 1]}, 0
    for name, link in model.links.items():

        def P_s(h, name=name, link=link):
            q_h = moved(model, q, qd, h)
            V = rb.jacobian(model, q_h, name) @ (qd + h * qdd)
            return se3.coAd(rb.forward_kinematics(model, q_h)[name]) @ link.inertia @ V

        H, (m, com, _) = rb.forward_kinematics(model, q)[name], inertia.to_com(link.inertia)
        W_s = se3.wrench(m * model.gravity, se3.apply(H, com))
        W_s = W_s + se3.coAd(H) @ W_ext.get(name, np.zeros(6))
        tau = tau + rb.jacobian(model, q, name, "space").T @ (derivative(P_s, 3e-4) - W_s)
    close(rb.inverse_dynamics(model, q, qd, qdd, W_ext), tau, 1e-6)
    close(
        rb.forward_dynamics(model, q, qd, rb.inverse_dynamics(model, q, qd, qdd, W_ext), W_ext),
        qdd,
        1e-9,
    )


def test_terms_of_the_equation_of_motion(case):
    model, q, qd, qdd = case
    M, C = rb.mass_matrix(model, q), rb.coriolis_matrix(model, q, qd)
    tau_g = rb.gravity_torque(model, q)
    close(M @ qdd + C @ qd + tau_g, rb.inverse_dynamics(model, q, qd, qdd), 1e-10)
    close(C @ qd + tau_g, rb.bias_torque(model, q, qd), 1e-10)
    close(qd @ M @ qd / 2, rb.kinetic_energy(model, q, qd), 1e-10)
    close(derivative(lambda h: rb.mass_matrix(model, moved(model, q, qd, h))), C + C.T, 1e-6)
    close(
        derivative(lambda h: rb.potential_energy(model, moved(model, q, qd, h))), tau_g @ qd, 1e-6
    )
    assert np.linalg.eigvalsh(M)[0] > 0


def test_coriolis_matrix_is_that_of_the_christoffel_symbols():
    model = models.arm(payload=1)
    q, qd, _ = random_state(model, np.random.default_rng(0))
    dM = np.array([derivative(lambda h, e=e: rb.mass_matrix(model, q + h * e)) for e in np.eye(6)])
    C = np.einsum("kij,k", dM, qd) + np.einsum("jik,k", dM, qd) - np.einsum("ijk,k", dM, qd)
    close(rb.coriolis_matrix(model, q, qd), C / 2, 1e-9)


def test_momentum_is_mass_times_the_velocity_of_the_centre(case):
    model, q, qd, _ = case
    v = derivative(lambda h: rb.center_of_mass(model, moved(model, q, qd, h)))
    close(rb.momentum(model, q, qd)[3:], rb.total_mass(model) * v, 1e-7)
    H_root = rb.forward_kinematics(model, q)["root"]
    P_s = se3.coAd(H_root) @ rb.mass_matrix(model, q)[:6] @ qd
    close(rb.momentum(model, q, qd, about=[0, 0, 0]), P_s, 1e-10)


def test_intermediates_of_the_three_algorithms_agree():
    rng = np.random.default_rng(0)
    model = every_joint(rng)
    q, qd, qdd = random_state(model, rng)
    rnea = rb.rnea(model, q, qd, qdd)
    aba = rb.aba(model, q, qd, rnea.tau)
    for i in range(len(model.bodies)):
        close(aba.A[i], rnea.A[i], 1e-9)
        close(aba.I_A[i] @ aba.A[i] + aba.B[i], rnea.F[i], 1e-9)
    close(rb.crba(model, q).I_C[rb.GROUND][5, 5], rb.total_mass(model))


def test_hybrid_dynamics_for_any_mix(case):
    model, q, qd, qdd = case
    rng, W_ext = np.random.default_rng(0), {"tool": [1, -2, 3, 4, 5, -6]}
    tau = rb.inverse_dynamics(model, q, qd, qdd, W_ext)
    for share in 0, 0.2, 0.5, 0.5, 0.8, 1:
        known = rng.random(model.nv) < share
        given = np.where(known, qdd, np.nan), np.where(known, np.nan, tau)
        close(rb.hybrid_dynamics(model, q, qd, *given, known, W_ext), (qdd, tau), 1e-9)


def test_inverse_dynamics_of_a_floating_robot(case):
    model, q, qd, qdd = case
    whole, tau = rb.floating_inverse_dynamics(model, q, qd, qdd[6:])
    close(whole[6:], qdd[6:])
    close(tau[:6], 0)
    close(rb.forward_dynamics(model, q, qd, tau), whole, 1e-9)
    close(rb.hybrid_dynamics(model, q, qd, qdd, 0 * qd, model.joint_names), (whole, tau))


@FRAMES
@pytest.mark.parametrize(
    ("links", "rows"), [("tool", range(6)), (["tool", "puck"], range(6)), ("puck", ["vz", "wx"])]
)
def test_operational_space_predicts_the_tasks_acceleration(case, frame, links, rows):
    model, q, qd, other = case
    task = links, frame, rows
    Lambda, mu, rho = rb.operational_space(model, q, qd, *task)
    J, J_bar = rb.task_jacobian(model, q, *task), rb.consistent_inverse(model, q, *task)
    W = np.arange(len(J)) - 2.0
    qdd = rb.forward_dynamics(model, q, qd, J.T @ W + other - J.T @ J_bar.T @ other)
    Vd = derivative(
        lambda h: rb.task_jacobian(model, moved(model, q, qd, h), *task) @ (qd + h * qdd), 3e-4
    )
    close(Lambda @ Vd + mu + rho, W, 1e-6)
    close(J @ J_bar, np.eye(len(J)), 1e-9)
    close(rb.operational_space(model, q, 0 * qd, *task)[1], 0, 1e-9)


def test_a_singular_pose_is_reported_with_the_lost_direction():
    arm, task = models.planar_arm(), ("tip", "aligned", ["vx", "vz"])
    with pytest.raises(rb.SingularError, match=r"singular.*\+0.800 tip.vx \+0.600 tip.vz") as error:
        rb.operational_space(arm, [np.arctan2(3, 4), 0], [0, 0], *task)
    close(error.value.direction, [0.8, 0.6])
    near = [rb.operational_space(arm, [0, e], [0, 0], *task)[0][0, 0] for e in (1e-3, 1e-4)]
    close(near[1] / near[0], 100, 0.01)
    with pytest.raises(rb.SingularError, match="6 directions need 6 joints, not 2"):
        rb.operational_space(arm, [0.3, 1], [0, 0], "tip")


def test_a_thousand_links_need_no_recursion():
    model = models.chain(1000)
    q, qd, qdd = random_state(model, np.random.default_rng(0))
    tau = rb.inverse_dynamics(model, q, qd / 100, qdd / 100)
    close(rb.forward_dynamics(model, q, qd / 100, tau), qdd / 100, 1e-5)
