"""Inertias against sums over particles."""

import numpy as np
import pytest
from samples import close, random_inertia, random_pose, seeded

from rbdlab import inertia, se3


@seeded
def test_momentum_and_energy_are_those_of_the_particles(seed):
    rng = np.random.default_rng(seed)
    m, r, V = rng.uniform(0.1, 2, 7), rng.normal(size=(7, 3)), rng.normal(size=6)
    v, I = V[3:] + np.cross(V[:3], r), inertia.from_particles(m, r)
    close(I @ V, np.r_[m @ np.cross(r, v), m @ v])
    close(V @ I @ V, m @ (v**2).sum(axis=1))
    mass, com, J = inertia.to_com(I)
    close(com, m @ r / mass)
    close(J, inertia.from_particles(m, r - com)[:3, :3])
    close(inertia.from_com(mass, com, J), I)
    close(inertia.from_parameters(inertia.to_parameters(I)), I)
    H = random_pose(rng)
    close(inertia.transform(H, I), inertia.from_particles(m, [se3.apply(H, x) for x in r]))


def test_solids_are_the_limit_of_many_particles():
    x, weights = np.polynomial.legendre.leggauss(3)
    u, w = (x + 1) / 2, weights / 2
    turns = np.arange(4) * np.pi / 2 + 0.3
    box = [
        (a * b * c, (x[i], 0.3 * x[j], 2 * x[k]))
        for i, a in enumerate(w)
        for j, b in enumerate(w)
        for k, c in enumerate(w)
    ]
    can = [
        (a * r * b, (r * np.cos(t), r * np.sin(t), 1.5 * z))
        for a, r in zip(w, u, strict=True)
        for b, z in zip(w, x, strict=True)
        for t in turns
    ]
    ball = [
        (a * r**2, 2 * r * n) for a, r in zip(w, u, strict=True) for n in [*np.eye(3), *-np.eye(3)]
    ]
    rod = [(a, np.add([1, 2, 3], s * np.array([-2, 1, 0.5]))) for a, s in zip(w, u, strict=True)]
    for solid, particles in [
        (inertia.box(3, [2, 0.6, 4]), box),
        (inertia.cylinder(3, 1, 3), can),
        (inertia.sphere(3, 2), ball),
        (inertia.rod(3, [1, 2, 3], [-1, 3, 3.5]), rod),
    ]:
        m, points = zip(*particles, strict=True)
        close(solid, inertia.from_particles(3 * np.array(m) / sum(m), points))


@seeded
def test_principal_axes_make_the_inertia_diagonal(seed):
    I = random_inertia(np.random.default_rng(seed))
    (moments, R), (m, com, _) = inertia.principal(I), inertia.to_com(I)
    close(inertia.transform(se3.inv(se3.pose(R, com)), I), np.diag([*moments, m, m, m]))
    assert inertia.defect(I) is None


def test_defects():
    askew = random_pose(np.random.default_rng(0))
    for possible in inertia.point(2), inertia.rod(1, [0, 0, 0], [1, 2, 3]), np.zeros((6, 6)):
        assert inertia.defect(inertia.transform(askew, possible)) is None
    assert "triangle" in inertia.defect(inertia.transform(askew, np.diag([1, 1, 2.1, 1, 1, 1])))
    assert "negative" in inertia.defect(np.diag([-1, 1, 1, 1, 1, 1]))
    assert "no mass" in inertia.defect(np.diag([1, 1, 1, 0, 0, 0]))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="mass must not be negative"):
        inertia.box(-1, [1, 1, 1])
    with pytest.raises(ValueError, match="symmetric"):
        inertia.from_com(1, [0, 0, 0], [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]])
    with pytest.raises(ValueError, match="angular part first"):
        inertia.to_com(np.diag([2, 2, 2, 0.1, 0.2, 0.3]))
