import math

import numpy as np
import pytest
import sympy
from samples import close, derivative, seeded

import rbdlab as rb
from rbdlab import constraints
from rbdlab.numerics.redundant import solve_redundant

G = 9.81


def rod(xi):
    return xi @ xi - 1


def two_rods(xi):
    return [np.linalg.norm(xi[0]) - 1, np.sum((xi[1] - xi[0]) ** 2) - 0.49]


def every_function(xi, t):
    (x, y, z), (u, v, w) = xi
    return [
        np.sin(x * t) * np.cos(y) / (2 + z**2) - np.tan(u / 3),
        np.exp(v * w) + np.log(3 + x) - np.sqrt(4 + y * u) + 2**z + (2 + x) ** y,
        np.arctan2(x, y) + np.arcsin(z / 2) * np.arccos(u / 2) - np.arctan(v * t),
        np.hypot(w, x) + np.sinh(y) * np.cosh(z) - np.tanh(u) + abs(v) + 1 / (3 - w),
        np.cross(xi[0], xi[1])[:2] + np.linalg.norm(xi, axis=1),
    ]


@seeded
def test_derivatives_agree_with_differences(seed):
    rng = np.random.default_rng(seed)
    xi, v = rng.uniform(0.2, 1, (2, 2, 3)) * rng.choice([-1, 1], (2, 2, 3))

    def g(xi, t):
        return np.hstack(every_function(xi, t))

    c = constraints.derivatives(every_function, xi, v, 0.7)
    close(c.g, g(xi, 0.7))
    close(c.rate, derivative(lambda h: g(xi + h * v, 0.7 + h)), 1e-8)
    columns = [derivative(lambda h, e=e: g(xi + h * e, 0.7)) for e in np.eye(6).reshape(6, 2, 3)]
    close(c.A, np.transpose(columns), 1e-8)
    later = derivative(lambda h: constraints.derivatives(g, xi + h * v, v, 0.7 + h).rate)
    close(c.bias, later, 1e-7)


@seeded
def test_redundant_equations_get_the_pseudo_inverse(seed):
    rng = np.random.default_rng(seed)
    B, r = rng.normal(size=(6, 1 + seed)), rng.normal(size=(6, 2))
    close(solve_redundant(B @ B.T, r, 1e-10), np.linalg.pinv(B @ B.T, 1e-10) @ r, 1e-9)


def test_the_pendulums_multiplier_in_symbols():
    m, g, rho, x, y, xd, yd = sympy.symbols("m g rho x y xd yd")
    found = constraints.dynamics(m, lambda xi: xi @ xi - rho**2, [x, y], [xd, yd], gravity=g)
    expected = m * (g * y - xd**2 - yd**2) / (2 * (x**2 + y**2))
    assert sympy.simplify(found.multipliers[0] - expected) == 0


@pytest.mark.parametrize(
    "degrees, period, bottom, top",
    [
        (10, 2.0098926273, 10.1080718859, 9.6609640570),
        (45, 2.0862558726, 15.5565649531, 6.9367175234),
        (90, 2.3678419476, 29.43, 0),
        (135, 3.0651647466, 43.3034350469, -6.9367175234),
        (170, 4.8935242741, 48.7519281141, -9.6609640570),
        (179, 7.8257968375, 49.0470117790, -9.8085058895),
    ],
)
def test_period_and_tension_of_a_pendulum(degrees, period, bottom, top):
    s, c = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    run = constraints.simulate(1, rod, [0.6 * s, 0.8 * s, -c], [0, 0, 0], np.arange(5) * period / 4)
    close(run.xi[[1, 3, 4]], [[0, 0, -1], [0, 0, -1], run.xi[0]], 1e-7)
    close(-(run.f_c * run.xi).sum(axis=1), [top, bottom, top, bottom, top], 1e-7)
    close(-2 * run.multipliers[:2, 0], [top, bottom], 1e-7)


def test_over_the_top():
    run = constraints.simulate(1, rod, [0, -1], [8, 0], np.arange(3) * 0.9820032573 / 2)
    close(run.f_c, [[0, 73.81], [0, -14.95], [0, 73.81]], 1e-7)


def test_a_conical_pendulum_keeps_its_height_at_twice_the_weight():
    run = constraints.simulate(1, rod, [0.75**0.5, 0, -0.5], [0, (1.5 * G) ** 0.5, 0], range(5))
    close(run.xi[:, 2], -0.5, 1e-8)
    close(np.linalg.norm(run.f_c, axis=1), 2 * G, 1e-7)


@pytest.mark.parametrize("scale", [1e-9, 0.5, -1e9])
def test_scaling_a_constraint_changes_only_its_multiplier(scale):
    m = [1, 2]
    xi, v = constraints.assemble(m, two_rods, [[0.5, 0.3, -1], [1, 1, -1]], [[1, 2, 3], [0, -2, 1]])
    plain = constraints.dynamics(m, two_rods, xi, v)
    scaled = constraints.dynamics(m, lambda x: np.array(two_rods(x)) * [scale, 1], xi, v)
    close(scaled.f_c, plain.f_c, 1e-10)
    close(scaled.multipliers * [scale, 1], plain.multipliers, 1e-10)


