"""Code as people write it, with no thought of compiling."""

import math
from math import cos

import numpy as np
import pytest
from numpy.linalg import inv
from samples import close, every_joint

import rbdlab as rb


def skew(w):
    return np.array([[0, -w[2], w[1]], [w[2], 0, -w[0]], [-w[1], w[0], 0]], dtype=float)


def adjoint(H):
    X = np.zeros((6, 6))
    X[:3, :3] = X[3:, 3:] = H[:3, :3]
    X[3:, :3] = skew(H[:3, 3]) @ H[:3, :3]
    return X


def my_rnea(model, q, qd, qdd):
    n = len(model.bodies)
    V, A, F, X = np.zeros((n + 1, 6)), np.zeros((n + 1, 6)), np.zeros((n + 1, 6)), []
    A[-1, 3:] = -model.gravity
    tau = np.zeros_like(qd)
    for i, b in enumerate(model.bodies):
        X.append(adjoint(np.linalg.inv(b.pose_in_parent(q[b.q]))))
        Vj = np.dot(b.joint.S, qd[b.v])
        V[i] = X[i] @ V[b.parent] + Vj
        w, v = V[i, :3], V[i, 3:]
        A[i] = X[i] @ A[b.parent] + b.joint.S @ qdd[b.v]
        A[i] += np.hstack([np.cross(w, Vj[:3]), np.cross(v, Vj[:3]) + np.cross(w, Vj[3:])])
        P = b.I @ V[i]
        F[i] = b.I @ A[i] + np.r_[np.cross(w, P[:3]) + np.cross(v, P[3:]), np.cross(w, P[3:])]
    for i in range(n - 1, -1, -1):
        tau[model.bodies[i].v] = model.bodies[i].joint.S.T @ F[i]
        F[model.bodies[i].parent] += X[i].T @ F[i]
    return tau


def test_a_students_rnea():
    rng = np.random.default_rng(0)
    model = every_joint(rng)
    state = model.random_q(rng), *rng.normal(size=(2, model.nv))
    close(rb.compile(my_rnea, model)(*state), rb.inverse_dynamics(model, *state), 1e-11)
    assert my_rnea(model, *state).dtype == float  # the function itself is untouched
    close(rb.derivative(my_rnea, "qdd")(model, *state), rb.mass_matrix(model, state[0]), 1e-11)


class Spring:
    k = 3

    def helper(self, x):
        return math.sin(x)

    def __call__(self, x):
        return self.k * self.helper(x[0])


def filled(x):
    y, g = np.eye(3), np.array([0, 0, -9.81])
    y[0, 1], g[0] = x[0], x[1]
    y *= 2
    return y @ g + np.linalg.det(np.eye(3) * 2) + np.linalg.eigvalsh(np.ones((3, 3)))


EVERYDAY = [
    filled,
    Spring(),
    lambda x: np.linalg.solve([[0, x[0], 1], [x[1], 0, 2], [1, x[2], 0]], x),
    lambda x: inv(np.outer(x, x[::-1]) + np.diag([0, 1, 2])),
    lambda x: np.linalg.det(np.outer(x, x[::-1]) + np.eye(3)),
    lambda x: x / np.linalg.norm(x),
    lambda x: np.sin(np.array([x[0], 1.0])),
    lambda x: np.arctan2(1.0, x),
    lambda x: math.atan2(x[0], 2) + cos(x[1]) + math.hypot(*x) + math.log(x @ x, 10),
    lambda x: np.where(x > 0, x, x**2),
    lambda x: np.where((x > 0) & (x < 1), 1, -1) * x,
    lambda x: np.where(np.abs(x) < 0.5, 0, x),
    lambda x: np.clip(x, -0.5, 0.5) + np.sign(x) + np.maximum(x, 0) + np.minimum(0.1, x),
    lambda x: np.clip(x, a_min=-0.5, a_max=[0.1, 0.2, 0.3]),
    lambda x: max(x[0], 0) + min(x) + np.max(x) + abs(x[2]),
    lambda x: (x[0] > 0) * x[1] + (x + np.pi) % (2 * np.pi) + x[1] // 0.3,
    lambda x: np.einsum("i,j->ij", x, x).trace() + x.sum() + np.mean(x) + np.deg2rad(x),
    lambda x: np.block([[np.eye(3), skew(x)]]).T @ np.asarray(x, float),
    lambda x: np.square(x) + np.tanh(x) + np.exp(-x) + np.cumsum(x) + np.floor(x) + np.ceil(x),
    lambda x: np.full(3, x[0]) + np.ones(3) * x[1] + np.full_like(x, 2) + np.copy(x),
]


@pytest.mark.parametrize("f", EVERYDAY)
def test_everyday_numpy(f):
    x = np.random.default_rng(0).normal(size=(10, 3))
    compiled = rb.compile(f, shapes={"x": 3})
    close(compiled(x), list(map(f, x)), 1e-11)
    close(compiled(x[0]), f(x[0]), 1e-11)


def branches(x):
    if x[0] > 0:
        return x
    return -x


def swallows(x):
    try:
        return branches(x)
    except TypeError:
        return x


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (branches, r"branches on a value.*np.where.*line \d+, in branches\n    if x\[0\] > 0:"),
        (swallows, "branches on a value"),
        (lambda x: float(x[0]), r"needs the value.*float\(x\[0\]\)"),
        (lambda x: np.linalg.svd(np.outer(x, x)), "only on floats.*np.linalg.svd"),
        (lambda x: np.interp(x[0], [0, 1], [1, 2]), "np.interp"),
        (lambda x: [1, 2, 3][x[0]], r"\[1, 2, 3\]\[x"),
        (lambda x: x + np.random.rand(), "something else at each call"),
        (lambda x: None, "returns nothing"),
        (lambda x: {x[0]}, "only on floats"),
    ],
)
def test_what_cannot_be_recorded_says_where_and_why(f, message):
    with pytest.raises(rb.CompileError, match=f"(?s){message}"):
        rb.compile(f, shapes={"x": 3})


def test_a_fault_of_the_function_itself_keeps_its_own_error():
    with pytest.raises(IndexError, match=r"(?s)out of bounds.*x of shape \(3,\)"):
        rb.compile(lambda x: x[5], shapes={"x": 3})


def test_a_singular_system_is_an_error_as_in_numpy():
    solve = rb.compile(lambda A, b: np.linalg.solve(A, b), shapes={"A": (2, 2), "b": 2})
    with pytest.raises(np.linalg.LinAlgError):
        solve([[1, 2], [2, 4]], [1, 1])


def test_a_number_kept_from_an_earlier_call_is_refused():
    kept = []

    def remembers(x):
        kept.append(x)
        return x - kept[0]

    with pytest.raises(rb.CompileError, match="no memory"):
        rb.compile(remembers, shapes={"x": ()})
