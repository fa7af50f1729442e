"""The 6x6 generalized inertia I, which maps a twist to a momentum.

Every solid is uniform and centred on the origin; `transform` puts it elsewhere.
"""

import numpy as np

from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, array, block, symmetric, tidy
from rbdlab.se3 import Ad, inv
from rbdlab.so3 import I3, tilde, untilde


def from_com(m: Number, com: ArrayLike, J_com: ArrayLike) -> Array:
    """From the mass, its centre, and the rotational inertia about that centre (or its diagonal).

    >>> from_com(2, [0, 0, 1], np.eye(3)).diagonal()
    array([3., 3., 1., 2., 2., 2.])
    """
    m, C = checks.nonnegative(m, "the mass"), tilde(checks.vector(com, 3, "com"))
    J = checks.symmetric_matrix(np.diag(J_com) if np.ndim(J_com) == 1 else J_com, 3, "J_com")
    return tidy(symmetric(block(J - C @ C * m, C * m, -C * m, I3 * m)))


def to_com(I: ArrayLike) -> tuple[Number, Array, Array]:
    """The mass, its centre, and the rotational inertia about it. With no mass, the centre is 0."""
    I = checked(I)
    m = I[5, 5]
    massless = isinstance(m, (int, float)) and m == 0
    com = np.zeros(3) if massless else untilde(I[:3, 3:]) / m
    return tidy(m), tidy(com), tidy(I[:3, :3] + tilde(com) @ tilde(com) * m)


def from_particles(masses: ArrayLike, points: ArrayLike) -> Array:
    """Of point masses that are fixed to each other, one row of `points` for each.

    >>> from_particles([1, 1], [[1, 0, 0], [-1, 0, 0]]).diagonal()
    array([0., 2., 2., 2., 2., 2.])
    """
    points = checks.matrix(points, (len(masses), 3), "points")
    return tidy(sum((point(m, r) for m, r in zip(masses, points, strict=True)), np.zeros((6, 6))))


def from_parameters(parameters: ArrayLike) -> Array:
    """From the ten numbers in which I is linear: m, m c, and J about the frame's origin.

    Their order is (m, m cx, m cy, m cz, Jxx, Jxy, Jyy, Jxz, Jyz, Jzz), as in Pinocchio.
    """
    m, *mc, xx, xy, yy, xz, yz, zz = checks.vector(parameters, 10, "parameters")
    J = array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    return tidy(block(J, tilde(mc), -tilde(mc), I3 * m))


def to_parameters(I: ArrayLike) -> Array:
    """The ten numbers that `from_parameters` takes."""
    I = checked(I)
    return array([I[5, 5], *untilde(I[:3, 3:]), I[0, 0], I[0, 1], I[1, 1], *I[:3, 2]])


def transform(H_a_b: ArrayLike, I_b: ArrayLike) -> Array:
    """The same inertia expressed in {a}. Like any bilinear form, it changes on both sides.

    >>> from rbdlab.se3 import translation
    >>> transform(translation([0, 0, 1]), point(2)).diagonal()
    array([2., 2., 0., 2., 2., 2.])
    """
    Ad_b_a = Ad(inv(H_a_b))
    return tidy(symmetric(Ad_b_a.T @ checked(I_b) @ Ad_b_a))


def point(m: Number, at: ArrayLike = (0, 0, 0)) -> Array:
    """Of a point mass."""
    return from_com(m, at, [0, 0, 0])


def rod(m: Number, start: ArrayLike, end: ArrayLike) -> Array:
    """Of a thin rod between two points."""
    start, end = checks.vector(start, 3, "start"), checks.vector(end, 3, "end")
    D = tilde(end - start)
    return from_com(m, (start + end) / 2, tidy(-D @ D) * m / 12)


def box(m: Number, size: ArrayLike) -> Array:
    """Of a box with the edge lengths `size` along x, y and z.

    >>> box(12, [1, 2, 3]).diagonal()[:3]
    array([13., 10.,  5.])
    """
    x, y, z = (checks.nonnegative(s, "size") ** 2 for s in checks.vector(size, 3, "size"))
    return from_com(m, [0, 0, 0], tidy([y + z, z + x, x + y]) * m / 12)


def cylinder(m: Number, radius: Number, length: Number) -> Array:
    """Of a solid cylinder along z."""
    r, l = checks.nonnegative(radius, "radius"), checks.nonnegative(length, "length")
    across = m * (3 * r**2 + l**2) / 12
    return from_com(m, [0, 0, 0], [across, across, m * r**2 / 2])


def sphere(m: Number, radius: Number) -> Array:
    """Of a solid ball."""
    return from_com(m, [0, 0, 0], [2 * m * checks.nonnegative(radius, "radius") ** 2 / 5] * 3)


def principal(I: ArrayLike) -> tuple[Array, Array]:
    """The principal moments about the centre of mass, smallest first, and their axes as an R."""
    moments, axes = np.linalg.eigh(to_com(I)[2])
    return moments, axes * [1, 1, np.sign(np.linalg.det(axes))]


def defect(I: ArrayLike) -> str | None:
    """Why no real body has this inertia, or None if one does. For floats only.

    >>> defect(from_com(1, [0, 0, 0], [1, 1, 3]))
    'its principal moments 1, 1 and 3 break the triangle inequality'
    """
    I = checked(I)
    (a, b, c), rounding = principal(I)[0], 1e-12 * abs(I[:3, :3]).max()
    if I[5, 5] < 0:
        return f"its mass {I[5, 5]:g} is negative"
    if I[5, 5] == 0 and I.any():
        return "it resists turning but has no mass"
    if a < -rounding:
        return f"its principal moment {a:.4g} is negative"
    if a + b < c * (1 - 1e-6) - rounding:
        return f"its principal moments {a:.4g}, {b:.4g} and {c:.4g} break the triangle inequality"
    return None


def checked(I: ArrayLike, name: str = "the inertia I") -> Array:
    """`I` as a symmetric 6x6 array whose linear block comes last."""
    I = checks.symmetric_matrix(I, 6, name)
    if I.dtype != object:
        flaws = I[3:, 3:] - I3 * I[5, 5], I[:3, 3:] + I[:3, 3:].T
        if np.abs(flaws).max() > 1e-6 * abs(I).max():
            raise ValueError(
                f"{name} must have the form [[J, m c̃], [-m c̃, m 1]], with the angular part first."
                " inertia.from_com(m, com, J_com) builds one."
            )
    return I
