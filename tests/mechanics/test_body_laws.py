"""What lectures 04 to 06 state about one body, against particles and measured motions."""

import numpy as np
import pytest
from samples import close, derivative, random_inertia, random_pose, seeded

from rbdlab import inertia, rigid_body, se3, so3

G = np.array([0, 0, -9.81])


class Cloud:
    """Particles in a general rigid motion, which has the body twist V and its rate Vd at t = 0."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.masses, self.r = rng.uniform(0.1, 1, 5), rng.normal(size=(5, 3))
        self.H, (self.V, self.Vd) = random_pose(rng), rng.normal(size=(2, 6))
        self.I, self.R = inertia.from_particles(self.masses, self.r), self.H[:3, :3]
        self.m, self.c, self.J_cm = inertia.to_com(self.I)

    def pose(self, t):
        return self.H @ se3.exp(self.V * t + self.Vd * t**2 / 2)

    def at(self, r, t=0):
        H = self.pose(t)
        return r @ H[:3, :3].T + H[:3, 3]

    def velocity(self, r, t=0):
        return derivative(lambda s: self.at(r, t + s))

    def acceleration(self, r):
        return derivative(lambda t: self.velocity(r, t))

    def spatial_twist(self, t=0):
        return se3.untilde(derivative(lambda s: self.pose(t + s)) @ se3.inv(self.pose(t)))

    def about(self, point, vectors, t=0):
        """In the axes of {s}: the moment about a body's point, and the sum, of m_i vectors_i."""
        arms = self.at(self.r, t) - self.at(point, t)
        return np.r_[self.masses @ np.cross(arms, vectors), self.masses @ vectors]

    def momentum(self, point, t=0):
        return self.about(point, self.velocity(self.r, t), t)

    def wrench(self, point):
        return self.about(point, self.acceleration(self.r))


ORIGIN = np.zeros(3)


@seeded
def test_one_wrench_delivers_the_power_of_all_its_forces(seed):
    body, forces = Cloud(seed), np.random.default_rng(seed + 100).normal(size=(5, 3))
    W = sum(se3.wrench(f, r) for f, r in zip(forces, body.r, strict=True))
    power = (forces @ body.R.T * body.velocity(body.r)).sum()
    close(W @ body.V, power, 1e-8)
    W_s = sum(se3.wrench(body.R @ f, body.at(r)) for f, r in zip(forces, body.r, strict=True))
    close(se3.coAd(body.H) @ W, W_s)
    close(se3.Ad(body.H).T @ W_s, W)
    at_centre = se3.wrench(forces.sum(0), body.c, np.cross(body.r - body.c, forces).sum(0))
    close(at_centre, W)


@seeded
def test_momenta_along_the_axes_of_the_world(seed):
    body = Cloud(seed)
    R, w_s, xi_dot = body.R, body.spatial_twist()[:3], body.velocity(ORIGIN)
    L, p = se3.halves(body.momentum(ORIGIN))
    close(p, body.m * body.velocity(body.c), 1e-8)
    close(p, body.m * (xi_dot + np.cross(w_s, R @ body.c)), 1e-8)
    close(L, body.m * np.cross(R @ body.c, xi_dot) + R @ body.I[:3, :3] @ R.T @ w_s, 1e-8)
    close(body.momentum(body.c)[:3], R @ body.J_cm @ body.V[:3], 1e-8)
    close(body.momentum(body.r[0])[:3], L + np.cross(p, R @ body.r[0]), 1e-8)


@seeded
def test_momentum_is_the_derivative_of_the_energy_in_any_frame(seed):
    body = Cloud(seed)
    I_s, V_s = inertia.transform(body.H, body.I), body.spatial_twist()
    E_k = body.masses @ (body.velocity(body.r) ** 2).sum(axis=1) / 2
    close(rigid_body.kinetic_energy(I_s, V_s), E_k, 1e-8)
    slopes = [
        derivative(lambda s, e=e: rigid_body.kinetic_energy(I_s, V_s + s * e)) for e in np.eye(6)
    ]
    close(slopes, body.momentum(se3.inv(body.H)[:3, 3]), 1e-7)
    close(slopes, se3.coAd(body.H) @ body.I @ body.V, 1e-7)


def test_an_inertia_is_positive_definite_unless_its_mass_is_on_a_line():
    points = np.random.default_rng(0).normal(size=(3, 3))
    for count, rank in (1, 3), (2, 5), (3, 6):
        eigenvalues = np.linalg.eigvalsh(inertia.from_particles([1, 2, 3][:count], points[:count]))
        assert (eigenvalues > 1e-9).sum() == rank and eigenvalues[0] > -1e-9


