"""The regressor with a column for each joint's rotor inertia and friction, and their names."""

from dataclasses import dataclass

import numpy as np

from rbdlab.numerics.anynumber import Array
from rbdlab.tree.model import Model
from rbdlab.tree.regressor import inertial_parameters, regressor

INERTIAL = ("m", "mx", "my", "mz", "Jxx", "Jxy", "Jyy", "Jxz", "Jyz", "Jzz")
UNITS = dict(zip(INERTIAL, ["kg"] + ["kg m"] * 3 + ["kg m²"] * 6, strict=True))
TURNING = {"rotor": "kg m²", "viscous": "N m s", "coulomb": "N m"}
SLIDING = {"rotor": "kg", "viscous": "N s/m", "coulomb": "N"}


@dataclass(frozen=True)
class Columns:
    """All parameters of a model: ten for each body, then each of `drives` for each joint.

    A drive adds rotor q̈ + viscous q̇ + coulomb sign(q̇) to the torque of a joint with one
    coordinate. Free, planar and spherical joints have none.
    """

    model: Model
    drives: tuple[str, ...] = ()

    @property
    def driven(self) -> dict[str, int]:
        """The joints that have a drive, each with its place in qd."""
        return {name: b.v.start for name, b in self.model.joints.items() if b.joint.nv == 1}

    @property
    def labels(self) -> list[tuple[str, str]]:
        """What each parameter is, and the link or joint that it belongs to."""
        inertial = [(kind, body.name) for body in self.model.bodies for kind in INERTIAL]
        return inertial + [(kind, joint) for kind in self.drives for joint in self.driven]

    def unit(self, kind: str, owner: str) -> str:
        """The SI unit of the parameter with this label."""
        if kind in UNITS:
            return UNITS[kind]
        return (TURNING if self.model.joint(owner).joint.S[:3].any() else SLIDING)[kind]

    def nominal(self, model: Model) -> Array:
        """The parameters of `model`. Its damping is viscous friction; it has no other drive."""
        viscous = damping(model)[list(self.driven.values())]
        drives = [viscous * (kind == "viscous") for kind in self.drives]
        return np.concatenate([inertial_parameters(model), *drives])

    def of_drives(self, qd: Array, qdd: Array, direction: Array) -> Array:
        """The drives' columns for N states, of shape (N, nv, columns). `direction` is sign(q̇)."""
        factors, joints = {"rotor": qdd, "viscous": qd, "coulomb": direction}, self.driven.values()
        places = [(kind, j) for kind in self.drives for j in joints]
        Y = np.zeros((*qd.shape, len(places)))
        for k, (kind, j) in enumerate(places):
            Y[:, j, k] = factors[kind][:, j]
        return Y

    def sampled(self, n: int, length: float, speed: float, acceleration: float) -> Array:
        """The regressors of `n` random states, one below the other. Always the same states."""
        model, rng = self.model, np.random.default_rng(0)
        q, qd, qdd = (rng.uniform(-1, 1, (n, size)) for size in (model.nq, model.nv, model.nv))
        for body in model.joints.values():
            reach = length if body.joint.kind == "prismatic" else np.pi
            q[:, body.q] *= reach
            qd[:, body.v] *= reach * speed / np.pi
            qdd[:, body.v] *= reach * acceleration / np.pi
        states = zip(map(model.normalized, q), qd, qdd, strict=True)
        Y = np.array([regressor(model, *state) for state in states])
        return np.concatenate(np.concatenate((Y, self.of_drives(qd, qdd, np.sign(qd))), axis=2))


def damping(model: Model) -> Array:
    """The viscous friction that the model itself states, for each entry of qd."""
    return model.assemble({i: np.full(b.joint.nv, b.damping) for i, b in enumerate(model.bodies)})
