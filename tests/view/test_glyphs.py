"""What a scene hands to the browser stands where the mechanics says."""

import base64

import numpy as np
import pytest

import rbdlab as rb
from rbdlab import inertia, se3, shapes, so3, view

H = se3.exp([0.3, -0.8, 0.5, 0.4, 1.0, -0.7])
T = np.linspace(0, 1, 40)


def drawn(scene, key, field):
    packed = scene.items[key][field]
    data = np.frombuffer(base64.b64decode(packed["data"]), "<" + packed["dtype"])
    return data.reshape(packed["shape"]).astype(float)


def close(a, b):
    np.testing.assert_allclose(np.squeeze(a), b, atol=2e-6)


@pytest.fixture
def scene():
    return view.Scene()


def test_an_arrow_in_a_frame(scene):
    scene.arrow([1, 2, 3], [0, 1, 2], "$f$", "force", scale=0.5, pose=H)
    scene.arrow([0, 0, 0], [0, 0, 0], "", "torque")
    close(drawn(scene, "arrows/1", "at"), (H @ [1, 2, 3, 1])[:3])
    close(drawn(scene, "arrows/1", "vector"), (H @ [0, 0.5, 1, 0])[:3])
    close(drawn(scene, "label/1", "at"), (H @ [1, 2.5, 4, 1])[:3])
    assert [scene.items[f"arrows/{k}"]["heads"] for k in (1, 2)] == [1, 2]


def test_still_and_moving_arguments_mix(scene):
    scene.play(T)
    poses = np.array([se3.exp(t * np.array([1, 2, 3, 0, 1, 0])) for t in T])
    scene.arrows([[1, 0, 0], [0, 1, 0]], np.ones((40, 2, 3)), pose=poses)
    close(drawn(scene, "arrows/1", "at")[:, 1], (poses @ [0, 1, 0, 1])[:, :3])
    close(drawn(scene, "arrows/1", "vector")[:, 0], (poses @ [1, 1, 1, 0])[:, :3])


@pytest.mark.parametrize("moving", [False, True])
def test_points_of_a_twists_axis_move_along_it(scene, moving):
    V_b = np.array([0.4, -1.0, 0.7, 0.9, 0.2, -0.5])
    if moving:
        scene.play(T)
    scene.twist(np.tile(V_b, (40, 1)) if moving else V_b, pose=H, near=[1, 1, 1])
    w, v = np.split(se3.Ad(H) @ V_b, 2)
    for end in drawn(scene, "lines/1", "at")[-1, 0]:
        close(v + np.cross(w, end), drawn(scene, "arrows/2", "vector")[-1, 0])
        close(np.cross(w, v + np.cross(w, end)), np.zeros(3))
    close(drawn(scene, "arrows/1", "vector")[-1], w)
    close((drawn(scene, "arrows/1", "at")[-1, 0] - 1) @ w, 0)


def test_a_wrenchs_line_passes_through_the_point_pushed(scene):
    f, point = np.array([1.0, -2, 0.5]), np.array([0.3, 0.4, -1])
    scene.wrench([*np.cross(point, f), *f], near=point)
    close(drawn(scene, "arrows/1", "at"), point)
    close(drawn(scene, "arrows/1", "vector"), f)
    close(drawn(scene, "arrows/2", "vector"), np.zeros(3))


@pytest.mark.parametrize("v", [(1, 2, 3), (0, 0, 0)])
def test_a_translation_has_no_axis(scene, v):
    scene.twist([0, 0, 0, *v], near=[1, 0, 0])
    close(drawn(scene, "lines/1", "at"), [[1, 0, 0], [1, 0, 0]])
    close(drawn(scene, "arrows/2", "vector"), v)


def test_a_solid_ellipsoid_is_its_own_inertia_ellipsoid(scene):
    squares, R = np.array([0.2, 0.5, 0.9]) ** 2, so3.exp([0.3, 1, -2])
    J = R @ np.diag(3 / 5 * (squares.sum() - squares)) @ R.T
    scene.inertia(inertia.from_com(3, [1, 2, 3], J), H)
    A, center = np.hsplit(drawn(scene, "solid/1", "pose")[0], [3])
    close(A @ A.T, H[:3, :3] @ R @ np.diag(squares) @ R.T @ H[:3, :3].T)
    close(center, (H @ [1, 2, 3, 1])[:3])


def test_a_quadric_is_where_its_form_is_one(scene):
    A = np.array([[3.0, 1, 0.5], [1, 2, -0.3], [0.5, -0.3, 1]])
    scene.quadric(A)
    B = drawn(scene, "solid/1", "pose")[0, :, :3]
    close(B.T @ A @ B, np.eye(3))


