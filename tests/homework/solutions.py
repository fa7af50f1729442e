"""Each problem solved as a student could, from the numbers shown and from what the picture draws.

None follows the method of the reference. `p` has the numbers, and `drawn` the picture's calls.
"""

from dataclasses import replace

import numpy as np
import sympy as sp
from numpy.linalg import inv, norm, solve
from scipy.integrate import solve_ivp
from scipy.linalg import expm, null_space
from scipy.optimize import brentq, least_squares
from scipy.spatial.transform import Rotation

import rbdlab as rb
from rbdlab import inertia, joints, se3, so3

G = 9.81
X, Y, Z = np.eye(3)
GAUSS = np.array([-1, 1]) / 12**0.5  # two points that stand for a uniform unit length


def rate(f, h=1e-5):
    return (f(h) - f(-h)) / (2 * h)


def second_rate(f, h=1e-4):
    return (f(h) - 2 * f(0) + f(-h)) / h**2


def unit(v):
    return np.asarray(v) / norm(v)


def glyphs(drawn, kind, label=None):
    found = [args for glyph, args, _ in drawn if glyph == kind]
    return [a for a in found if label in (None, *(x for x in a if isinstance(x, str)))]


def axes_of(drawn, name):
    return glyphs(drawn, "frame", name)[0][0][:3, :3]


def lagrange(L, coordinates):
    """The generalized forces, for (q, qd, qdd) triples of symbols."""

    def d_dt(x):
        return sum(x.diff(q) * qd + x.diff(qd) * qdd for q, qd, qdd in coordinates)

    return [d_dt(L.diff(qd)) - L.diff(q) for q, qd, _ in coordinates]


def squared_speed(position, coordinates):
    v = sum((position.diff(q) * qd for q, qd, _ in coordinates), sp.zeros(len(position), 1))
    return v.dot(v)


def triple(name):
    return sp.symbols(f"{name} {name}d {name}dd")


# Twists and adjoints


def camera(p, drawn):
    return inv(se3.pose(axes_of(drawn, "c"), p.xi_s_c)) @ se3.pose(axes_of(drawn, "a"), p.xi_s_a)


def hatch(p, drawn):
    def H(angle):
        R = Rotation.from_rotvec(angle * unit(p.B - p.A)).as_matrix()
        return se3.pose(R, p.A - R @ p.A)

    V = se3.untilde(rate(H)) * p.speed / norm(rate(H) @ [*p.C, 1])
    return rb.Twist(V, of="h", wrt="s", frame="s")


def landing(p, drawn):
    def seen(t):
        H_d, H_t = (
            H @ expm(se3.tilde(V) * t) for H, V in ((p.H_s_d, p.V_d_s_d), (p.H_s_t, p.V_t_s_t))
        )
        return solve(H_d, H_t @ [*p.pad_t, 1])[:3]

    return rate(seen)


def crane(p, drawn):
    theta, phi, r = coordinates = [triple(name) for name in ("theta", "phi", "r")]
    slew = sp.rot_ccw_axis3(theta[0])
    boom = slew * sp.rot_ccw_axis2(
        phi[0] * round(unit(glyphs(drawn, "arrow", r"$\dot\phi$")[0][1])[1])
    )
    R = boom * sp.Matrix(axes_of(drawn, "b").round().astype(int))
    xi = slew * sp.Matrix([p.a, 0, 0]) + boom * sp.Matrix([r[0], 0, 0])
    W, v = (R.T * sum((x.diff(q) * qd for q, qd, _ in coordinates), 0 * x) for x in (R, xi))
    return [entry.subs(theta[0], 0) for entry in (W[2, 1], W[0, 2], W[1, 0], *v)]


def markers(p, drawn):
    def twist(points, velocities):
        (a, b), (ad, bd) = points[1:] - points[0], velocities[1:] - velocities[0]
        rates = np.column_stack((ad, bd, np.cross(ad, b) + np.cross(a, bd)))
        w = so3.untilde(rates @ inv(np.column_stack((a, b, np.cross(a, b)))))
        return [*w, *(velocities[0] - np.cross(w, points[0]))]

    return twist


