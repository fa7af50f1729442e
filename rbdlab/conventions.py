"""Translations to and from other texts and libraries: "modern_robotics", "featherstone",
"pinocchio" and "drake".

Only Pinocchio puts the linear part first. Only Featherstone writes a change of frame as a 6x6
matrix X, in place of a pose.
"""

import numpy as np

from rbdlab import se3, so3
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike

_OURS, _SWAPPED = [0, 1, 2, 3, 4, 5], [3, 4, 5, 0, 1, 2]
_ORDER = {"modern_robotics": _OURS, "featherstone": _OURS, "drake": _OURS, "pinocchio": _SWAPPED}


def to(library: str, x: ArrayLike) -> Array:
    """Our twist, wrench, momentum, inertia or Ad, as `library` writes it.

    >>> to("pinocchio", [1, 2, 3, 4, 5, 6])
    array([4., 5., 6., 1., 2., 3.])
    """
    order = _ORDER.get(library.lower().replace(" ", "_"))
    if order is None:
        raise ValueError(f"library must be one of {', '.join(_ORDER)}, got {library!r}")
    if np.shape(x) == (6, 6):
        return checks.shaped(x, (6, 6), "x")[np.ix_(order, order)]
    return checks.shaped(x, (6,), "x, unless it is a 6x6 matrix,")[order]


def from_(library: str, x: ArrayLike) -> Array:
    """The twist, wrench, momentum, inertia or Ad of `library`, as we write it."""
    return to(library, x)  # swapping the halves undoes itself


def pose_to_featherstone(H_a_b: ArrayLike) -> Array:
    """Featherstone's ᵇXₐ for a frame {b} placed in {a}. It maps from {a} to {b}, against H."""
    return se3.Ad(se3.inv(H_a_b))


def pose_from_featherstone(X_b_a: ArrayLike) -> Array:
    """H_a_b from Featherstone's ᵇXₐ."""
    X = checks.matrix(X_b_a, (6, 6), "X")
    return se3.inv(se3.pose(X[:3, :3], so3.untilde(X[3:, :3] @ X[:3, :3].T)))


def quaternion_to_wxyz(xyzw: ArrayLike) -> Array:
    """Our quaternion (Pinocchio's and SciPy's too), scalar first as in MuJoCo and Drake."""
    return np.roll(checks.vector(xyzw, 4, "the quaternion"), 1)


def quaternion_from_wxyz(wxyz: ArrayLike) -> Array:
    """A quaternion with its scalar first, in our order."""
    return np.roll(checks.vector(wxyz, 4, "the quaternion"), -1)
