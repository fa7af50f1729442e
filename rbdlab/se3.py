"""Poses H in SE(3), twists V = (ω, v), wrenches W = (τ, f), and the maps between frames."""

import math

import numpy as np

from rbdlab import so3
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, array, block, sqrt, tidy, where
from rbdlab.so3 import I3

O3 = np.zeros((3, 3), dtype=int)


def pose(R: ArrayLike = I3, xi: ArrayLike = (0, 0, 0)) -> Array:
    """The pose H of a frame whose axes are the columns of `R`, with its origin at `xi`.

    >>> pose(np.eye(3), [1, 2, 3])
    array([[1., 0., 0., 1.],
           [0., 1., 0., 2.],
           [0., 0., 1., 3.],
           [0., 0., 0., 1.]])
    """
    return tidy(_stack(checks.rotation(R), checks.vector(xi, 3, "xi"), 1))


def translation(xi: ArrayLike) -> Array:
    """The pose of a frame that is moved by `xi` and not turned."""
    return pose(I3, xi)


def _stack(A: Array, b: Array, corner: int) -> Array:
    M = np.zeros((4, 4), dtype=np.result_type(A, b))
    M[:3, :3], M[:3, 3], M[3, 3] = A, b, corner
    return M


def split(H: ArrayLike) -> tuple[Array, Array]:
    """The rotation R and the translation ξ of a pose. What is no pose is refused."""
    H = checks.shaped(H, (4, 4), "the pose H")
    if H.dtype != object and not math.dist(H[3].tolist(), (0, 0, 0, 1)) < 1e-9:
        raise ValueError(f"the last row of a pose H must be (0, 0, 0, 1), got {H[3]}")
    return checks.rotation(H[:3, :3], "H[:3, :3]"), H[:3, 3]


def halves(V: ArrayLike, name: str = "the twist V") -> tuple[Array, Array]:
    """The angular and the linear part of a twist, a wrench or a momentum."""
    V = checks.shaped(V, (6,), name)
    return V[:3], V[3:]


def inv(H: ArrayLike) -> Array:
    """H_b_a from H_a_b.

    >>> inv(translation([1, 2, 3]))[:3, 3]
    array([-1., -2., -3.])
    """
    R, xi = split(H)
    return _stack(R.T, -(R.T @ xi), 1)


def apply(H_a_b: ArrayLike, point_b: ArrayLike) -> Array:
    """The coordinates in {a} of a point that is given in {b}."""
    R, xi = split(H_a_b)
    return tidy(R @ checks.vector(point_b, 3, "the point") + xi)


def tilde(V: ArrayLike) -> Array:
    """The 4x4 matrix of a twist, as in the kinematic relation Ḣ = H Ṽ."""
    w, v = halves(V)
    return _stack(so3.tilde(w), v, 0)


def untilde(M: ArrayLike) -> Array:
    """The twist (ω, v) of a 4x4 matrix in se(3).

    >>> untilde(tilde([1, 2, 3, 4, 5, 6]))
    array([1., 2., 3., 4., 5., 6.])
    """
    M = checks.shaped(M, (4, 4), "M")
    return np.concatenate((so3.untilde(M[:3, :3]), M[:3, 3]))


def Ad(H: ArrayLike) -> Array:
    """The adjoint map, which moves twists: `V_a = Ad(H_a_b) @ V_b`.

    >>> Ad(translation([1, 0, 0])) @ [0, 0, 1, 0, 0, 0]
    array([ 0.,  0.,  1.,  0., -1.,  0.])
    """
    R, xi = split(H)
    return block(R, O3, so3.tilde(xi) @ R, R)


def coAd(H: ArrayLike) -> Array:
    """The inverse transpose of Ad, which moves wrenches and momenta: `W_a = coAd(H_a_b) @ W_b`.

    >>> coAd(translation([1, 0, 0])) @ [0, 0, 0, 0, 1, 0]
    array([0., 0., 1., 0., 1., 0.])
    """
    R, xi = split(H)
    return block(R, so3.tilde(xi) @ R, O3, R)


def ad(V: ArrayLike) -> Array:
    """The adjoint operator, the rate of change of Ad: d/dt Ad(H_k_i) = Ad(H_k_i) ad(V_i_k_i)."""
    w, v = halves(V)
    w_tilde = so3.tilde(w)
    return block(w_tilde, O3, so3.tilde(v), w_tilde)