def mounting(p, drawn):
    def pose(twists_a, twists_b):
        R = Rotation.align_vectors(twists_a[:, :3], twists_b[:, :3])[0].as_matrix()
        rows = np.concatenate([-so3.tilde(w) for w in twists_a[:, :3]])
        rest = twists_a[:, 3:] - twists_b[:, 3:] @ R.T
        return se3.pose(R, np.linalg.lstsq(rows, rest.ravel())[0])

    return pose


# Covectors and inertia


def lamp_post(p, drawn):
    ways = [unit(end - start) for start, end, *_ in glyphs(drawn, "rod")]
    f, R = p.m * G * Z - p.wind, axes_of(drawn, "f")
    return [*np.cross(np.dot([p.height, p.a, p.b], ways), f) @ R, *f @ R]


def touch_screen(p, drawn):
    return least_squares(lambda xy: np.cross([*xy, p.h], p.W[3:]) - p.W[:3], [0, 0]).x


def screw_lift(p, drawn):
    r, lead, theta, m = sp.symbols("r lead theta m")
    end = sp.Matrix([r * sp.cos(theta), r * sp.sin(theta), lead * theta / (2 * sp.pi)])
    return (m * G * end[2] - end.dot(p.f)).diff(theta)


def drilled_block(p, drawn):
    R = glyphs(drawn, "cylinder")[0][2][:3, :3]
    depth = abs(R[:, 2]) @ p.size
    block = [p.size * [x, y, z] for x in GAUSS for y in GAUSS for z in GAUSS]
    ring = p.radius / 2**0.5 * np.array([X, Y, -X, -Y])
    plug = [p.hole + R @ (point + z * depth * Z) for point in ring for z in GAUSS]
    m = np.repeat([p.size.prod(), -np.pi * p.radius**2 * depth], 8) * p.density / 8
    r = np.array(block + plug)
    r -= m @ r / m.sum()
    return (m @ (r * r)).sum() * np.eye(3) - r.T * m @ r


def assembly(p, drawn):
    def total(masses, poses, inertias):
        parts = zip(masses, poses, inertias, strict=True)
        I = sum(inertia.transform(H, inertia.from_com(m, [0, 0, 0], J)) for m, H, J in parts)
        return inertia.to_com(I)[1:]

    return total


def docking(p, drawn):
    def latch(H_a_b, I_a, V_a, I_b, V_b):
        Ad = se3.Ad(H_a_b)
        slip = Ad @ V_b - V_a
        impulse = solve(inv(I_a) + Ad @ inv(I_b) @ Ad.T, slip)
        return V_a + solve(I_a, impulse), impulse @ slip / 2

    return latch


# The rigid body and the pendulum


def peg(p, drawn):
    swing = solve_ivp(
        lambda t, y: [y[1], -G / p.length * np.sin(y[0])],
        (0, 1),
        [np.radians(p.theta), 0],
        events=lambda t, y: y[0],
        rtol=1e-9,
        atol=1e-9,
    )
    v = p.length * swing.y_events[0][0][1]
    return [p.m * (G + v**2 / radius) for radius in (p.length, p.length - p.peg)]


def accelerometer(p, drawn):
    def position(t):
        return (se3.pose(p.R_s_b) @ expm(se3.tilde(p.V * t + p.Vd * t**2 / 2)) @ [*p.r, 1])[:3]

    return p.R_s_b.T @ (second_rate(position) + G * Z)


def rotor(p, drawn):
    spokes = [unit(end - start) for start, end, *_ in glyphs(drawn, "rod")[1:]]
    I = inertia.from_particles(p.masses, p.radii[:, None] * spokes + np.outer(p.heights, Z))
    V = se3.twist(2 * np.pi * p.rpm / 60 * Z)
    columns = [se3.wrench(f, z * Z) for z in (0, p.span) for f in (X, Y)]
    return np.linalg.lstsq(np.transpose(columns), -se3.ad(V).T @ I @ V)[0].reshape(2, 2)