@pytest.mark.parametrize("m", [(1, 2), (1000, 1)])
def test_a_double_pendulum_moves_as_in_joint_space(m):
    model, t = rb.models.double_pendulum(*m, 1, 0.7), np.linspace(0, 1.5, 4)

    def bobs(q):
        H = rb.forward_kinematics(model, q)
        return [H["link2"][:3, 3], H["tip"][:3, 3]]

    expected = [bobs(q) for q in rb.simulate(model, [1, 0.5], [0, 0], t).q]
    close(constraints.simulate(m, two_rods, expected[0], np.zeros((2, 3)), t).xi, expected, 1e-7)


@pytest.mark.parametrize("time_first", [False, True])
def test_a_bead_on_a_turning_wire(time_first):
    def wire(xi, t):
        return [xi[1] * np.cos(2 * t) - xi[0] * np.sin(2 * t), xi[2]]

    t = np.linspace(0, 1, 5)
    g = (lambda t, xi: wire(xi, t)) if time_first else wire
    run = constraints.simulate(3, g, [0.1, 0, 0], [0, 0.2, 0], t)
    close(np.linalg.norm(run.xi, axis=1), 0.1 * np.cosh(2 * t), 1e-9)
    close(run.multipliers, np.column_stack((2.4 * np.sinh(2 * t), 3 * G + 0 * t)), 1e-8)


def test_a_force_law_acts():
    t = np.linspace(0, 2, 5)
    run = constraints.simulate(2, lambda xi: xi[1], [0, 0], [1, 0], t, lambda t, xi, v: -4 * v)
    close(run.v[:, 0], np.exp(-2 * t), 1e-9)


def test_drift_and_its_cure():
    given = 1, rod, [1, 0, 0], [0, 1, 0], np.linspace(0, 20, 11)
    assert abs(constraints.simulate(*given, dt=0.05, project=False).g).max() > 1e-2
    assert abs(constraints.simulate(*given, dt=0.05).g).max() < 1e-13


def test_redundant_strings_share_the_load():
    hooks = np.array([[1, 0, 1], [-1, 0, 1], [0, 1, 1], [0, -1, 1]])
    found = constraints.dynamics(
        2, lambda xi: np.linalg.norm(hooks - xi, axis=1) - 2**0.5, [0, 0, 0], [0, 0, 0]
    )
    close(found.a, 0)
    close(found.multipliers, -2 * G * 2**0.5 / 4)


@pytest.mark.parametrize("dt", [None, 1e-3])
def test_a_parallelogram_passes_its_flat_pose(dt):
    def bars(xi):
        return [rod(xi[0]), rod(xi[1] - [2, 0]), rod((xi[1] - xi[0]) / 2)]

    with pytest.raises(rb.SingularError, match="singular pose"):
        constraints.dynamics([1, 3], bars, [[1, 0], [3, 0]], [[0, -7], [0, -7]])
    t = np.linspace(0, 3, 7)
    for xi, v in ([0, -1], [7, 0]), ([1, 0], [0, -7]):
        run = constraints.simulate([1, 3], bars, [xi, np.add(xi, [2, 0])], [v, v], t, dt=dt)
        close(run.xi[:, 0], constraints.simulate(1, rod, xi, v, t).xi, 1e-5 if dt else 1e-7)


def test_a_redundant_constraint_changes_no_motion():
    start = [1, 0, 0], [0, 1, 0], [0, 2]
    twice = constraints.simulate(1, lambda xi: [rod(xi), np.linalg.norm(xi) - 1], *start)
    close(twice.xi, constraints.simulate(1, rod, *start).xi, 1e-8)


def test_a_start_typed_to_four_decimals_is_mended():
    run = constraints.simulate(1, rod, [0.7071, -0.7071], [0.7071, 0.7072], [0, 1], project=False)
    close(run.g, 0, 1e-10)


@pytest.mark.parametrize(
    "g, xi, v, message",
    [
        (rod, [0, -1.1], [0, 0], "miss constraint 0 by about 0.09"),
        (lambda xi: rod(xi - 1000), [1000, 998.9], [0, 0], "miss constraint 0"),
        (rod, [0, -1], [1, 1], "leave constraint 0 at 1 m/s"),
        (lambda xi: rod(xi) ** 2, [0, -1], [0, 0], "no gradient"),
        ([rod], [0, -1], [0, 0], "one function"),
        (lambda xi: None, [0, -1], [0, 0], "must return"),
        (lambda xi: xi @ xi == 1, [0, -1], [0, 0], "a - b"),
        (lambda xi: math.sin(xi[0]), [0, -1], [0, 0], "np.sin"),
        (rod, [0, np.nan], [0, 0], "finite"),
        (rod, [0, -1], [0, 0, 0], "length 2"),
    ],
)
def test_bad_input_is_named(g, xi, v, message):
    with pytest.raises((ValueError, TypeError), match=message):
        constraints.simulate(1, g, xi, v, [0, 1])
    with pytest.raises((ValueError, TypeError), match=message):
        constraints.dynamics(1, g, xi, v)


def test_constraints_that_contradict_each_other():
    with pytest.raises(rb.ModelError, match="contradict"):
        constraints.assemble(1, lambda xi: [rod(xi), xi[0] - 2], [1, 1], [0, 0])
    with pytest.raises(rb.SimulationError):
        constraints.simulate(1, lambda xi, t: [rod(xi), xi[0] - t], [0, -1], [1, 0], [0, 2])