def J(P: ArrayLike) -> Array:
    """The skew matrix of a momentum P = (L, p), for which `J(P) @ V` is `ad(V).T @ P`."""
    L, p = halves(P, "the momentum P")
    return block(so3.tilde(L), so3.tilde(p), so3.tilde(p), O3)


def exp(V: ArrayLike) -> Array:
    """Where moving with the constant twist `V` for one second leads.

    >>> exp([0, 0, np.pi, 1, 0, 0])[:3, 3].round(4)  # half a circle of radius 1/π
    array([0.    , 0.6366, 0.    ])
    """
    w, v = halves(checks.vector(V, 6, "the twist V"))
    (_, b, c), W = so3.exp_coefficients(w, small=w @ w < 1e-8), so3.tilde(w)
    return pose(so3.exp(w), v + W @ v * b + W @ (W @ v) * c)


def log(H: ArrayLike) -> Array:
    """The twist `V` that turns by at most π and has `exp(V) = H`.

    >>> log(exp([0.1, 0.2, 0.3, 4, 5, 6]))
    array([0.1, 0.2, 0.3, 4. , 5. , 6. ])
    """
    R, xi = split(checks.matrix(H, (4, 4), "the pose H"))
    w = so3.log(R)
    (a, b, c), W = so3.exp_coefficients(w, small=R.trace() > 3 - 1e-8), so3.tilde(w)
    d = (b**2 - a * c) / (2 * b)  # 1 - W/2 + d W² undoes the 1 + b W + c W² of exp
    return np.concatenate((w, xi - W @ xi / 2 + W @ (W @ xi) * d))


def point_velocity(V: ArrayLike, point: ArrayLike) -> Array:
    """The velocity of the body's point that is now at `point`, all in the twist's frame."""
    w, v = halves(V)
    return v + so3.tilde(w) @ checks.vector(point, 3, "the point")


def twist(w: ArrayLike, point: ArrayLike = (0, 0, 0), pitch: Number = 0) -> Array:
    """Turning at `w` about a line through `point`, and advancing along it by `pitch` per radian.

    >>> twist([0, 0, 2], point=[1, 0, 0], pitch=0.5)
    array([ 0.,  0.,  2.,  0., -2.,  1.])
    """
    w, point = checks.vector(w, 3, "w"), checks.vector(point, 3, "the point")
    return tidy(np.concatenate((w, so3.tilde(point) @ w + w * checks.number(pitch, "pitch"))))


def wrench(f: ArrayLike, point: ArrayLike = (0, 0, 0), torque: ArrayLike = (0, 0, 0)) -> Array:
    """The force `f` acting at `point`, and a pure `torque` besides.

    >>> wrench([0, 0, -10], point=[2, 0, 0])
    array([  0.,  20.,   0.,   0.,   0., -10.])
    """
    f, point = checks.vector(f, 3, "f"), checks.vector(point, 3, "the point")
    return tidy(np.concatenate((so3.tilde(point) @ f + checks.vector(torque, 3, "torque"), f)))


def screw_axis(V: ArrayLike) -> tuple[Array, Array, Number]:
    """A twist's axis: its point nearest the origin, its unit direction, and the pitch.

    A pure translation has an infinite pitch and only a direction; rest has not even that.

    >>> screw_axis(twist([0, 0, 2], point=[1, 0, 0], pitch=0.5))
    (array([1., 0., 0.]), array([0., 0., 1.]), 0.5)
    """
    w, v = halves(checks.vector(V, 6, "the twist V"))
    turns = w @ w > 1e-24 * (v @ v)
    square, along = where(turns, w @ w, 1), where(turns, w, v)
    length = sqrt(where(w @ w + v @ v > 0, along @ along, 1))
    pitch = where(turns, w @ v / square, np.inf)
    return array(so3.tilde(w) @ v / square), array(along / length), tidy(pitch)


def line_of_action(W: ArrayLike) -> tuple[Array, Array, Number]:
    """A wrench's line: its point nearest the origin, its direction, and torque per force on it."""
    tau, f = halves(checks.vector(W, 6, "the wrench W"), "the wrench W")
    return screw_axis(np.concatenate((f, tau)))
