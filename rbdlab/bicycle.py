"""The roll of a bicycle whose path over the ground is imposed, as one rigid body.

The body's axes are i forward, j right and k down. Their origin P is the point of the line through
both wheels' contacts that lies under the centre of mass when the bicycle is upright.
"""

from typing import Any

import sympy
from sympy import Expr, Matrix

from rbdlab import inertia, lagrange, se3, so3
from rbdlab.lagrange import t
from rbdlab.numerics.anynumber import Array, array, tidy

theta = lagrange.variables("theta")  # the lean, to the right
V, r = lagrange.variables("V r")  # P's velocity to the right, and the rate of turning right
U = sympy.Symbol("U")  # P's forward speed, which is constant
m, h, g = sympy.symbols("m h g")  # h is the height of the centre of mass when upright
I_i, I_j, I_k = sympy.symbols("I_i I_j I_k")  # principal moments, about the centre of mass
a, b = sympy.symbols("a b")  # from P to the front and to the rear contact

EXAMPLE = {m: 80, h: 0.9, g: 9.81, I_i: 10, I_j: 12, I_k: 3, a: 0.65, b: 0.4}


def twist() -> Array:
    """The body twist: that of the level frame at P, in leaning axes, plus the roll."""
    H_level_b = se3.pose(so3.rotation([1, 0, 0], theta))
    V_level = array([0, 0, r, U, V, 0])
    V_roll = array([theta.diff(t), 0, 0, 0, 0, 0])
    return tidy(se3.Ad(se3.inv(H_level_b)) @ V_level + V_roll)


def energies() -> tuple[Expr, Expr]:
    """The kinetic and the potential energy."""
    w, v_C = twist()[:3], tidy(se3.point_velocity(twist(), [0, 0, -h]))
    E_k = m * (v_C @ v_C) / 2 + (I_i * w[0] ** 2 + I_j * w[1] ** 2 + I_k * w[2] ** 2) / 2
    return E_k, m * g * h * sympy.cos(theta)


def roll_equation() -> Expr:
    """Lagrange's equation for θ: an expression that is zero."""
    return lagrange.equations(*energies(), theta)[0]


def ground_wrench() -> Array:
    """What the ground must exert, by Newton-Euler. Its torque about i is the roll equation."""
    I = inertia.from_com(m, [0, 0, -h], [I_i, I_j, I_k])
    V_b = twist()
    Vd_b = array(list(Matrix(V_b).diff(t)))
    weight = se3.wrench(so3.rotation([1, 0, 0], theta).T @ [0, 0, m * g], point=[0, 0, -h])
    return tidy(I @ Vd_b - se3.ad(V_b).T @ (I @ V_b) - weight)


def steered(equation: Any, front: Any, rear: Any = 0) -> Any:
    """`equation` with the V and r at which wheels with these steer angles do not slip.

    The angles are measured on the ground, to the right. They may depend on θ, θ̇ and time.
    """
    no_slip = [V + a * r - U * sympy.tan(front), V - b * r - U * sympy.tan(rear)]
    A, known = sympy.linear_eq_to_matrix(no_slip, [V, r])
    return equation.subs(dict(zip([V, r], A.inv() @ known, strict=True))).doit()
