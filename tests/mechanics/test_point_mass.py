"""The point mass, against closed forms and the balance of power."""

import numpy as np
from samples import close, derivative, random_pose, seeded
from scipy.integrate import simpson

from rbdlab import point_mass, so3

G = np.array([0, 0, -9.81])


@seeded
def test_momentum_is_the_derivative_of_the_kinetic_energy(seed):
    rng = np.random.default_rng(seed)
    m, (v, dv), R = rng.uniform(0.5, 3), rng.normal(size=(2, 3)), random_pose(rng)[:3, :3]
    P, E_k = point_mass.momentum(m, v), point_mass.kinetic_energy(m, v)
    close(derivative(lambda t: point_mass.kinetic_energy(m, v + dv * t)), P @ dv, 1e-9)
    close(P @ v, 2 * E_k)
    close(point_mass.kinetic_energy(m, R @ v), E_k)


def test_a_drop_with_quadratic_drag_approaches_the_terminal_speed():
    m, c, t = 0.1, 0.01, np.linspace(0, 8, 9)
    run = point_mass.simulate(
        m, [0, 0, 0], [0, 0, 0], t, lambda t, xi, v: m * G - c * np.linalg.norm(v) * v
    )
    terminal = np.sqrt(m * 9.81 / c)
    close(run.v[:, 2], -terminal * np.tanh(9.81 * t / terminal), 1e-7)


def test_a_mass_on_a_spring_follows_a_cosine():
    m, k, t = 1.3, 20, np.linspace(0, 3, 13)
    rest, offset = m * G / k, np.array([0.1, -0.3, 0.2])
    run = point_mass.simulate(m, rest + offset, [0, 0, 0], t, lambda t, xi, v: m * G - k * xi)
    close(run.xi, rest + np.outer(np.cos(np.sqrt(k / m) * t), offset), 1e-7)


def test_the_energy_changes_by_the_work_of_the_damper():
    m, k, length, beta, t = 1.3, 40, 0.6, 0.5, np.linspace(0, 2, 1001)

    def force(t, xi, v):
        return m * G - k * (1 - length / np.linalg.norm(xi)) * xi - beta * v

    run = point_mass.simulate(m, [0.2, -0.1, -1], [0.3, 1, 0.2], t, force)
    E_p = k * (np.linalg.norm(run.xi, axis=1) - length) ** 2 / 2 - m * run.xi @ G
    energy = (run.P * run.v).sum(axis=1) / 2 + E_p
    close(energy[-1] - energy[0], simpson(-beta * (run.v**2).sum(axis=1), x=t), 1e-6)


@seeded
def test_the_balance_gains_a_term_in_turning_axes(seed):
    rng = np.random.default_rng(seed)
    R, (w, v0, f) = random_pose(rng)[:3, :3], rng.normal(size=(3, 3))

    def P_a(t):
        return (R @ so3.exp(w * t)).T @ point_mass.simulate(2, [0, 0, 0], v0, [-1, t], f).P[-1]

    close(derivative(P_a), R.T @ f - np.cross(w, P_a(0)), 1e-8)
