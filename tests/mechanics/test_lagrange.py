import numpy as np
import pytest
import sympy
from samples import close
from sympy import cos, sin

import rbdlab as rb
from rbdlab import bicycle, lagrange
from rbdlab.bicycle import I_i, U, V, a, b, g, h, m, r, theta
from rbdlab.lagrange import t

x = lagrange.variables("x")
POINT = {U: 5, theta: 0.3, theta.diff(t): 0.5, V: 0.4, V.diff(t): 0.2, r: 0.6} | bicycle.EXAMPLE


def roll(equation):
    return float(lagrange.at(lagrange.accelerations(equation, theta)[0], POINT))


def test_the_bicycles_nonlinear_equation():
    close(roll(bicycle.roll_equation()), -0.05183133835, 1e-10)


def test_newton_euler_gives_the_same():
    assert sympy.simplify(bicycle.ground_wrench()[0] - bicycle.roll_equation()) == 0


def test_the_bicycles_linear_equation():
    linear = lagrange.linearize(bicycle.roll_equation(), {theta: 0, V: 0, r: 0})[0]
    expected = (I_i + m * h**2) * theta.diff(t, 2) - m * g * h * theta + m * h * (V.diff(t) + r * U)
    assert sympy.expand(linear - expected) == 0
    close(roll(linear), -0.2473796791, 1e-10)


def test_a_steady_turn_holds_its_lean():
    given = bicycle.EXAMPLE | {U: 5, V: 0.4, r: 0.6}
    run = lagrange.simulate(bicycle.roll_equation(), theta, 0.2870124897, 0, [0, 0.5], given)
    close(run.q, 0.2870124897, 1e-9)


@pytest.mark.parametrize("factor, stable", [(0.95, False), (1.05, True)])
def test_steering_into_the_fall_needs_speed(factor, stable):
    A, _ = lagrange.state_space(bicycle.steered(bicycle.roll_equation(), 2 * theta), theta, {})
    A = A.subs(U, factor * sympy.sqrt(g * (a + b) / 2)).subs(bicycle.EXAMPLE)
    assert (np.linalg.eigvals(np.array(A, float)).real < 0).all() == stable


def test_steering_the_rear_wheel_into_the_fall_fails_at_any_speed():
    A, _ = lagrange.state_space(bicycle.steered(bicycle.roll_equation(), 0, -2 * theta), theta, {})
    assert sympy.simplify(A.trace() - 2 * m * h * a * U / (a + b) / (I_i + m * h**2)) == 0


def test_between_their_steady_leans_the_linear_and_the_full_bicycle_fall_apart():
    full, given = bicycle.roll_equation(), bicycle.EXAMPLE | {U: 5, V: 0, r: 0.6}
    both = full, lagrange.linearize(full, {theta: 0, V: 0, r: 0})
    right, left = (lagrange.simulate(x, theta, np.radians(17), 0, [0, 1.7], given) for x in both)
    assert left.q[-1, 0] < -0.3 and right.q[-1, 0] > 1


def test_a_spatial_arm_agrees_with_rnea():
    model, q = rb.models.spatial_arm(), lagrange.variables("q1 q2 q3")
    qd, f = [k.diff(t) for k in q], [1, -2, 3]
    tip = sympy.Matrix(rb.forward_kinematics(model, q)["tip"][:3, 3])
    Q = lagrange.generalized_forces(q, [(tip.diff(t), f)])
    eqs = lagrange.equations(rb.kinetic_energy(model, q, qd), rb.potential_energy(model, q), q, Q)
    state = np.random.default_rng(0).normal(size=(3, 3))
    values = {k.diff(t, n): state[n, i] for i, k in enumerate(q) for n in range(3)}
    expected = rb.inverse_dynamics(model, *state)
    expected -= rb.jacobian(model, state[0], "tip", "aligned")[3:].T @ f
    close(np.array(lagrange.at(eqs, values), float).ravel(), expected, 1e-10)


def test_a_cart_with_an_upright_pole():
    f = lagrange.variables("f")
    bob = sympy.Matrix([x + sin(theta), cos(theta)]).diff(t)
    eqs = lagrange.equations(x.diff(t) ** 2 + bob.dot(bob) / 2, g * cos(theta), [x, theta], [f, 0])
    A, B = lagrange.state_space(eqs, [x, theta], {}, f)
    assert A[2:, :] == sympy.Matrix([[0, -g / 2, 0, 0], [0, 3 * g / 2, 0, 0]])
    assert sympy.Matrix([0, 0, 1, -1]) == 2 * B


def test_a_pendulums_period():
    eqs = lagrange.equations(theta.diff(t) ** 2 / 2, -g * cos(theta), theta)
    run = lagrange.simulate(eqs, theta, np.radians(135), 0, [0, 3.0651647466 / 4], {g: 9.81})
    close(run.q[-1], 0, 1e-8)


@pytest.mark.parametrize("force", [sympy.Max(x, 0), sympy.Piecewise((x, x > 0), (0, True))])
def test_a_spring_that_acts_on_one_side_only(force):
    run = lagrange.simulate([x.diff(t, 2) + force], x, 1, 0, [0, np.pi / 2 + 2])
    close(run.q[-1], -2, 1e-6)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: lagrange.equations(m**2, 0, m), "functions of time"),
        (lambda: lagrange.equations(x.diff(t) ** 2, 0, [x, theta]), "neither energy"),
        (lambda: lagrange.equations(x.diff(t) ** 2, 0, x, [1, 2]), "an entry for each"),
        (lambda: lagrange.equations(x.diff(t) ** 2, x * sympy.Symbol("t", real=True), x), "time"),
        (lambda: lagrange.generalized_forces(x, [([x], [1])]), "not its position"),
        (lambda: lagrange.accelerations([x], x), "singular"),
        (lambda: lagrange.state_space([x.diff(t, 2) + x], x, {x: 1}), "no state of rest"),
        (lambda: lagrange.state_space(bicycle.roll_equation(), theta, {}, [V, r]), "an input"),
        (lambda: lagrange.simulate([x.diff(t, 2) + m * V], x, 0, 0, [0, 1]), r"V\(t\), m"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
