"""SO(3) and SE(3) against SciPy, the matrix exponential and their own laws."""

import numpy as np
import pytest
from samples import close, derivative, random_pose, seeded
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

from rbdlab import se3, so3
from rbdlab.se3 import Ad, J, ad, coAd, inv

ANGLES = [0, 1e-200, 1e-12, 1e-8, 9.9e-5, 1.01e-4, 1.42e-4, 1e-2, 1.57, 1.58, 3]
ANGLES += [np.pi - 1e-4, np.pi - 1e-9, np.pi]


@pytest.mark.parametrize("angle", ANGLES)
def test_exp_and_log_hold_at_every_angle(angle):
    rng = np.random.default_rng(0)
    for axis in [*np.eye(3), *-np.eye(3), [1, 1, 0], [1, -1, 1], *rng.normal(size=(20, 3))]:
        V = np.r_[angle * np.divide(axis, np.linalg.norm(axis)), rng.normal(size=3)]
        H = expm(se3.tilde(V))
        close(se3.exp(V), H)
        close(so3.exp(V[:3]), H[:3, :3])
        close(se3.exp(se3.log(H)), H)
        close(so3.from_quaternion(so3.to_quaternion(H[:3, :3])), H[:3, :3])
        if angle < np.pi:
            close(se3.log(H), V)


@seeded
def test_rotations_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    rpy, xyzw, axis = rng.uniform(-3, 3, 3), rng.normal(size=4), rng.normal(size=3)
    close(so3.from_rpy(*rpy), Rotation.from_euler("xyz", rpy).as_matrix())
    turn = Rotation.from_quat(xyzw)
    close(so3.from_quaternion(xyzw), turn.as_matrix())
    close(so3.to_quaternion(turn.as_matrix()), turn.as_quat(canonical=True))
    close(so3.rotation(axis, 7), Rotation.from_rotvec(7 * axis / np.linalg.norm(axis)).as_matrix())
    close(so3.tilde(rpy) @ axis, np.cross(rpy, axis))


@seeded
def test_both_kinematic_relations_describe_one_motion(seed):
    rng = np.random.default_rng(seed)
    H, (A, B), point = random_pose(rng), rng.normal(size=(2, 6)), rng.normal(size=3)
    R, xi = se3.split(H)
    H_dot = derivative(lambda t: expm(se3.tilde(A) * t) @ H @ expm(se3.tilde(B) * t))
    V_b, V_s = se3.untilde(inv(H) @ H_dot), se3.untilde(H_dot @ inv(H))
    close(H @ se3.tilde(V_b), H_dot, 1e-9)
    close(se3.tilde(V_s) @ H, H_dot, 1e-9)
    close(V_s, A + Ad(H) @ B, 1e-9)
    close(V_s[:3], R @ V_b[:3], 1e-9)
    close(R @ V_b[3:], H_dot[:3, 3], 1e-9)
    close(V_s[3:], H_dot[:3, 3] - np.cross(V_s[:3], xi), 1e-9)
    close(R @ so3.tilde(point) @ R.T, so3.tilde(R @ point))


@seeded
def test_laws_of_the_adjoint(seed):
    rng = np.random.default_rng(seed)
    H, G, (V, U, P) = random_pose(rng), random_pose(rng), rng.normal(size=(3, 6))
    close(inv(H), np.linalg.inv(H))
    close(se3.tilde(Ad(H) @ V), H @ se3.tilde(V) @ inv(H))
    close(Ad(H) @ Ad(G), Ad(H @ G))
    close(Ad(inv(H)), np.linalg.inv(Ad(H)))
    close(coAd(H), np.linalg.inv(Ad(H)).T)
    close(se3.tilde(ad(V) @ U), se3.tilde(V) @ se3.tilde(U) - se3.tilde(U) @ se3.tilde(V))
    close(derivative(lambda t: Ad(H @ se3.exp(V * t))), Ad(H) @ ad(V), 1e-9)
    close(J(P) @ V, ad(V).T @ P)
    close(J(P), -J(P).T)


@seeded
def test_spatial_twist_gives_the_velocity_of_the_body_point_at_the_origin(seed):
    rng = np.random.default_rng(seed)
    H, V, point = random_pose(rng), rng.normal(size=6), rng.normal(size=3)

    def velocity(point_b):
        return derivative(lambda t: se3.apply(H @ se3.exp(V * t), point_b))

    close((Ad(H) @ V)[3:], velocity(inv(H)[:3, 3]), 1e-9)
    close(se3.point_velocity(Ad(H) @ V, se3.apply(H, point)), velocity(point), 1e-9)


@seeded
def test_screw_axis_and_line_of_action(seed):
    V = np.random.default_rng(seed).normal(size=6)
    point, direction, pitch = se3.screw_axis(V)
    close(se3.point_velocity(V, point + 2 * direction), pitch * V[:3])
    close(se3.twist(V[:3], point, pitch), V)
    point, direction, pitch = se3.line_of_action(V)
    close(se3.wrench(V[3:], point + direction, torque=pitch * V[3:]), V)


def test_screw_axis_of_a_translation_and_of_rest():
    _, direction, pitch = se3.screw_axis([0, 0, 0, 0, 3, 4])
    close(direction, [0, 0.6, 0.8])
    assert pitch == np.inf
    close(se3.screw_axis(np.zeros(6))[1], 0)


@pytest.mark.parametrize("seed", range(30))
def test_a_rotation_typed_to_four_decimals_is_accepted(seed):
    H = random_pose(np.random.default_rng(seed))
    close(se3.exp(se3.log(H.round(4))), H, 2e-4)
    close(Ad(H.round(4)).T @ coAd(H.round(4)), np.eye(6))


@pytest.mark.parametrize("f", [se3.log, se3.inv, Ad, coAd, lambda H: so3.log(H[:3, :3])])
@pytest.mark.parametrize(
    ("factors", "word"),
    [([1, 1, -1, 1], "reflection"), ([1.01] * 3 + [1], "scales"), ([np.nan, 1, 1, 1], "NaN|last")],
)
def test_what_is_no_rotation_is_refused(f, factors, word):
    with pytest.raises(ValueError, match=word):
        f(random_pose(np.random.default_rng(0)) @ np.diag(factors))


@pytest.mark.parametrize(
    ("f", "x", "words"),
    [
        (se3.inv, se3.translation([1, 2, 3]).T, "last row"),
        (Ad, np.eye(3), "4x4 matrix, got a 3x3"),
        (se3.exp, [1, 2, 3], "length 6, got a vector of length 3"),
        (so3.exp, [1, np.inf, 3], r"w\[1\] is inf"),
        (so3.exp, [1, None, 3], r"w\[1\] is None"),
        (so3.exp, ["1", "2", "3"], "length 3"),
        (so3.exp, [1j, 2, 3], "length 3"),
        (so3.from_quaternion, [0, 0, 0, 0], "zero"),
    ],
)
def test_bad_input_is_named(f, x, words):
    with pytest.raises(ValueError, match=words):
        f(x)


def test_integers_in_give_floats_out():
    for f in Ad, coAd, inv, se3.log:
        assert f(np.eye(4, dtype=int)).dtype == float
    for f in ad, J, se3.tilde, se3.exp:
        assert f(np.arange(6)).dtype == float
