"""The robots of example-robot-data, and translation between our models and Pinocchio's.

Importing this needs neither package. What does need them skips the test that calls it.

    pair = peers.load(peers.urdf("ur5_robot"))
    q, qd, qdd = pair.random_state(0)
    tau = pair.our_v(pin.rnea(pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd), pair.pin_v(qdd)))
"""

import sys
import warnings
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pytest

import rbdlab as rb

_SHARED = (Path(p, "cmeel.prefix/share/example-robot-data/robots") for p in sys.path)
ROBOTS = next((folder for folder in _SHARED if folder.is_dir()), None)
ALL_URDFS = sorted(ROBOTS.rglob("*.urdf")) if ROBOTS else []
URDFS = [path for path in ALL_URDFS if path.name != "ur3.urdf"]  # that one has no links
_LEGGED = (
    "a1 alex alexander anymal b1 bolt centauro g1 go1 go2 human hyq icub laikago quadruped romeo"
    " simple solo talos"
)
LEGGED = [p for p in URDFS if p.parents[1].name.split("_")[0] in _LEGGED.split()]
SWAP = [3, 4, 5, 0, 1, 2]  # between (ω, v) and Pinocchio's (v, ω), either way


def label(path):
    """A short, unique name for a file of URDFS: `parametrize("path", URDFS, ids=label)`."""
    return f"{path.parents[1].name.removesuffix('_description')}/{path.stem}"


def urdf(name):
    """The file with this stem, such as "ur5_robot", "panda" or "solo12", or with this label."""
    if ROBOTS is None:
        pytest.skip("needs example-robot-data, of the group `peers`", allow_module_level=True)
    return next(path for path in ALL_URDFS if name in (path.stem, label(path)))


def quietly(path, floating=False, mimic=True):
    """Our model of a file, without the warnings about its flaws."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rb.ModelWarning)
        return rb.load_urdf(path, floating, mimic)


@cache
def load(path, floating=False, mimic=False):
    """Both libraries' models of a file. Pinocchio's always has its mimic joints free."""
    pin = pytest.importorskip("pinocchio", reason="needs Pinocchio, of the group `peers`")
    root = [pin.JointModelFreeFlyer()] if floating else []
    return Pair(quietly(path, floating, mimic), pin.buildModelFromUrdf(str(path), *root))


@dataclass(frozen=True)
class Pair:
    """Our `model` and Pinocchio's `pin`, whose joints are matched by name."""

    model: rb.Model
    pin: object

    @cached_property
    def data(self):
        return self.pin.createData()

    def _joints(self):
        for body in self.model.bodies:
            link = self.model.links[body.name]
            yield body, link, self.pin.joints[self.pin.getJointId(link.joint_name)]

    @cached_property
    def G(self):
        """Pinocchio's velocity is G @ qd. Without mimic joints, G only reorders."""
        G = np.zeros((self.pin.nv, self.model.nv))
        for body, link, joint in self._joints():
            order = {6: SWAP, 3: [1, 2, 0], 1: [0]}[joint.nv]
            gear = np.linalg.pinv(link.joint.S) @ body.joint.S if link.mimic else np.eye(joint.nv)
            G[joint.idx_v : joint.idx_v + joint.nv, body.v] = gear[order]
        return G

    def pin_q(self, q):
        """Our q as Pinocchio's, which stores an angle without limits as (cos, sin)."""
        theirs = np.zeros(self.pin.nq)
        for body, link, joint in self._joints():
            x = np.asarray(q, float)[body.q]
            if link.mimic:
                x = x * body.joint.multiplier + body.joint.offset
            if joint.nq > len(x):
                x = [*x[:-1], np.cos(x[-1]), np.sin(x[-1])]
            theirs[joint.idx_q : joint.idx_q + joint.nq] = x
        return theirs

    def pin_v(self, qd):
        """Our qd or qdd (or, without mimic joints, tau) as Pinocchio's."""
        return self.G @ qd

    def our_v(self, tau):
        """Pinocchio's torques (or, without mimic joints, its qd or qdd) as ours."""
        return self.G.T @ tau

    def our_matrix(self, M):
        """Pinocchio's mass or Coriolis matrix as ours."""
        return self.G.T @ M @ self.G

    def our_jacobian(self, J):
        """Pinocchio's 6 x nv Jacobian as ours."""
        return np.reshape(J, (6, -1))[SWAP] @ self.G

    def frame(self, link):
        """The index of a link in `pin.frames`."""
        import pinocchio

        return self.pin.getFrameId(link, pinocchio.BODY)

    def random_state(self, seed=0):
        """q, qd and qdd for our model."""
        rng = np.random.default_rng(seed)
        return self.model.random_q(rng), *rng.normal(size=(2, self.model.nv))
