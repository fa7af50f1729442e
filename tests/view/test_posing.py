"""The scene that poses any robot."""

import numpy as np
import pytest
from samples import close, every_joint

import rbdlab as rb
from rbdlab import inertia, joints, view
from rbdlab.view import posing


@pytest.fixture
def drawn(monkeypatch):
    """Each q at which the scene has computed the torques."""
    poses = []

    def gravity_torque(model, q):
        poses.append(q)
        return rb.gravity_torque(model, q)

    monkeypatch.setattr(posing, "gravity_torque", gravity_torque)
    yield poses
    for scene in view.scenes():
        scene.close()


@pytest.mark.parametrize("mimic", [False, True])
def test_every_kind_of_joint_starts_at_q_and_reaches_both_ends(drawn, mimic):
    model = every_joint(np.random.default_rng(0), mimic)
    q = model.random_q(1)
    scene = view.pose_robot(model, q, inertias=True)
    close(*([*rb.forward_kinematics(model, x).values()] for x in (drawn[-1], q)), 1e-9)
    assert len(scene.controls) == model.nv - 6 + 2
    for end in (0, 1):
        scene.set(**{name: control.extremes[end] for name, control in scene.controls.items()})
        close(drawn[-1][:7], q[:7])
        assert not np.allclose(drawn[-1][7:], q[7:])


def test_sliders_keep_to_the_limits_and_to_the_joints_named(drawn):
    model = rb.models.double_pendulum().with_link("link2", limits=(np.pi / 6, np.pi / 2))
    scene = view.pose_robot(model, joints=model.joint_names[1])
    assert scene.controls["q1"].extremes == (30, 90) and "q2" not in scene.controls
    scene.set(q1=45)
    close(drawn[-1], [0, np.pi / 4])


def test_names_stay_text(drawn):
    link = rb.Link("a", None, joints.prismatic(), inertia=inertia.point(1), joint_name=r"<b>$\x$")
    assert r"&lt;b&gt;$\x$" in view.pose_robot(rb.Model([link])).page["controls"][0]["label"]


def test_a_robot_without_joints_and_one_with_too_many(drawn):
    assert list(view.pose_robot(rb.Model([rb.Link("a")])).controls) == ["inertias", "torques"]
    with pytest.raises(ValueError, match="joints="):
        view.pose_robot(rb.models.chain(201))
