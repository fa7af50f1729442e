"""Operational space against closed forms, Pinocchio, and what its inverse promises."""

import lecture_run
import nbformat
import numpy as np
import peers
import pytest
from samples import close, every_joint, random_inertia, random_state

import rbdlab as rb
from rbdlab import joints, models, rigid_body, se3

POSITION = ["vx", "vy", "vz"]


def test_for_one_free_body_it_is_newton_euler():
    rng = np.random.default_rng(0)
    I = random_inertia(rng)
    model = rb.Model([rb.Link("b", None, joints.free(), inertia=I)])
    q, V, _ = random_state(model, rng)
    Lambda, mu, rho = rb.operational_space(model, q, V, "b")
    close(Lambda, I, 1e-10)
    close(mu, -se3.ad(V).T @ I @ V, 1e-10)
    close(rho, -rigid_body.weight(I, rb.forward_kinematics(model, q)["b"]), 1e-10)


def test_apparent_mass_of_a_double_pendulum():
    """Across the lower rod only its bob is felt. Along it, the upper one is m1 / sin² as heavy."""
    model = models.double_pendulum(m1=3, m2=2, l1=0.7, l2=1.3)
    Lambda, _, _ = rb.operational_space(model, [0.4, 0.9], [0, 0], "tip", "body", ["vx", "vz"])
    close(Lambda, np.diag([2, 2 + 3 / np.sin(0.9) ** 2]), 1e-10)


@pytest.mark.parametrize(
    ("name", "floating", "task"),
    [
        ("ur5_robot", False, {"tool0": range(6)}),
        ("panda", False, {"panda_hand": range(6)}),
        ("solo12", True, {"base_link": range(6), "FL_FOOT": [3, 4, 5], "HR_FOOT": [5]}),
    ],
)
def test_pinocchio_accelerates_the_task_as_predicted(name, floating, task):
    pin = pytest.importorskip("pinocchio")
    pair = peers.load(peers.urdf(name), floating)
    model, (q, qd, tau) = pair.model, pair.random_state(1)
    state = pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd)
    pin.forwardKinematics(*state, pin.aba(*state, pair.pin_v(tau)).copy())
    Vd = [
        pin.getFrameClassicalAcceleration(
            *state[:2], pair.frame(k), pin.LOCAL_WORLD_ALIGNED
        ).vector[peers.SWAP][list(rows)]
        for k, rows in task.items()
    ]
    Lambda, mu, rho = rb.operational_space(model, q, qd, task, "aligned")
    W = rb.consistent_inverse(model, q, task, "aligned").T @ tau
    close(Lambda @ np.concatenate(Vd) + mu + rho, W, 1e-9 * abs(W).max())


def test_the_consistent_inverse_spends_the_least_energy():
    model = models.redundant_arm()
    q, qd, _ = random_state(model, np.random.default_rng(0))
    J, M = rb.task_jacobian(model, q, "tip"), rb.mass_matrix(model, q)
    least = rb.consistent_inverse(model, q, "tip") @ J @ qd
    close(J @ least, J @ qd, 1e-10)
    close(np.linalg.svd(J)[2][-1] @ M @ least, 0, 1e-10)  # no self-motion lowers it
    Lambda = rb.operational_space(model, q, qd, "tip")[0]
    close(least @ M @ least, (J @ qd) @ Lambda @ (J @ qd), 1e-10)


def test_the_seventh_joint_at_zero_leaves_the_six_joint_arm():
    q = models.arm().random_q(0)
    H = rb.forward_kinematics(models.redundant_arm(), np.insert(q, 2, 0))["tip"]
    close(H, rb.forward_kinematics(models.arm(), q)["tip"])


@pytest.mark.parametrize("mimic", [False, True])
def test_a_task_of_several_links_compiles(mimic):
    rng = np.random.default_rng(0)
    model, task = every_joint(rng, mimic), {"tool": POSITION, "puck": "wx"}
    q, qd, _ = random_state(model, rng)
    fast = rb.compile(rb.operational_space, model, link=task, frame="aligned")
    for ours, plain in zip(
        fast(q, qd), rb.operational_space(model, q, qd, task, "aligned"), strict=True
    ):
        close(ours, plain, 1e-9)
    for function in rb.consistent_inverse, rb.task_jacobian:
        close(rb.compile(function, model, link=task)(q), function(model, q, task), 1e-9)


SINGULAR = {
    "wrist": (models.arm(), [0.3, 0.5, -1, 0.4, 0, 0.2], range(6)),
    "elbow": (models.spatial_arm(), [0.3, 0.5, 0], POSITION),
    "the only direction": (models.pendulum(), [np.pi / 2], ["vx"]),
    "every direction": (models.planar_arm(), [np.pi / 2, 0], ["vz"]),
    "out of the plane": (models.planar_arm(), [0.3, 1], ["vx", "vy"]),
}


@pytest.mark.parametrize("case", SINGULAR)
def test_a_singular_pose_gives_a_direction_that_no_joint_moves(case):
    model, q, directions = SINGULAR[case]
    task = {"link": "tip", "frame": "aligned", "directions": directions}
    with pytest.raises(rb.SingularError, match="singular. The lost direction") as error:
        rb.operational_space(model, q, np.zeros(model.nv), **task)
    close(np.linalg.norm(error.value.direction), 1)
    close(error.value.direction @ rb.task_jacobian(model, q, **task), 0)
    with pytest.raises(rb.SingularError, match="singular"):
        rb.compile(rb.operational_space, model, **task)(q, np.zeros(model.nv))


def test_several_lost_directions_are_counted():
    with pytest.raises(rb.SingularError, match="One of 4 lost directions"):
        rb.consistent_inverse(models.planar_arm(), [0.3, 1], "tip")


@pytest.mark.parametrize(
    ("link", "directions"),
    [([], POSITION), (["tip", "tip"], POSITION), ("tip", []), ("tip", ["x"]), ("tip", [3, "vx"])],
)
def test_a_bad_task_is_refused(link, directions):
    with pytest.raises(ValueError, match=r"expected .*different"):
        rb.task_jacobian(models.arm(), np.ones(6), link, "body", directions)


def test_the_lectures_controller_holds_the_tip_and_keeps_the_joints_near_the_posture():
    """A posture law that is no true spring can follow the target while the spare joints wind up."""
    (path,) = [path for path in lecture_run.LECTURES if path.name.startswith("14_")]
    names = {"np": np, "rb": rb}
    for cell in nbformat.read(path, 4).cells:
        if any(text in cell.source for text in ("position = {", "arm4, home =", "def follow(")):
            exec(cell.source, names)
    arm, home, t = names["arm4"], names["home"], np.linspace(0, 8, 81)
    for w, swing in (0.5, 0), (3, 0), (0.5, 1), (5, 1):

        def tau(t, q, qd, w=w, swing=swing):
            return names["controller"](t, q, qd, w, swing, np.ones(2))

        run = rb.simulate(arm, home, np.zeros(4), t, tau, control_dt=0.002)
        tip = rb.forward_kinematics(arm, run.q[-1])["tip"][:3, 3]
        assert np.linalg.norm(tip - names["target"](8, w)[0]) < 1.2e-3
        assert 0.8 * swing < abs(run.q - home).max() < swing + 0.4
