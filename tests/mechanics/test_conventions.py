"""Translations, against the libraries themselves."""

import numpy as np
import pytest
from samples import close, random_inertia, random_pose

from rbdlab import conventions, inertia, rigid_body, se3, so3

rng = np.random.default_rng(0)
H, I, (V, W) = random_pose(rng), random_inertia(rng), rng.normal(size=(2, 6))


def test_pinocchio():
    pin = pytest.importorskip("pinocchio")
    M, body = pin.SE3(H), pin.Inertia(*inertia.to_com(I))
    twist, wrench = pin.Motion(conventions.to("pinocchio", V)), conventions.to("pinocchio", W)
    close(twist.angular, V[:3])
    close(conventions.from_("pinocchio", M.act(twist).vector), se3.Ad(H) @ V)
    close(conventions.from_("pinocchio", M.act(pin.Force(wrench)).vector), se3.coAd(H) @ W)
    close(conventions.from_("pinocchio", M.act(body).matrix()), inertia.transform(H, I))
    close(body.toDynamicParameters(), inertia.to_parameters(I))


def test_modern_robotics():
    mr = pytest.importorskip("modern_robotics")
    twist = conventions.to("Modern Robotics", V)
    close(mr.MatrixExp6(mr.VecTose3(twist)), se3.exp(V))
    close(conventions.from_("modern_robotics", mr.Adjoint(H)), se3.Ad(H))
    close(conventions.from_("modern_robotics", mr.ad(twist)), se3.ad(V))


def test_featherstone():
    """His X is rot(E) xlt(r) with E = Rᵀ, and his equation of motion is f = I a + v ×* I v."""
    E, r, zero = H[:3, :3].T, H[:3, 3], np.zeros((3, 3))
    X = np.block([[E, zero], [-E @ so3.tilde(r), E]])
    close(conventions.pose_to_featherstone(H), X)
    close(conventions.pose_from_featherstone(X), H)
    I_f, v, a = (conventions.to("featherstone", x) for x in (I, V, W))
    close(conventions.from_("featherstone", X.T @ I_f @ X), inertia.transform(H, I))
    cross = np.block([[so3.tilde(v[:3]), so3.tilde(v[3:])], [zero, so3.tilde(v[:3])]])
    close(I_f @ a + cross @ I_f @ v, rigid_body.newton_euler(I, V, W))


def test_quaternion_order_is_mujocos():
    mujoco = pytest.importorskip("mujoco")
    xyzw, R = so3.to_quaternion(H[:3, :3]), np.zeros(9)
    mujoco.mju_quat2Mat(R, conventions.quaternion_to_wxyz(xyzw))
    close(R.reshape(3, 3), H[:3, :3])
    close(conventions.quaternion_from_wxyz(conventions.quaternion_to_wxyz(xyzw)), xyzw)


def test_an_unknown_library_is_named():
    with pytest.raises(ValueError, match="pinocchio.*'bullet'"):
        conventions.to("bullet", V)
