"""Joints: how a child frame may move relative to its parent. No algorithm names a type of joint.

A joint says two things. `pose(q)` is where the coordinates `q` put the child, and `S @ qd` is the
child's twist relative to the parent, expressed in the child. S is constant for every joint.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbdlab import se3, so3
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, array, cos, sin, sqrt


@dataclass(frozen=True, eq=False)
class Joint:
    """What all joints have. On its own it is a weld, which allows no motion."""

    kind: str
    S: Array
    neutral: tuple[float, ...] = ()  # the q at which child and parent coincide

    def __post_init__(self) -> None:
        object.__setattr__(self, "S", checks.frozen(self.S))

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.__post_init__()  # a copied array is writable again

    @property
    def nq(self) -> int:
        """The number of position coordinates."""
        return len(self.neutral)

    @property
    def nv(self) -> int:
        """The number of velocity coordinates, or degrees of freedom."""
        return self.S.shape[1]

    def pose(self, q: Array) -> Array:
        """The child's pose, relative to where it is at the neutral `q`."""
        return np.eye(4)

    def rate(self, q: Array, qd: Array) -> Array:
        """The time derivative of `q`."""
        return qd

    def normalized(self, q: Array) -> Array:
        """The valid coordinates that are nearest to `q`."""
        return q


@dataclass(frozen=True, eq=False, kw_only=True)
class Screw(Joint):
    """One coordinate, which turns about a line, slides along it, or does both."""

    turn: Array
    slide: Array

    @cached_property
    def _terms(self) -> Array:
        T, U = se3.tilde(self.turn), se3.tilde(self.slide)
        return np.stack((np.eye(4) + T @ T, T, -T @ T, U), axis=-1)

    def pose(self, q: Array) -> Array:
        """exp(S q), by Rodrigues' formula: 1 + T sin q + T² (1 - cos q) + U q."""
        return self._terms @ np.array([1, sin(q[0]), cos(q[0]), q[0]])


class Floating(Joint):
    """A quaternion xyzw, after a position if the joint has one. qd is in the child's frame."""

    def pose(self, q: Array) -> Array:
        return se3.pose(so3.from_quaternion(q[-4:]), q[:-4] if self.nq > 4 else np.zeros(3))

    def rate(self, q: Array, qd: Array) -> Array:
        w, v = se3.halves(self.S @ qd)
        rates = [*(so3.from_quaternion(q[-4:]) @ v), *so3.quaternion_rate(q[-4:], w)]
        return array(rates[-self.nq :])

    def normalized(self, q: Array) -> Array:
        return array([*q[:-4], *(q[-4:] / sqrt(q[-4:] @ q[-4:]))])


@dataclass(frozen=True, eq=False, kw_only=True)
class Planar(Joint):
    """q = (x, y, θ) along and about the columns of `axes`; qd = (ω, vx, vy) in the child's."""

    axes: Array

    def pose(self, q: Array) -> Array:
        return se3.pose(so3.rotation(self.axes[:, 2], q[2]), self.axes[:, :2] @ q[:2])

    def rate(self, q: Array, qd: Array) -> Array:
        (w, vx, vy), c, s = qd, cos(q[2]), sin(q[2])
        return array([c * vx - s * vy, s * vx + c * vy, w])


@dataclass(frozen=True, eq=False, kw_only=True)
class Geared(Joint):
    """Another joint, moved by `multiplier * q + offset`, with an S of its own."""

    joint: Joint
    multiplier: Number = 1
    offset: Number = 0

    def pose(self, q: Array) -> Array:
        return self.joint.pose(q * self.multiplier + self.offset)


def _screw(kind: str, turn: Array, slide: Array) -> Screw:
    turn, slide = checks.frozen(turn), checks.frozen(slide)
    return Screw(kind, (turn + slide)[:, None], (0,), turn=turn, slide=slide)


def _along(axis: ArrayLike) -> Array:
    """Files write cos(π/2) as 6e-17. Only an exact 0 drops out of symbols and compiled code."""
    unit = checks.direction(axis, "the axis")
    return array([0, 0, 0, *(unit if unit.dtype == object else unit * (abs(unit) > 1e-15) + 0)])


def revolute(axis: ArrayLike = (0, 0, 1), point: ArrayLike = (0, 0, 0)) -> Joint:
    """A hinge about `axis` through `point`, both in the child's frame."""
    return _screw("revolute", se3.twist(_along(axis)[3:], point), np.zeros(6))


def prismatic(axis: ArrayLike = (0, 0, 1)) -> Joint:
    """A slider along `axis`."""
    return _screw("prismatic", np.zeros(6), _along(axis))


def helical(axis: ArrayLike, pitch: Number, point: ArrayLike = (0, 0, 0)) -> Joint:
    """A nut on a bolt, which advances by `pitch` metres for each radian that it turns."""
    slide = _along(axis) * checks.number(pitch, "pitch")
    return _screw("helical", se3.twist(_along(axis)[3:], point), slide)


def spherical() -> Joint:
    """A ball in a socket. q is a quaternion xyzw, and qd the child's body angular velocity."""
    return Floating("spherical", np.eye(6)[:, :3], (0, 0, 0, 1))


def planar(normal: ArrayLike = (0, 0, 1)) -> Joint:
    """A puck on a table. q = (x, y, θ), and qd = (ω, vx, vy) in the puck's own axes.

    The table's x is the frame's x projected onto it (its y, where x is near the normal).
    """
    z = array(checks.direction(normal, "the normal"))
    x = np.eye(3)[int(abs(z[0]) > 0.9)]
    x = checks.direction(x - z * (z @ x), "x")
    y = np.cross(z, x)
    S = np.column_stack((se3.twist(z), _along(x), _along(y)))
    return Planar("planar", S, (0, 0, 0), axes=checks.frozen(np.column_stack((x, y, z))))


def free() -> Joint:
    """No constraint at all. q is a position and a quaternion xyzw, and qd the body twist."""
    return Floating("free", np.eye(6), (0, 0, 0, 0, 0, 0, 1))


def fixed() -> Joint:
    """A weld."""
    return Joint("fixed", np.zeros((6, 0)))


def geared(joint: Joint, multiplier: Number, offset: Number) -> Joint:
    """`joint`, moved by `multiplier * q + offset`."""
    S = joint.S * multiplier
    return Geared(joint.kind, S, joint.neutral, joint=joint, multiplier=multiplier, offset=offset)


def locked(joint: Joint, mask: Array) -> Joint:
    """`joint` at the same pose, without the degrees of freedom that `mask` marks."""
    return Geared(joint.kind, joint.S[:, ~mask], joint.neutral, joint=joint)
