"""Building models, and what bad ones are told."""

import pickle

import numpy as np
import pytest
from samples import close, every_joint, random_inertia, random_pose, random_state
from scipy.linalg import expm

import rbdlab as rb
from rbdlab import Link, Mimic, Model, inertia, joints, models, se3

HINGE = joints.revolute([1, 2, 3])


@pytest.mark.parametrize("modified", [False, True])
def test_dh_parameters_give_the_product_of_their_four_motions(modified):
    d, a, alpha, theta, q = np.random.default_rng(0).normal(size=(5, 4))
    model = rb.from_dh(d, a, alpha, theta=theta, kinds="RPRR", modified=modified)
    H = np.eye(4)
    for i, slides in enumerate([0, 1, 0, 0]):
        Z = expm(se3.tilde([0, 0, theta[i] + q[i] * (1 - slides), 0, 0, d[i] + q[i] * slides]))
        X = expm(se3.tilde([alpha[i], 0, 0, a[i], 0, 0]))
        H = H @ (X @ Z if modified else Z @ X)
        close(rb.forward_kinematics(model, q)[f"link{i + 1}"], H)


def test_a_helical_joint_is_the_exponential_of_its_screw():
    joint = joints.helical([2, -3, 6], 0.25, point=[1, 0, 2])
    close(joint.pose([2.5]), expm(se3.tilde(joint.S[:, 0] * 2.5)))
    close(se3.screw_axis(joint.S[:, 0])[2], 0.25)


def test_sizes_names_and_order():
    model = every_joint(np.random.default_rng(0))
    assert (model.nq, model.nv, model.floating) == (17, 15, True)
    assert model.joint_names == ["hinge", "slider", "ball", "nut", "puck"]
    assert Model([Link("b", "a", HINGE), Link("a", None, HINGE)]).joint_names == ["a", "b"]
    for name, H in rb.forward_kinematics(model, model.neutral()).items():
        parent = rb.forward_kinematics(model, model.neutral()).get(model.links[name].parent)
        close(H, (np.eye(4) if parent is None else parent) @ model.links[name].origin)


def test_mimic_joints_are_the_free_model_under_a_constraint():
    rng = np.random.default_rng(0)
    table = [("a", None, Mimic("b", 2, 0.1)), ("b", "a", Mimic("c", -0.5, 0.3)), ("c", "a", None)]
    links = [Link(n, p, HINGE, random_pose(rng), random_inertia(rng), mimic=m) for n, p, m in table]
    model, G = Model(links), np.array([[-1], [-0.5], [1]])
    free = model.with_link("a", mimic=None).with_link("b", mimic=None)
    full = G @ [0.7] + [0.7, 0.3, 0]
    close(rb.mass_matrix(model, [0.7]), G.T @ rb.mass_matrix(free, full) @ G)
    tau = G.T @ rb.inverse_dynamics(free, full, G @ [2], G @ [3])
    close(rb.inverse_dynamics(model, [0.7], [2], [3]), tau)
    with pytest.raises(rb.ModelError, match="mimic"):
        rb.aba(model, [0.7], [2], tau)


def test_a_model_cannot_change_and_can_be_pickled():
    rng = np.random.default_rng(0)
    model = every_joint(rng, mimic=True)
    state = random_state(model, rng)
    copy = pickle.loads(pickle.dumps(model))
    close(rb.inverse_dynamics(copy, *state), rb.inverse_dynamics(model, *state))
    for m in model, copy:
        body, link = m.bodies[1], m.links["hinge"]
        for values in m.gravity, body.I, body.origin, body.joint.S, link.inertia:
            assert not values.flags.writeable
    with pytest.raises(AttributeError):
        model.gravity = [0, 0, 0]


