"""The point mass and the rigid body, against closed forms and Newton's law for particles."""

import numpy as np
import pytest
from samples import close, derivative, random_inertia, random_pose, seeded

import rbdlab as rb
from rbdlab import inertia, point_mass, rigid_body, se3, so3

G = np.array([0, 0, -9.81])


def test_throw_with_linear_drag():
    m, k, v0, t = 2, 0.7, np.array([3, -1, 8]), np.linspace(0, 2, 9)
    run = point_mass.simulate(m, [1, 2, 3], v0, t, lambda t, xi, v: m * G - k * v)
    terminal, decay = m * G / k, np.exp(-k * t / m)[:, None]
    close(run.v, terminal + (v0 - terminal) * decay, 1e-8)
    close(run.xi, [1, 2, 3] + terminal * t[:, None] + (v0 - terminal) * m / k * (1 - decay), 1e-8)
    close(run.f, m * G - k * run.v)


@seeded
def test_newton_euler_is_newtons_law_for_each_particle(seed):
    rng = np.random.default_rng(seed)
    m, r, (V, Vd) = rng.uniform(0.1, 1, 5), rng.normal(size=(5, 3)), rng.normal(size=(2, 6))

    def acceleration(point):
        def position(t):
            return se3.apply(se3.exp(V * t + Vd * t**2 / 2), point)

        return derivative(lambda t: derivative(lambda s: position(t + s)))

    a, I = np.array([acceleration(point) for point in r]), inertia.from_particles(m, r)
    W = np.r_[m @ np.cross(r, a), m @ a]
    close(rigid_body.classical_acceleration(V, Vd, r[0]), a[0], 1e-7)
    close(rigid_body.newton_euler(I, V, Vd), W, 1e-7)
    close(rigid_body.acceleration(I, V, W), Vd, 1e-6)
    H = random_pose(rng)
    weights = [se3.wrench(H[:3, :3].T @ G * mass, x) for mass, x in zip(m, r, strict=True)]
    close(rigid_body.weight(I, H), sum(weights))
    close(rigid_body.pose_rate(H, V), derivative(lambda t: H @ se3.exp(V * t)), 1e-9)


@pytest.mark.parametrize("form", ["spatial", "ad", "J"])
def test_tumbling_top_follows_the_jacobi_functions(form):
    I = inertia.from_com(1, [0, 0, 0], [2, 3, 4])
    run = rigid_body.simulate(I, np.eye(4), [0.01, 2, 0.01, 0, 0, 0], [0, 10], form=form)
    close(run.V[-1, :3], [-1.6306316852, 0.6744284564, 1.1530524040], 1e-8)


@pytest.mark.parametrize("form", ["spatial", "ad", "J"])
def test_free_top_keeps_energy_and_momentum_over_a_hundred_turns(form):
    rng = np.random.default_rng(1)
    I, H0, V0 = random_inertia(rng), random_pose(rng), np.array([3, -5, 2, 0.3, 0.1, -0.2])
    t = np.linspace(0, 110 * 2 * np.pi / np.linalg.norm(V0[:3]), 40)
    run = rigid_body.simulate(I, H0, V0, t, form=form)
    P_s = [se3.coAd(H) @ I @ V for H, V in zip(run.H, run.V, strict=True)]
    close(run.kinetic_energy / (V0 @ I @ V0 / 2), 1, 1e-8)
    close(P_s - se3.coAd(H0) @ I @ V0, 0, 1e-8)
    close(run.P_s, P_s, 1e-9)
    R = run.H[:, :3, :3]
    close(R @ R.transpose(0, 2, 1) - np.eye(3), 0, 1e-14)


@pytest.mark.parametrize("rate", [1.6670913636, 84.9354490148])
def test_heavy_top_precesses_steadily(rate):
    I, tilt = inertia.from_com(0.5, [0, 0, 0.05], [0.00075, 0.00075, 0.001]), np.pi / 6
    H0, V0 = se3.pose(so3.rotation([1, 0, 0], tilt)), [0, rate * np.sin(tilt), 150, 0, 0, 0]
    run = rigid_body.simulate(I, H0, V0, [0, 1], gravity=G, pivot=True)
    close(run.H[-1, :3, 2], so3.rotation([0, 0, 1], rate) @ H0[:3, 2], 1e-6)
    close(run.H[-1, :3, 3], 0)


def test_three_forms_are_one_motion_under_any_wrench():
    rng = np.random.default_rng(2)
    I, H0, V0, t = random_inertia(rng), random_pose(rng), rng.normal(size=6), [0, 0.5, 1]

    def wrench(t, H, V):
        return se3.wrench(-5 * H[:3, :3].T @ H[:3, 3], [0.1, 0.2, 0]) - 0.1 * V * (1 + t)

    runs = [rigid_body.simulate(I, H0, V0, t, wrench, form=form) for form in rigid_body.FORMS]
    for run in *runs[1:], rigid_body.simulate(I, H0, V0, t, wrench, dt=1e-3):
        close(run.H, runs[0].H, 1e-8)


def test_a_thrown_body_keeps_its_centre_on_a_parabola():
    rng = np.random.default_rng(3)
    I, H0, V0 = random_inertia(rng), random_pose(rng), rng.normal(size=6)
    com, run = inertia.to_com(I)[1], rigid_body.simulate(I, H0, V0, [0, 2], gravity=G)
    v0 = H0[:3, :3] @ se3.point_velocity(V0, com)
    close(se3.apply(run.H[-1], com), se3.apply(H0, com) + 2 * v0 + 2 * G, 1e-8)


def test_bad_input_is_named():
    ball, H, V = inertia.sphere(1, 1), np.eye(4), np.ones(6)
    with pytest.raises(rb.SingularError, match="thin rod"):
        rigid_body.simulate(inertia.rod(1, [0, 0, 0], [1, 2, 3]), H, V, [0, 1])
    with pytest.raises(ValueError, match="t must increase"):
        rigid_body.simulate(ball, H, V, [0, 1, 1])
    with pytest.raises(ValueError, match="times wanted"):
        rigid_body.simulate(ball, H, V, 5)
    with pytest.raises(rb.FrameError, match="expressed in the body"):
        rigid_body.simulate(ball, H, rb.Twist(V, of="b", wrt="s", frame="s"), [0, 1])
    with pytest.raises(ValueError, match="mass must be positive"):
        point_mass.simulate(0, [0, 0, 0], [0, 0, 0], [0, 1])
