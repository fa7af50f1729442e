"""General 3D inputs for tests, and numerical derivatives to compare with."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import rbdlab as rb
from rbdlab import inertia, joints

seeded = pytest.mark.parametrize("seed", range(5))


def close(actual, expected, tol=1e-12):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tol)


def random_pose(rng):
    H = np.eye(4)
    H[:3, :3] = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    H[:3, 3] = rng.uniform(-1, 1, 3)
    return H


def random_inertia(rng):
    return inertia.from_particles(rng.uniform(0.1, 1, 6), rng.uniform(-0.4, 0.6, (6, 3)))


def derivative(f, h=1e-3):
    """df/dt at 0, to fourth order."""
    return (8 * (f(h) - f(-h)) - (f(2 * h) - f(-2 * h))) / (12 * h)


def every_joint(rng, mimic=False):
    """A branched tree with each type of joint, askew, under a slanted gravity."""

    def v():
        return rng.normal(size=3)

    follows = rb.Mimic("hinge", -1.5, 0.2) if mimic else None
    table = [
        ("root", None, joints.free(), None),
        ("hinge", "root", joints.revolute(v(), v()), None),
        ("weld", "hinge", joints.fixed(), None),
        ("slider", "weld", joints.prismatic(v()), follows),
        ("ball", "slider", joints.spherical(), None),
        ("tool", "ball", joints.fixed(), None),
        ("nut", "root", joints.helical(v(), 0.3, v()), follows),
        ("puck", "nut", joints.planar(v()), None),
    ]
    links = [
        rb.Link(name, parent, joint, random_pose(rng), random_inertia(rng), mimic=leader)
        for name, parent, joint, leader in table
    ]
    return rb.Model(links, gravity=[1, -2, -9])


def random_state(model, rng):
    return model.random_q(rng), rng.normal(size=model.nv), rng.normal(size=model.nv)


def moved(model, q, qd, h):
    """q after the time h at the rates qd, to first order."""
    return q + h * model.q_rate(q, qd)