@pytest.mark.parametrize(
    ("links", "words"),
    [
        (lambda: [Link("a"), Link("a")], "two links are named 'a'"),
        (lambda: [Link("a", "nowhere")], "'nowhere' of link 'a'"),
        (lambda: [Link("a", "b"), Link("b", "a")], "'a', 'b' hang on a cycle"),
        (lambda: [Link("a", inertia=-np.eye(6))], "'a': the mass must not be negative"),
        (lambda: [Link("a", origin=2 * np.eye(4))], "'a': the last row"),
        (lambda: [Link("a", joint="revolute")], "'a': expected a joint"),
        (lambda: [Link("a", None, HINGE, mimic=Mimic("a"))], "cycle"),
        (lambda: [Link("a", None, HINGE, mimic=Mimic("x"))], "'x', which is no moving joint"),
        (lambda: [Link("a")] * 20_001, "limit is 20,000"),
    ],
)
def test_a_bad_model_is_refused(links, words):
    with pytest.raises(rb.ModelError, match=words):
        Model(links())


def test_bad_arguments_are_told_what_was_expected():
    arm, q = models.spatial_arm(), np.zeros(3)
    for call, words in [
        (lambda: rb.inverse_dynamics(arm, q, [0, 0], q), "qd must be a vector of length 3.*waist"),
        (lambda: rb.forward_dynamics(arm, q, q, [0, np.nan, 0]), r"tau\[1\] is nan"),
        (lambda: rb.jacobian(arm, q, "hand"), "no link 'hand'.*'forearm'"),
        (lambda: rb.jacobian(arm, q, "tip", "world"), "'body', 'space' or 'aligned'"),
        (lambda: rb.inverse_dynamics(arm, q, q, q, {"tip": q}), r"W_ext\['tip'\].*length 6"),
        (lambda: rb.inverse_dynamics(arm, q, q, q, np.ones(6)), "must be a dict"),
        (lambda: rb.bias_torque(arm, q, q, {"tip": rb.Wrench(np.ones(6), "tip", "s")}), "Move it"),
        (lambda: rb.hybrid_dynamics(arm, q, q, q, q, [0, 2]), "True or False"),
        (lambda: rb.operational_space(arm, q, q, "tip", "body", ["up"]), "directions among"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


@pytest.mark.parametrize("mimic", [None, Mimic("upper")])
@pytest.mark.parametrize("I", [np.zeros((6, 6)), inertia.point(2, [0.1, 0.2, 0.3])])
def test_a_singular_mass_matrix_names_the_joint(I, mimic):
    rng = np.random.default_rng(0)
    model = Model(
        [
            Link("upper", None, HINGE, inertia=random_inertia(rng)),
            Link("side", "upper", HINGE, random_pose(rng), random_inertia(rng), mimic=mimic),
            Link("leaf", "upper", HINGE, random_pose(rng), I, joint_name="wrist"),
        ]
    )
    with pytest.raises(rb.SingularError, match="'wrist' moves no mass"):
        rb.forward_dynamics(model, *random_state(model, rng))


def test_a_massless_link_is_singular_only_at_gimbal_lock():
    x, y = joints.revolute([1, 0, 0]), joints.revolute([0, 1, 0])
    ball = inertia.sphere(1, 1)
    gimbal = Model(
        [Link("outer", None, x), Link("ring", "outer", y), Link("ball", "ring", x, inertia=ball)]
    )
    assert np.isfinite(rb.forward_dynamics(gimbal, [0.3, 1, 0.2], [1, 2, 3], [1, 0, 0])).all()
    with pytest.raises(rb.SingularError, match="'outer'"):
        rb.forward_dynamics(gimbal, [0.3, 0, 0.2], [1, 2, 3], [1, 0, 0])


def test_ready_models_are_physical():
    ready = models.pendulum, models.double_pendulum, models.spherical_pendulum, models.planar_arm
    for build in *ready, models.spatial_arm, models.arm, models.branched_tree:
        model = build()
        assert not any(inertia.defect(link.inertia) for link in model.links.values())
        assert np.linalg.eigvalsh(rb.mass_matrix(model, model.random_q(0)))[0] > 0


def test_poses_name_the_links_that_there_are():
    with pytest.raises(KeyError, match="no link 'tpi'; expected one of .*'tip'"):
        rb.forward_kinematics(rb.models.pendulum(), [0])["tpi"]
