"""Every formula runs on SymPy symbols, and gives there what it gives on floats."""

import numpy as np
import pytest
import sympy as sp
from samples import close

import rbdlab as rb
from rbdlab import conventions, inertia, joints, models, point_mass, rigid_body, se3, so3


def pose(x):
    return se3.pose(so3.rotation([2, -3, 6], x[0]), x[1:4])


def body(x):
    return inertia.from_com(x[1] ** 2, [x[2], 0.1, 0.2], [1, 2, 2.5])


def robot(x):
    return rb.Model(
        [
            rb.Link("a", None, joints.revolute([0, 1, 0]), inertia=body(x)),
            rb.Link("b", "a", joints.helical([1, 0, 0], x[5]), [x[3], 0, 1], inertia.sphere(1, 1)),
        ]
    )


FORMULAS = {
    "so3.tilde": lambda x: so3.untilde(so3.tilde(x[:3])),
    "so3.exp": lambda x: so3.exp(x[:3]),
    "so3.log": lambda x: so3.log(so3.rotation([0, 3, 4], 3 * x[0])),
    "so3.from_rpy": lambda x: so3.from_rpy(*x[:3]),
    "so3.from_quaternion": lambda x: so3.from_quaternion(x[:4]),
    "so3.to_quaternion": lambda x: so3.to_quaternion(so3.rotation([0, 0, 1], x[0])),
    "se3.tilde": lambda x: se3.untilde(se3.tilde(x)),
    "se3.exp": se3.exp,
    "se3.log": lambda x: se3.log(se3.pose(so3.rotation([0, 0, 1], x[0]), x[1:4])),
    "se3.Ad": lambda x: [se3.Ad(se3.inv(pose(x))), se3.coAd(pose(x)), se3.ad(x), se3.J(x)],
    "se3.screw_axis": lambda x: np.hstack(se3.screw_axis(x) + se3.line_of_action(x)),
    "se3.twist": lambda x: [se3.twist(x[:3], x[3:], x[0]), se3.wrench(x[:3], x[3:])],
    "solids": lambda x: [
        inertia.box(x[0], x[:3] ** 2),
        inertia.cylinder(*x[:3] ** 2),
        inertia.sphere(2, x[0]),
    ],
    "particles": lambda x: inertia.from_particles([x[0], 2], [x[:3], x[3:]]),
    "parameters": lambda x: inertia.from_parameters(inertia.to_parameters(body(x))),
    "to_com": lambda x: np.hstack([np.ravel(part) for part in inertia.to_com(body(x))]),
    "transform": lambda x: inertia.transform(pose(x), body(x)),
    "conventions": lambda x: conventions.to("pinocchio", conventions.pose_to_featherstone(pose(x))),
    "framed": lambda x: (rb.Inertia(body(x), "b", "b") @ rb.Twist(x, "b", "s", "b")).to(
        rb.Pose(pose(x), "b", "s")
    ),
    "point_mass": lambda x: [
        *point_mass.dynamics(x[0], x[:3], x[3:])[0],
        point_mass.kinetic_energy(x[0], x[3:]),
    ],
    "forms": lambda x: [
        rigid_body.spatial_form(body(x), pose(x), x, x),
        rigid_body.J_form(body(x), x, x),
    ],
    "newton_euler": lambda x: (
        rigid_body.newton_euler(body(x), x, x[::-1]) - rigid_body.weight(body(x), pose(x))
    ),
    "acceleration": lambda x: rigid_body.acceleration(body(x), x, x[::-1]),
    "euler": lambda x: [
        rigid_body.euler_equation(np.diag(x[:3] ** 2), x[3:]),
        rigid_body.classical_acceleration(x, x),
    ],
    "kinematics": lambda x: rb.forward_kinematics(robot(x), x[:2])["b"],
    "jacobian": lambda x: [
        rb.jacobian(robot(x), x[:2], "b", "space"),
        rb.jacobian_rate(robot(x), x[:2], x[2:4], "b"),
    ],
    "rnea": lambda x: rb.inverse_dynamics(robot(x), x[:2], x[2:4], x[4:], {"b": x}),
    "aba": lambda x: rb.forward_dynamics(robot(x), x[:2], x[2:4], x[4:]),
    "matrices": lambda x: [
        rb.mass_matrix(robot(x), x[:2]),
        rb.coriolis_matrix(robot(x), x[:2], x[2:4]),
    ],
    "totals": lambda x: [
        rb.total_energy(robot(x), x[:2], x[2:4]),
        *rb.momentum(robot(x), x[:2], x[2:4]),
    ],
    "hybrid": lambda x: rb.hybrid_dynamics(robot(x), x[:2], x[2:4], x[4:], x[:2], [True, False]),
    "operational": lambda x: np.hstack(
        [np.ravel(a) for a in rb.operational_space(robot(x), x[:2], x[2:4], "b", "body", ["vx"])]
    ),
    "ball joint": lambda x: rb.inverse_dynamics(
        models.spherical_pendulum(x[0], 2), x[:4], x[:3], x[3:]
    ),
    "dh": lambda x: rb.forward_kinematics(rb.from_dh(x[:2], x[2:4], x[4:]), x[:2])["link2"],
}


@pytest.mark.parametrize("name", FORMULAS)
def test_symbols_give_what_floats_give(name):
    symbols, values = sp.symbols("x:6"), np.array([0.8, -0.5, 1.1, 0.3, -0.7, 0.6])
    expressions = np.asarray(FORMULAS[name](np.array(symbols))).ravel().tolist()
    assert sp.Tuple(*expressions).free_symbols
    evaluated = sp.lambdify(symbols, expressions, "math", cse=True, docstring_limit=0)(*values)
    close(evaluated, np.ravel(FORMULAS[name](values)), 1e-11)


def test_the_double_pendulum_of_the_textbooks_comes_out_with_no_floats():
    m1, m2, l1, l2, g, a, b = sp.symbols("m1 m2 l1 l2 g a b", positive=True)
    model = models.double_pendulum(m1, m2, l1, l2, g)
    M, tau_g = sp.Matrix(rb.mass_matrix(model, [a, b])), rb.gravity_torque(model, [a, b])
    coupling = m2 * l2 * (l2 + l1 * sp.cos(b))
    first = (m1 + m2) * l1**2 + m2 * l2**2 + 2 * m2 * l1 * l2 * sp.cos(b)
    assert sp.simplify(M - sp.Matrix([[first, coupling], [coupling, m2 * l2**2]])).is_zero_matrix
    assert sp.simplify(tau_g[1] - m2 * g * l2 * sp.sin(a + b)) == 0
    assert not M.atoms(sp.Float)


def test_symbols_show_in_latex():
    twist = rb.Twist([sp.Symbol("omega"), 0, 0, 0, 0, 0], "b", "s", "b")
    assert r"\begin{pmatrix}\omega" in twist._repr_latex_()