def test_a_rod_and_an_arc_end_where_they_should(scene):
    scene.rod([1, 2, 3], [0, -1, 2])
    close(drawn(scene, "solid/1", "pose") @ [0, 0, 0.5, 1], [0, -1, 2])
    close(drawn(scene, "solid/1", "pose") @ [0, 0, -0.5, 1], [1, 2, 3])
    scene.arc([1, 1, 1], [1, 2, 2], [0, 0, 1], 0.9)
    close(drawn(scene, "lines/1", "at")[0, 0, -1], 1 + so3.exp([0.3, 0.6, 0.6])[:, 2])


def test_a_robot_over_time_has_the_poses_of_each_time(scene):
    arm, rng = rb.models.arm(), np.random.default_rng(0)
    q = np.array([arm.random_q(rng) for _ in T])
    scene.play(T)
    poses = scene.robot(arm, q, pose=H)
    for k in (0, 17, 39):
        for link, H_link in rb.forward_kinematics(arm, q[k]).items():
            close(poses[link][k], H @ H_link)


def test_links_are_highlighted_and_faded(scene):
    ball = [shapes.sphere(0.1)]
    links = [rb.Link(name, joint=rb.joints.prismatic([1, 0, 0]), shapes=ball) for name in "abc"]
    scene.robot(rb.Model(links), [1, 2, 3], highlight={"a": "#123456"}, fade="b")
    a, b, c = (scene.items[f"solid/{k}"] for k in (1, 2, 3))
    assert a["color"] == "#123456" != c["color"]
    assert b["opacity"] < 0.3 < c["opacity"]
    close(drawn(scene, "solid/3", "pose")[0, :, 3], [3, 0, 0])


def test_nothing_to_draw_is_fine(scene):
    scene.points([])
    scene.arrows([], [])
    scene.line([])
    scene.lines([])
    scene.trail([])
    assert scene.fit()["extent"] == 1


@pytest.mark.parametrize(
    "draw, message",
    [
        (lambda s: s.arrow([0, 0, 0], [1, np.nan, 0]), "vector holds NaN"),
        (lambda s: s.point([1, 2]), r"point must have shape \(3,\), not \(2,\)"),
        (lambda s: s.point(np.zeros((9, 3))), r"scene.play\(t\) first"),
        (lambda s: (s.play(T), s.frame(np.zeros((9, 4, 4)))), "each of the 40 times"),
        (lambda s: s.play([0, 1, 1]), "increasing"),
        (lambda s: s.point([0, 0, 0], "", "mauve"), "unknown colour 'mauve'"),
        (lambda s: s.points(np.eye(3), ["red", "blue"]), "2 colours were given for 3"),
        (lambda s: s.quadric(np.diag([1, 1, -1])), "positive definite"),
        (lambda s: s.mesh(np.eye(3), [[0, 1, 3]]), "indices into the 3 vertices"),
        (lambda s: s.robot(rb.models.pendulum(), [0], fade="elbow"), "no link is named 'elbow'"),
        (lambda s: s.plot().line([1, 2], [1, 2, 3]), "one length"),
    ],
)
def test_bad_input_is_named(scene, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(scene)


def test_over_time_is_a_loop_but_calls_a_formula_once():
    V, calls = np.random.default_rng(1).normal(size=(50, 6)), []
    V[7] = 0
    poses = view.over_time(lambda V: calls.append(1) or se3.exp(V), V)
    np.testing.assert_allclose(poses, [se3.exp(row) for row in V], atol=1e-14)
    assert len(calls) == 1


@pytest.mark.parametrize(
    "f",
    [
        lambda x: x[0] if x[0] > 0 else -x[1],
        lambda x: np.linalg.solve(np.eye(3) + np.outer(x, x), x),
        lambda x: np.exp(x) / (2 + abs(x[0])) - 2**x,
        lambda x: np.cross(x, [1, 2, 3]) * np.linalg.norm(x),
        lambda x: [max(x), 1.0],
        lambda x: 1.0 * (x[0] > 0) + (x[1] > 0) + (x[2] > 0),
        lambda x: (x[1] > 0) * 1 + (x[2] > 0) * 1,
    ],
)
def test_over_time_takes_any_function(f):
    x = np.random.default_rng(2).normal(size=(30, 3))
    np.testing.assert_allclose(view.over_time(f, x), [f(row) for row in x], atol=1e-14)
