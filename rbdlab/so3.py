"""Rotations R in SO(3), and angular velocities ω in its algebra so(3)."""

from typing import Any

import numpy as np

from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import (
    Array,
    ArrayLike,
    Number,
    array,
    atan2,
    cos,
    sin,
    sqrt,
    tidy,
    where,
)

I3 = checks.frozen(np.eye(3))


def tilde(w: ArrayLike) -> Array:
    """The skew matrix of `w`, for which `tilde(w) @ x` is the cross product w × x.

    >>> tilde([1, 2, 3])
    array([[ 0., -3.,  2.],
           [ 3.,  0., -1.],
           [-2.,  1.,  0.]])
    """
    x, y, z = checks.shaped(w, (3,), "w").tolist()
    return array([[0, -z, y], [z, 0, -x], [-y, x, 0]])


def untilde(W: ArrayLike) -> Array:
    """The vector of a skew matrix; of any other matrix, the vector of its skew part.

    >>> untilde(tilde([1, 2, 3]))
    array([1., 2., 3.])
    """
    W = checks.shaped(W, (3, 3), "W")
    return array([W[2, 1] - W[1, 2], W[0, 2] - W[2, 0], W[1, 0] - W[0, 1]]) / 2


def rotation(axis: ArrayLike, angle: Number) -> Array:
    """The turn by `angle` about `axis`, by Rodrigues' formula.

    >>> (rotation([0, 0, 1], np.pi / 2) @ [1, 0, 0]).round(12)
    array([0., 1., 0.])
    """
    N, angle = tilde(checks.direction(axis, "axis")), checks.number(angle, "angle")
    return tidy((I3 + N @ N) + N * sin(angle) - N @ N * cos(angle))


def exp(w: ArrayLike) -> Array:
    """Where turning at the angular velocity `w` for one second leads.

    >>> exp([0, 0, np.pi / 2]).round(12) + 0
    array([[ 0., -1.,  0.],
           [ 1.,  0.,  0.],
           [ 0.,  0.,  1.]])
    """
    w = checks.vector(w, 3, "w")
    a, b, _ = exp_coefficients(w, small=w @ w < 1e-8)
    return tidy(I3 + tilde(w) * a + tilde(w) @ tilde(w) * b)


def exp_coefficients(w: Array, small: Any) -> tuple[Number, Number, Number]:
    """sin θ / θ, (1 - cos θ) / θ² and (θ - sin θ) / θ³ for θ = |w|; their series if θ is small."""
    square = w @ w
    theta = sqrt(where(small, 1, square))
    return (
        where(small, 1 - square / 6, sin(theta) / theta),
        where(small, (1 - square / 12) / 2, 2 * (sin(theta / 2) / theta) ** 2),
        where(small, (1 - square / 20) / 6, (theta - sin(theta)) / theta**3),
    )


def log(R: ArrayLike) -> Array:
    """The `w` of length at most π with `exp(w) = R`: the axis times the angle.

    >>> log(exp([0.1, -0.2, 0.3]))
    array([ 0.1, -0.2,  0.3])
    """
    R = checks.rotation(R)
    s, c = untilde(R), (R.trace() - 1) / 2  # sin θ times the axis n, and cos θ
    B = (R + R.T) / 2 - I3 * c  # (1 - cos θ) n nᵀ still shows the axis at a half turn
    row = where(B[0, 0] > (1 - c) / 4, B[0], where(B[1, 1] > (1 - c) / 4, B[1], B[2]))
    axis, small = where(c > 0, s, row), c > 1 - 1e-8
    n = axis / sqrt(where(small, 1, axis @ axis))
    return array(where(small, s * (1 + s @ s / 6), n * atan2(n @ s, c)))


def from_rpy(roll: Number, pitch: Number, yaw: Number) -> Array:
    """Turns about the fixed x, y and z axes, in that order, as in URDF."""
    return rotation([0, 0, 1], yaw) @ rotation([0, 1, 0], pitch) @ rotation([1, 0, 0], roll)


def from_quaternion(xyzw: ArrayLike) -> Array:
    """The rotation of a quaternion of any length but zero. The scalar part comes last.

    >>> from_quaternion([1, 0, 0, 0]).diagonal()
    array([ 1., -1., -1.])
    """
    xyzw = checks.vector(xyzw, 4, "the quaternion")
    if xyzw.dtype != object and not xyzw.any():
        raise ValueError("the quaternion is zero; the one for no rotation is xyzw = (0, 0, 0, 1)")
    N = tilde(xyzw[:3])
    return tidy(I3 + (N * xyzw[3] + N @ N) * (2 / (xyzw @ xyzw)))


def to_quaternion(R: ArrayLike) -> Array:
    """The unit quaternion (x, y, z, w) of a rotation, with w ≥ 0."""
    R = checks.rotation(R)
    half = log(R) / 2
    a, b, _ = exp_coefficients(half, small=R.trace() > 3 - 1e-8)
    return array([*(half * a), 1 - b * (half @ half)])


def quaternion_rate(xyzw: Array, w_body: Array) -> Array:
    """The kinematic relation Ṙ = R ω̃, for the quaternion of R."""
    vector, scalar = xyzw[:3], xyzw[3]
    return array([*(w_body * scalar + tilde(vector) @ w_body), -(vector @ w_body)]) / 2
