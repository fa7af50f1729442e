"""The robots that are timed, as each library's own model."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import peers

import rbdlab as rb
from rbdlab import inertia, se3, so3

#: File, and whether the root is free. The last three played no part in tuning.
ROBOTS = {
    "UR5": ("ur5_robot", False),
    "Solo 12": ("solo12", True),
    "Talos": ("talos_reduced", False),
    "Kinova": ("kinova", False),
    "G1": ("g1_29dof_rev_1_0", True),
    "iCub": ("icub_reduced", True),
    "xArm 7": ("xarm7", False),
    "Panda": ("panda", False),
    "Go2": ("go2", True),
    "Human": ("human", True),
}


@dataclass(frozen=True)
class Robot:
    """Our model and Pinocchio's, and states: q, qd and further vectors."""

    name: str
    pair: peers.Pair

    @property
    def model(self) -> rb.Model:
        return self.pair.model

    @property
    def label(self) -> str:
        return f"{self.name} ({self.model.nv})"

    @property
    def end(self) -> str:
        """The link with the most joints between it and the ground."""
        depth = {rb.GROUND: 0}
        for i, body in enumerate(self.model.bodies):
            depth[i] = depth[body.parent] + 1
        return self.model.bodies[max(depth, key=depth.get)].name

    def state(self, inputs: int = 3) -> list[np.ndarray]:
        q, qd, x = self.pair.random_state()
        return [q, qd, x, x][:inputs]

    def pin_arguments(self) -> tuple[Any, ...]:
        pair, (q, qd, x) = self.pair, self.state()
        return pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd), pair.pin_v(x)

    def batch(self, n: int, inputs: int = 3) -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        q = [self.model.random_q(rng) for _ in range(100)]
        return [np.resize(q, (n, self.model.nq)), *rng.normal(size=(inputs - 1, n, self.model.nv))]


@cache
def robot(name: str) -> Robot:
    file, floating = ROBOTS[name]
    return Robot(name, peers.load(peers.urdf(file), floating))


def for_modern_robotics(model: rb.Model) -> tuple[Any, ...]:
    """g, Ftip, Mlist, Glist and Slist of a chain: the last arguments of its functions."""
    H, screws = np.eye(4), []
    for body in model.bodies:
        H = H @ body.origin
        screws.append(se3.Ad(H) @ body.joint.S[:, 0])
    origins = np.array([*(body.origin for body in model.bodies), np.eye(4)])
    inertias = np.array([body.I for body in model.bodies])
    return model.gravity, np.zeros(6), origins, inertias, np.transpose(screws)


def for_mujoco(model: rb.Model, dt: float) -> Any:
    """The same bodies and joints for MuJoCo, with RK4 and without contacts or limits."""
    import mujoco

    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.gravity = dt, model.gravity
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_RK4
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    spec.option.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    spec.compiler.balanceinertia = True
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-9
    types = {"revolute": "HINGE", "prismatic": "SLIDE", "free": "FREE"}
    made = {rb.GROUND: spec.worldbody}
    for i, body in enumerate(model.bodies):
        (R, xi), (mass, com, J) = se3.split(body.origin), inertia.to_com(body.I)
        moments, axes = np.linalg.eigh(J)
        made[i] = made[body.parent].add_body(
            pos=xi,
            quat=np.roll(so3.to_quaternion(R), 1),
            mass=mass,
            ipos=com,
            iquat=np.roll(so3.to_quaternion(axes * np.linalg.det(axes)), 1),
            inertia=moments.clip(0),
            explicitinertial=True,
        )
        kind = getattr(mujoco.mjtJoint, f"mjJNT_{types[body.joint.kind]}")
        made[i].add_joint(type=kind, axis=body.joint.S[:3, 0] + body.joint.S[3:, 0])
    theirs = spec.compile()
    theirs.dof_damping = [body.damping for body in model.bodies for _ in range(body.joint.nv)]
    return theirs
