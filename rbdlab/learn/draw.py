"""Seeded inputs that are the same on every machine and in every release.

Handed-in homework is graded against numbers drawn again from here. So a method may be added, but
what an existing one returns must never change.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rbdlab import inertia, se3, so3
from rbdlab.numerics.anynumber import Array
from rbdlab.tree import joints
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model

T = TypeVar("T")


class Draw:
    """A stream of general-looking values, fixed by a key. It comes from SHA-256.

    >>> Draw("any", "key").number(1, 2) == Draw("any", "key").number(1, 2)
    True
    """

    def __init__(self, *key: str | int, trial: int = 0) -> None:
        self.trial = trial
        """Which of a function's trials this is, from 0: the way to put in a special case."""
        self._key = json.dumps([*key, trial])
        self._count = 0

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"There is no whole number from {low} to {high}.")
        self._count += 1
        digest = hashlib.sha256(f"{self._key}{self._count}".encode()).digest()
        return low + int.from_bytes(digest, "big") % (high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        rest = list(options)
        return [rest.pop(self.integer(0, len(rest) - 1)) for _ in options]

    def number(self, low: float, high: float, decimals: int = 2) -> float:
        """A number from `low` to `high` that is short enough to type."""
        scale = 10**decimals
        return self.integer(round(low * scale), round(high * scale)) / scale

    def signed(self, low: float = 0.3, high: float = 1.5, decimals: int = 2) -> float:
        """A number of either sign whose size is from `low` to `high`: never a lucky zero."""
        return self.choice((-1, 1)) * self.number(low, high, decimals)

    def vector(self, n: int = 3, low: float = 0.3, high: float = 1.5, decimals: int = 2) -> Array:
        """`n` signed numbers. Six of them make a twist or a wrench."""
        return np.array([self.signed(low, high, decimals) for _ in range(n)])

    def direction(self) -> Array:
        """A unit vector that lies in no coordinate plane."""
        v = np.array([self.choice((-1, 1)) * self.integer(30, 100) for _ in range(3)])
        return v / np.sqrt(v @ v)

    def rotation(self) -> Array:
        """A rotation by 55° to 140° about a general axis (Cayley's formula, free of sines)."""
        r = self.vector(3, 0.3, 1.5)
        K = so3.tilde(r)
        return np.eye(3) + 2 * (K + K @ K) / (1 + r @ r)

    def square_rotation(self) -> Array:
        """A rotation that puts axes onto axes, as can be read off a picture. It is never Rᵀ."""
        while True:
            x, y = (np.eye(3)[i] * self.choice((-1, 1)) for i in self.shuffled(range(3))[:2])
            R = np.column_stack((x, y, so3.tilde(x) @ y)) + 0.0
            if not np.array_equal(R, R.T):
                return R

    def pose(self) -> Array:
        return se3.pose(self.rotation(), self.vector())

    def rotational_inertia(self) -> Array:
        """A physically possible 3x3 inertia about the centre of mass, with no zero entry."""
        x, y, z = (self.number(low, low + 0.1) for low in (0.05, 0.2, 0.35))
        R = self.rotation()
        return R @ np.diag([y + z, x + z, x + y]) @ R.T

    def inertia(self) -> Array:
        """A 6x6 generalized inertia whose centre of mass is off the origin."""
        m, com = self.number(1.5, 4), self.vector(3, 0.1, 0.5)
        return inertia.from_com(m, com, self.rotational_inertia())

    def tree(self, parents: Sequence[int] = (-1, 0, 1, 1, 3)) -> Model:
        """A general 3D robot with the links "link0", "link1", ... and -1 for the ground.

        The last joint but one slides, and the others are hinges. The default tree branches.
        """
        links = []
        for i, parent in enumerate(parents):
            kind = joints.prismatic if i == len(parents) - 2 else joints.revolute
            name = None if parent < 0 else f"link{parent}"
            links.append(
                Link(f"link{i}", name, kind(self.direction()), self.pose(), self.inertia())
            )
        return Model(links)

    def state(self, model: Model, *names: str) -> dict[str, Array]:
        """A general `q`, and a vector of length nv for each name, such as "qd" and "tau"."""
        q = model.normalized(self.vector(model.nq))
        return {"q": q} | {name: self.vector(model.nv) for name in names}