def governor(p, drawn):
    theta, s, Omega = triple("theta"), sp.Symbol("s"), sp.Symbol("Omega")
    radius, height = p.a + s * sp.sin(theta[0]), -s * sp.cos(theta[0])
    particle = ((s * theta[1]) ** 2 + (Omega * radius) ** 2) / 2 - G * height
    (torque,) = lagrange(sum(particle.subs(s, (0.5 + x) * p.length) for x in GAUSS), [theta])
    return -torque.subs(theta[2], 0) / torque.diff(theta[2])


def skier(p, drawn):
    def force(m, slope, curvature, velocity):
        n = unit([*-slope, 1])
        equations = np.block([[m * np.eye(3), -n[:, None]], [np.array([*-slope, 1, 0])]])
        return solve(equations, [0, 0, -m * G, velocity @ curvature @ velocity])[3]

    return force


def millstone(p, drawn):
    stone = inertia.transform(
        se3.pose(so3.rotation(Y, np.pi / 2)), inertia.cylinder(p.m, p.r, p.width)
    )
    model = rb.Model(
        [
            rb.Link("shaft", None, joints.revolute(Z)),
            rb.Link("axle", "shaft", joints.revolute(-Y)),
            rb.Link("stone", "axle", joints.revolute(X), p.R * X, stone),
            rb.Link("contact", "stone", origin=-p.r * Z),
        ]
    )
    q = np.zeros(3)
    J = rb.jacobian(model, q, "contact", "aligned")
    qd = [p.Omega, 0, -p.Omega * J[4, 0] / J[4, 2]]
    return rb.inverse_dynamics(model, q, qd, q)[1] / J[5, 1], rb.kinetic_energy(model, q, qd)


# Trees and RNEA


def arm(p, drawn):
    """The axes, the rods and the model of the arm in the picture."""
    arrows = [glyphs(drawn, "arrow", f"joint {i}")[0] for i in (1, 2, 3)]
    corners = [arrow[0] for arrow in arrows] + [glyphs(drawn, "point", "tip")[0][0]]
    rods = p.lengths[:, None] * [unit(step) for step in np.diff(corners, axis=0)]
    axes = [unit(arrow[1]) for arrow in arrows]
    links = [
        rb.Link(
            f"{i}",
            f"{i - 1}" if i else None,
            joints.revolute(axes[i]),
            rods[i - 1] * (i > 0),
            inertia.rod(p.masses[i], [0, 0, 0], rods[i]),
        )
        for i in range(3)
    ]
    return axes, rods, rb.Model([*links, rb.Link("tip", "2", origin=rods[2])])


def holding(p, drawn):
    rest = np.zeros(3)
    return rb.inverse_dynamics(arm(p, drawn)[2], rest, rest, rest, {"tip": [0, 0, 0, *p.f]})


def build(p, drawn):
    """D'Alembert's principle, for two particles on each rod."""
    axes, rods, _ = arm(p, drawn)

    def particles(q):
        R, start, found = np.eye(3), np.zeros(3), []
        for axis, rod, angle in zip(axes, rods, q, strict=True):
            R = R @ Rotation.from_rotvec(angle * axis).as_matrix()
            found += [start + (0.5 + x) * R @ rod for x in GAUSS]
            start = start + R @ rod
        return np.array(found)

    a = second_rate(lambda t: particles(p.q + p.qd * t + p.qdd * t**2 / 2))
    forces = np.repeat(p.masses / 2, 2)[:, None] * (a + G * Z)
    return [np.sum(forces * rate(lambda s, e=e: particles(p.q + s * e))) for e in np.eye(3)]


def strain_gauge(p, drawn):
    """Cut the rod, and join its halves by a hinge that stays at rest."""
    first, second, third = p.model.links.values()
    half = inertia.rod(p.m / 2, [0, 0, 0], p.end / 2)
    model = rb.Model(
        [
            first,
            rb.Link("inner", first.name, second.joint, second.origin, half),
            rb.Link("outer", "inner", joints.revolute(), p.end / 2, half),
            rb.Link("last", "outer", third.joint, p.end / 2, third.inertia),
        ]
    )
    return rb.rnea(model, *(np.insert(x, 2, 0) for x in (p.q, p.qd, p.qdd))).F[2]