@seeded
def test_accelerations_of_points_and_of_twists(seed):
    body = Cloud(seed)
    w_s, Vd_s = body.spatial_twist()[:3], derivative(body.spatial_twist)
    close(Vd_s, se3.Ad(body.H) @ body.Vd, 1e-6)
    close(Vd_s[:3], body.R @ body.Vd[:3], 1e-6)
    d, xi_ddot = body.r @ body.R.T, body.acceleration(ORIGIN)
    close(body.R.T @ xi_ddot, body.Vd[3:] + np.cross(body.V[:3], body.V[3:]), 1e-6)
    turning = np.cross(Vd_s[:3], d) + np.cross(w_s, np.cross(w_s, d))
    close(body.acceleration(body.r), xi_ddot + turning, 1e-6)


@seeded
def test_the_balance_about_a_fixed_point_a_moving_point_and_the_centre(seed):
    body = Cloud(seed)
    P_s = derivative(lambda t: se3.coAd(body.pose(t)) @ body.I @ (body.V + body.Vd * t))
    close(P_s, body.wrench(se3.inv(body.H)[:3, 3]), 1e-6)
    L_dot, p = derivative(lambda t: body.momentum(ORIGIN, t))[:3], body.momentum(ORIGIN)[3:]
    close(L_dot + np.cross(body.velocity(ORIGIN), p), body.wrench(ORIGIN)[:3], 1e-6)
    close(derivative(lambda t: body.momentum(body.c, t)), body.wrench(body.c), 1e-6)


@seeded
def test_newton_and_euler_at_the_centre_of_mass(seed):
    body = Cloud(seed)
    R, J, w, wd = body.R, body.J_cm, body.V[:3], body.Vd[:3]
    v, vd = se3.point_velocity(body.V, body.c), se3.point_velocity(body.Vd, body.c)
    tau_s, f_s = se3.halves(body.wrench(body.c))
    close(R.T @ f_s, body.m * vd + np.cross(w, body.m * v), 1e-6)
    close(R.T @ tau_s, J @ wd + np.cross(w, J @ w), 1e-6)
    close(rigid_body.euler_equation(J, w, R.T @ tau_s), wd, 1e-5)
    J_s, w_s = R @ J @ R.T, R @ w
    close(tau_s, J_s @ R @ wd + np.cross(w_s, J_s @ w_s), 1e-6)


@seeded
def test_the_gyroscopic_term_does_no_work(seed):
    rng = np.random.default_rng(seed)
    I, (V, W) = random_inertia(rng), rng.normal(size=(2, 6))
    Vd = rigid_body.acceleration(I, V, W)
    close(derivative(lambda t: rigid_body.kinetic_energy(I, V + Vd * t)), W @ V, 1e-7)


def test_a_blow_two_thirds_along_a_rod_leaves_its_end_at_rest():
    bat = inertia.transform(se3.translation([0, 0, 0.45]), inertia.cylinder(1, 1e-4, 0.9))
    V = np.linalg.solve(bat, se3.wrench([0.6, 0.8, 0], [0, 0, 0.6]))
    close(V[3:], 0, 1e-6)
    assert np.linalg.norm(V[:3]) > 1


BOOK = inertia.box(1, [0.9, 0.6, 0.15])


def toss(axis, error):
    L = 0.4 * (np.cos(error) * np.eye(3)[axis] + np.sin(error) * np.eye(3)[axis - 1])
    V0 = [*L / BOOK.diagonal()[:3], 0, 0, 0]
    return rigid_body.simulate(BOOK, np.eye(4), V0, np.linspace(0, 8, 4001))


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_book_flips_about_its_middle_axis_only(axis):
    upright = toss(axis, 0.03).H[:, axis, axis].min()
    assert upright < -0.99 if axis == 1 else upright > 0.98


def test_a_tenth_of_the_error_delays_the_flip_by_ln_10_over_lambda():
    J1, J2, J3 = BOOK.diagonal()[:3]
    growth = 0.4 / J2 * np.sqrt((J3 - J2) * (J2 - J1) / (J1 * J3))
    early, late = (run.t[np.argmax(run.P[:, 1] < 0)] for run in (toss(1, 0.03), toss(1, 0.003)))
    close(late - early, np.log(10) / growth, 0.005)


def test_a_released_top_falls_first_and_a_faster_one_nods_less_and_precesses_more_slowly():
    top = inertia.from_com(0.5, [0, 0, 0.05], [0.0005, 0.0005, 0.001])
    H0, t = se3.pose(so3.rotation([1, 0, 0], np.pi / 6)), np.linspace(0, 1.6, 641)
    nods, turns = [], []
    for spin in 40, 60, 120:
        run = rigid_body.simulate(top, H0, [0, 0, spin, 0, 0, 0], t, gravity=G, pivot=True)
        x, y, z = run.H[:, :3, 2].T
        assert z[0] - z[1] > 5 * abs(x[1])
        close(run.P_s[:, 2], run.P_s[0, 2], 1e-8)
        nods.append(np.ptp(z))
        turns.append(np.ptp(np.unwrap(np.atan2(y, x))))
    assert (np.diff(nods) < 0).all() and (np.diff(turns) < 0).all()
