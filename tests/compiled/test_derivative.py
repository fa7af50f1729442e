import numpy as np
import peers
import pytest
from samples import close, every_joint

import rbdlab as rb
from rbdlab import se3, so3


def differences(f, x, h=1e-6):
    x = np.asarray(x, float)
    columns = [(f(x + h * e) - f(x - h * e)) / (2 * h) for e in np.eye(len(x))]
    return np.stack(columns, axis=-1)


def everything(x):
    a, b, c = x
    return np.array(
        [
            *(f(a * b) for f in (np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan)),
            *(f(a - c) for f in (np.sinh, np.cosh, np.tanh, np.exp, np.abs)),
            *(np.log(c), np.sqrt(c), a / b, -b, 3.0, c**a, c**2.5, 2**a, b**-3, c % b),
            np.arctan2(a, b),
        ]
    )


X = np.array([0.3, -0.8, 1.7])


def test_every_operation_forwards():
    expected = differences(everything, X)
    close(rb.derivative(everything, "x")(X), expected, 1e-8)
    close(rb.compile(rb.derivative(everything, "x"), shapes={"x": 3})(X), expected, 1e-8)


@pytest.mark.parametrize("k", range(22))
def test_every_operation_backwards(k):
    close(rb.derivative(lambda x: everything(x)[k], "x")(X), differences(everything, X)[k], 1e-8)


def test_a_branch_that_is_not_chosen_does_not_spoil_the_slope():
    def f(x):
        return np.where(x[0] > 0, np.sqrt(x[0]), x[0] * x[1])

    for slope in rb.derivative(f, "x"), rb.compile(rb.derivative(f, "x"), shapes={"x": 2}):
        close(slope([-1, 3]), [3, -1])
        close(slope([0, 3]), [3, 0])
        close(slope([4, 3]), [0.25, 0])


def test_the_exponential_has_the_right_slope_at_zero():
    slope = rb.derivative(so3.exp, "w")([0, 0, 0])
    close(np.moveaxis(slope, -1, 0), [so3.tilde(e) for e in np.eye(3)])


def test_the_hessian_of_the_kinetic_energy_is_the_mass_matrix():
    model = rb.models.arm()
    q, qd = np.random.default_rng(0).normal(size=(2, 6))
    hessian = rb.derivative(rb.derivative(rb.kinetic_energy, "qd"), "qd")
    close(hessian(model, q, qd), rb.mass_matrix(model, q))
    close(rb.compile(hessian, model)(q, qd), rb.mass_matrix(model, q))
    close(rb.derivative(rb.potential_energy, "q")(model, q), rb.gravity_torque(model, q))


def test_nested_derivatives_keep_their_variables_apart():
    def outer(x):
        return x * rb.derivative(lambda y: x * y + y * y, "y")(x)  # x (x + 2x)

    assert rb.derivative(outer, "x")(2.0) == 12


def test_by_a_parameter_of_the_model_and_of_a_dictionary():
    def poses(length):
        return rb.forward_kinematics(rb.models.pendulum(length=length), [0.4])

    slopes = rb.derivative(poses, "length")(2)
    for link in slopes:
        close(slopes[link], poses(3)[link] - poses(2)[link])


def test_errors():
    with pytest.raises(ValueError, match=r"some of \['model', 'q'\]"):
        rb.derivative(rb.mass_matrix, "qd")
    with pytest.raises(rb.CompileError, match="(?s)cannot be differentiated.*branches.*x if x"):
        rb.derivative(lambda x: x if x > 0 else 0, "x")(1)
    massless = rb.Model([rb.Link("ghost", None, rb.joints.revolute())])
    with pytest.raises(rb.SingularError, match="ghost"):
        rb.linearize(massless, [0], [0], [0])


def deviation(model, q, q_near):
    dq = np.zeros(model.nv)
    for body in model.joints.values():
        H = se3.inv(body.joint.pose(q[body.q])) @ body.joint.pose(q_near[body.q])
        dq[body.v] = np.linalg.pinv(body.joint.S) @ se3.log(H)
    return dq


def test_linearization_predicts_how_a_neighbouring_motion_parts():
    rng = np.random.default_rng(1)
    model = every_joint(rng)
    q, (qd, tau, dq, dqd, dtau) = model.random_q(rng), rng.normal(size=(5, model.nv))
    e, h = 1e-5, 1e-5

    def after(h, e):
        q0, qd0 = model.normalized(q + e * model.q_rate(q, dq)), qd + e * dqd
        qdd = rb.forward_dynamics(model, q0, qd0, tau + e * dtau)
        return model.normalized(q0 + h * model.q_rate(q0, qd0)), qd0 + h * qdd

    def x(h):
        (q0, _), (q1, qd1), (q2, qd2) = after(h, 0), after(h, e), after(h, -e)
        return np.r_[deviation(model, q0, q1) - deviation(model, q0, q2), qd1 - qd2] / (2 * e)

    A, B = rb.linearize(model, q, qd, tau)
    close(A @ np.r_[dq, dqd] + B @ dtau, (x(h) - x(-h)) / (2 * h), 1e-4)


@pytest.mark.parametrize(("name", "floating"), [("ur5_robot", False), ("solo12", True)])
def test_against_pinocchios_analytic_derivatives(name, floating):
    pair = peers.load(peers.urdf(name), floating)
    import pinocchio as pin

    model, n = pair.model, pair.model.nv
    q, qd, x = pair.random_state()
    theirs = pair.pin, pair.data, pair.pin_q(q), pair.pin_v(qd), pair.pin_v(x)
    expected = np.hstack([pair.our_matrix(M) for M in pin.computeABADerivatives(*theirs)])
    for A, B in rb.linearize(model, q, qd, x), rb.compile(rb.linearize, model)(q, qd, x):
        close(np.hstack((A[n:], B[n:])), expected, 1e-11 * abs(expected).max())
    by_q, by_qd = rb.derivative(rb.inverse_dynamics, ("q", "qd"))(model, q, qd, x)
    tangents = np.column_stack([model.q_rate(q, e) for e in np.eye(n)])
    expected = pin.computeRNEADerivatives(*theirs)
    close(by_q @ tangents, pair.our_matrix(expected[0]), 1e-11)
    close(by_qd, pair.our_matrix(expected[1]), 1e-11)


def test_the_double_pendulums_modes():
    model, rest = rb.models.double_pendulum(l1=0.7, l2=0.7), np.zeros(2)
    squares = np.repeat([2 - 2**0.5, 2 + 2**0.5], 2) * 9.81 / 0.7
    for q, sign in ([0, 0], -1), ([np.pi, 0], 1):
        rates = np.linalg.eigvals(rb.linearize(model, q, rest, rest).A)
        close(np.sort(sign * (rates**2).real), squares, 1e-11)