def turntable(p, drawn):
    (theta, s), J, m = map(triple, ("theta", "s")), sp.Symbol("J"), p.m
    alpha = np.radians(p.alpha)
    x = sp.rot_ccw_axis3(theta[0]) * sp.Matrix([p.a, s[0] * np.cos(alpha), s[0] * np.sin(alpha)])
    L = (J * theta[1] ** 2 + m * squared_speed(x, [theta, s])) / 2 - m * G * x[2]
    return [force.subs(theta[0], 0) for force in lagrange(L, [theta, s])]


def without_rnea(model, q, qd, qdd):
    """The torques are M times what they add to the free accelerations."""
    return rb.crba(model, q).M @ (qdd - rb.aba(model, q, qd, 0 * qd).qdd)


def world_rnea(p, drawn):
    return without_rnea


def ship(p, drawn):
    def torques(model, q, qd, qdd, V_deck, Vd_deck):
        deck = rb.Link("deck", None, joints.free(), inertia=inertia.sphere(1, 1))
        links = [replace(link, parent=link.parent or "deck") for link in model.links.values()]
        state = np.r_[0, 0, 0, 0, 0, 0, 1, q], np.r_[V_deck, qd], np.r_[Vd_deck, qdd]
        return without_rnea(rb.Model([deck, *links], model.gravity), *state)[6:]

    return torques


# The later lectures


def failed_motor(p, drawn):
    known = [True, False, True]
    qdd, tau = rb.hybrid_dynamics(
        arm(p, drawn)[2], p.q, p.qd, -p.braking * p.qd, -p.b * p.qd, known
    )
    return qdd[1], [tau[0], tau[2]]


def brakes(p, drawn):
    def momentum(qd):
        return rb.momentum(p.model, p.q, qd)

    V = solve(np.column_stack([momentum(e) for e in np.eye(8)[:6]]), momentum(p.qd))
    return rb.jacobian(p.model, p.q, p.model.bodies[0].name, "aligned")[:, :6] @ V


def cart_pole(p, drawn):
    (x, theta), (m, l) = map(triple, ("x", "theta")), sp.symbols("m l")

    def point(k):
        return sp.Matrix([x[0] + k * l * sp.sin(theta[0]), k * l * sp.cos(theta[0])])

    E_k = p.m_cart * x[1] ** 2 / 2
    E_k += sum(m / 4 * squared_speed(point(0.5 + s), [x, theta]) for s in GAUSS)
    M, J = sp.hessian(E_k, [x[1], theta[1]]), point(p.k)[:1, :].jacobian([x[0], theta[0]])
    return (M[0, 0] * M[1, 1] - M[0, 1] ** 2) / (J * M.adjugate(method="laplace") * J.T)[0]


def compressor(p, drawn):
    def pin(t):
        angle = np.radians(p.theta) + p.rate * t
        return p.r * np.array([np.cos(angle), np.sin(angle)])

    def piston(t):
        return brentq(lambda x: norm([x, p.e] - pin(t)) - p.l, p.r, 2, xtol=1e-15)

    to_pin = unit(pin(0) - [piston(0), p.e])
    tension = (p.m * second_rate(piston, 1e-5) + p.F) / to_pin[0]
    return tension * (pin(0)[0] * to_pin[1] - pin(0)[1] * to_pin[0]), tension


def encoder(p, drawn):
    def misfit(x):
        J, b, c, k, q0 = x
        return J * p.qdd + b * p.qd + c * np.sign(p.qd) + k * np.sin(p.q + q0) - p.tau

    return dict(
        zip(["J", "b", "c", "k", "q0"], least_squares(misfit, [1, 1, 1, 5, 0]).x, strict=True)
    )


def impact(p, drawn):
    def after(model, q, qd, n):
        """The momentum along every motion that the wall allows is kept."""

        def depth(q):
            return n @ rb.forward_kinematics(model, q)["tip"][:3, 3]

        free = null_space([[rate(lambda s, e=e: depth(q + s * e)) for e in np.eye(model.nv)]])
        M = rb.mass_matrix(model, q)
        return free @ solve(free.T @ M @ free, free.T @ M @ qd)

    return after
