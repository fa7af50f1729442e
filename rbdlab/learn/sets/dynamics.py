"""Set 3: one rigid body, constraint forces and Lagrange's equation (lectures 03 and 06 to 08)."""

from typing import Any

import numpy as np

from rbdlab import se3, so3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.problem_set import ProblemSet
from rbdlab.learn.sets import sections
from rbdlab.learn.sets.mechanism import G, X, Y, Z
from rbdlab.numerics.anynumber import Array
from rbdlab.so3 import tilde


def _tensions(
    m: float, length: float, peg: float, theta: float, weight: int = 1, fall: float = 2
) -> Array:
    speed_squared = fall * G * length * (1 - np.cos(np.radians(theta)))
    return m * (weight * G + speed_squared / np.array([length, length - peg]))


peg = Problem(
    "peg",
    r"""
    A small ball of mass `m` hangs on a light cord of the given `length`. It is let go from rest at
    `theta` **degrees** from the vertical. At the bottom of the swing the cord catches on a thin
    peg, at the distance `peg` straight below the point where it is tied.

    Find the tension in the cord just before and just after it meets the peg, as a list of two.
    """,
    title="A cord catches on a peg",
    given=lambda draw: {
        "m": draw.number(0.5, 3),
        "length": draw.number(1.2, 1.5),
        "peg": draw.number(0.85, 1.05),
        "theta": draw.integer(35, 55),
    },
    answer=_tensions,
    what="pair of tensions",
    reread=sections.MULTIPLIER,
    mistakes=[
        Mistake(
            "weight left out",
            "Your cord bends the ball's path, but does not carry its weight. What would the "
            "tension be if the ball hung still?",
            lambda **given: _tensions(**given, weight=0),
        ),
        Mistake(
            "velocity term left out",
            "Your cord carries only the weight. The ball moves on a circle, and something has to "
            "accelerate it towards the centre.",
            lambda **given: _tensions(**given, fall=0),
        ),
        Mistake(
            "wrong radius",
            "Your second tension has the ball circling at the wrong radius. How much cord is "
            "left below the peg?",
            lambda **given: _tensions(**given | {"peg": given["length"] - given["peg"]}),
        ),
        Mistake(
            "half lost in the energy",
            "The ball is too slow at the bottom. Look for a lost ½ in your balance of energy.",
            lambda **given: _tensions(**given, fall=1),
        ),
    ],
)


def _reading(R_s_b: Array, V: Array, Vd: Array, r: Array) -> Array:
    point_velocity = se3.point_velocity(V, r)
    return se3.point_velocity(Vd, r) + tilde(V[:3]) @ point_velocity + G * R_s_b[2]


accelerometer = Problem(
    "accelerometer",
    r"""
    An accelerometer is a small mass on springs. It reports the force of the springs on that mass,
    divided by the mass, so that it reads zero in free fall. One is glued to a tumbling drone at the
    point `r` of the body frame $\{b\}$, with its axes along those of $\{b\}$.

    The drone has the orientation `R_s_b` and the body twist `V`, whose six components change at the
    rates `Vd`. What are the three readings?
    """,
    title="What an accelerometer reads",
    given=lambda draw: {
        "R_s_b": draw.square_rotation(),
        "V": np.concatenate((draw.vector(3, 1.5, 3, 1), draw.vector(3, 0.5, 2, 1))),
        "Vd": draw.vector(6, 1, 4, 1),
        "r": draw.vector(3, 0.2, 0.5),
    },
    answer=_reading,
    what="reading",
    points=2,
    reread=sections.ACCELERATION,
    terms={
        "the centripetal acceleration": lambda V, r: tilde(V[:3]) @ tilde(V[:3]) @ r,
        "the part that comes from the angular acceleration": lambda Vd, r: tilde(Vd[:3]) @ r,
    },
    mistakes=[
        Mistake(
            "Vd taken for the classical acceleration",
            "You take the linear part of `Vd` for the acceleration of the origin. It is only the "
            "rate of the components of v, in axes that turn.",
            lambda **v: _reading(**v) - tilde(v["V"][:3]) @ v["V"][3:],
        ),
        Mistake(
            "gravity left out",
            "That is the point's true acceleration. What does the instrument read while it lies "
            "on a table?",
            lambda **v: _reading(**v) - G * v["R_s_b"][2],
        ),
        Mistake(
            "sign of gravity",
            "Gravity enters your reading with the wrong sign. Try your formula in free fall.",
            lambda **v: _reading(**v) - 2 * G * v["R_s_b"][2],
        ),
    ],
)


def _rotor(draw: Draw) -> dict[str, Any]:
    first, second = draw.shuffled([draw.choice((-1, 1)) * X, draw.choice((-1, 1)) * Y])
    return {
        "span": draw.number(1.1, 1.3),
        "heights": np.array([draw.number(0.2, 0.4), draw.number(0.8, 0.95)]),
        "radii": np.array([draw.number(0.25, 0.4), draw.number(0.25, 0.4)]),
        "masses": np.array([draw.number(0.2, 0.6), draw.number(0.2, 0.6)]),
        "rpm": draw.integer(200, 500),
        "_sides": np.array([first, second]),
    }


def _bearings(
    span: float, heights: Array, radii: Array, masses: Array, rpm: float, _sides: Array
) -> Array:
    needed = -(masses * radii * (rpm * np.pi / 30) ** 2)[:, None] * _sides[:, :2]
    return np.array([1 - heights / span, heights / span]) @ needed


def _draw_rotor(scene: Any, span: float, heights: Array, radii: Array, _sides: Array) -> None:
    scene.frame(name="b", size=0.35)
    scene.rod([0, 0, 0], span * Z, opacity=0.5)
    for name, z in ("$A$", 0), ("$B$", span):
        scene.cylinder(0.06, 0.06, se3.translation(z * Z), "highlight", opacity=0.6)
        scene.label(z * Z, name)
    for i, end in enumerate(heights[:, None] * Z + radii[:, None] * _sides):
        scene.rod(heights[i] * Z, end, radius=0.01)
        scene.point(end, f"$m_{i + 1}$", "inertia", radius=0.05)
    scene.arrow(span * Z, 0.25 * Z, r"$\omega$", "angular_velocity")


rotor = Problem(
    "rotor",
    r"""
    A light upright shaft turns at a steady `rpm` revolutions a minute, in a bearing $A$ at $z = 0$
    and a bearing $B$ at $z =$ `span`. The bearings exert forces but no torques. Two point `masses`
    sit on spokes of the lengths `radii`, at the given `heights`. The picture shows in which
    directions of the rotor's frame $\{b\}$ the spokes point. The rotor is in orbit: leave gravity
    out.

    Find the forces of the bearings **on the shaft**, in $\{b\}$, as
    `[[A_x, A_y], [B_x, B_y]]`.
    """,
    title="An unbalanced rotor",
    given=_rotor,
    picture=_draw_rotor,
    caption="Your rotor. Each spoke is parallel to an axis of {b}.",
    answer=_bearings,
    what="table of forces",
    points=2,
    reread=sections.BALANCE,
    mistakes=[
        Mistake(
            "action and reaction",
            "Those are the forces of the shaft on the bearings. Which way must a mass be pulled to "
            "stay on its circle?",
            lambda **given: -_bearings(**given),
        ),
        Mistake(
            "moments not balanced",
            "You share the load equally between the bearings. That balances the forces, but the "
            "angular momentum turns with the rotor too.",
            lambda **given: _bearings(**given | {"heights": np.full(2, given["span"] / 2)}),
        ),
        Mistake(
            "lever arms exchanged",
            "You have the two bearings the wrong way round. Which one carries more of a mass that "
            "sits right beside A?",
            lambda **given: _bearings(**given)[::-1],
        ),
        Mistake(
            "revolutions taken for radians",
            "Your angular velocity is in revolutions a second. The formulas need radians.",
            lambda **given: _bearings(**given) / (2 * np.pi) ** 2,
        ),
        Mistake(
            "revolutions taken for radians",
            "You use `rpm` as the angular velocity. The formulas need radians a second.",
            lambda **given: _bearings(**given) * (30 / np.pi) ** 2,
        ),
    ],
)


def _swing(
    a: float, length: float, theta: float, Omega: float, com: float = 1 / 2, gyration: float = 1 / 3
) -> float:
    """With the centre of mass at com·l from the hinge, and the inertia gyration·m·l² about it."""
    s, c, lever = np.sin(theta), np.cos(theta), com / (gyration * length)
    return Omega**2 * c * (s + a * lever) - G * lever * s


def _draw_governor(scene: Any, a: float, length: float) -> None:
    top, theta = 1.2 * Z, 0.6
    hinge = top + a * X
    scene.rod([0, 0, 0], top, "grey", radius=0.025)
    scene.rod(top, hinge, "grey")
    scene.rod(hinge - 0.06 * Y, hinge + 0.06 * Y, "highlight", radius=0.04)
    end = hinge + length * (np.sin(theta) * X - np.cos(theta) * Z)
    scene.rod(hinge, end, radius=0.025)
    scene.segment(hinge, hinge - 0.7 * Z, dashed=True)
    scene.arc(hinge, -Y, -0.45 * Z, theta, r"$\theta$")
    scene.arrow(top, 0.35 * Z, r"$\Omega$", "angular_velocity")
    scene.label((top + hinge) / 2, "$a$")
    scene.label((hinge + 3 * end) / 4, "length")
    scene.camera(azimuth=-75, elevation=15)


governor = Problem(
    "governor",
    r"""
    A motor turns an upright shaft at the constant rate $\Omega$. A level arm of length `a` is fixed
    to the shaft, and from its end hangs a thin uniform rod of the given `length`. The hinge lets
    the rod swing outwards by the angle $\theta$, in the plane of the shaft and the arm.

    Derive the equation of motion, and give $\ddot\theta$ as a SymPy expression in `theta` and
    `Omega`, with your numbers and $g = 9.81$. The rod's mass drops out.
    """,
    title="A rod on a turning arm",
    given=lambda draw: {"a": draw.number(0.25, 0.5), "length": draw.number(0.6, 1)},
    symbols=lambda draw: {
        "theta": draw.number(0.3, 1.2),
        "Omega": draw.number(1, 3) + 2 * draw.trial,
    },
    picture=_draw_governor,
    caption="Your rod, swung out by θ.",
    answer=_swing,
    what="acceleration",
    points=3,
    reread=sections.LAGRANGE,
    terms={"the weight's term": lambda a, length, theta: _swing(a, length, theta, 0)},
    mistakes=[
        Mistake(
            "rod taken for a point mass",
            "You put all the mass at the rod's middle. Its parts move at different speeds, so it "
            "has kinetic energy of rotation too.",
            lambda **values: _swing(**values, gyration=1 / 4),
        ),
        Mistake(
            "rod taken for a point mass",
            "You put all the mass at the rod's end. It is spread evenly along the rod.",
            lambda **values: _swing(**values, com=1, gyration=1),
        ),
        Mistake(
            "hinge offset ignored",
            "Your rod hangs from the shaft itself. On the arm, it is flung outwards even at θ = 0.",
            lambda **values: _swing(**values | {"a": 0}),
        ),
        Mistake(
            "sign of ∂E_k/∂θ",
            "In your equation, spinning pulls the rod inwards. Check the sign with which the "
            "derivative of the kinetic energy by θ enters.",
            lambda **values: 2 * _swing(**values | {"Omega": 0}) - _swing(**values),
        ),
        Mistake(
            "rotation about the shaft left out",
            "You count the rod's rotation about the hinge, but not about the vertical. Its angular "
            "velocity has both parts.",
            lambda **v: _swing(**v) - v["Omega"] ** 2 * np.sin(2 * v["theta"]) / 8,
        ),
    ],
)


def _terrain(draw: Draw) -> dict[str, Any]:
    xx, xy, yy = draw.vector(3, 0.05, 0.2)
    return {
        "m": draw.number(50, 90),
        "slope": draw.vector(2, 0.2, 0.7),
        "curvature": np.array([[xx, xy], [xy, yy]]),
        "velocity": draw.vector(2, 2, 4),
    }


def _normal_force(m: float, slope: Array, curvature: Array, velocity: Array) -> float:
    return m * (G + velocity @ curvature @ velocity) / np.sqrt(1 + slope @ slope)


skier = Problem(
    "skier",
    r"""
    A skier, a point of mass `m`, glides without friction over the landscape $z = h(x, y)$. Where
    she is now, $h$ has the gradient `slope` (two numbers) and the 2×2 matrix of second derivatives
    `curvature`. Her `velocity` is given as $(\dot x, \dot y)$.

    Write a function that returns the force with which the snow pushes on her along its upward unit
    normal, as one number. It is negative where she would take off.
    """,
    title="Does the skier take off?",
    inputs=_terrain,
    answer=_normal_force,
    what="force",
    points=3,
    reread=sections.MULTIPLIER,
    mistakes=[
        Mistake(
            "multiplier taken for the force",
            "That is the multiplier of the constraint z − h = 0. The force is the multiplier times "
            "the constraint's gradient, which is no unit vector.",
            lambda **v: _normal_force(**v) / np.sqrt(1 + v["slope"] @ v["slope"]),
        ),
        Mistake(
            "velocity term left out",
            "That is the force on a skier at rest, or on a plane. Differentiate the constraint "
            "twice: its gradient changes along her path.",
            lambda **v: _normal_force(**v | {"curvature": np.zeros((2, 2))}),
        ),
        Mistake(
            "sign of the velocity term",
            "Your skier gets heavier on a crest and lighter in a dip.",
            lambda **v: _normal_force(**v | {"curvature": -v["curvature"]}),
        ),
        Mistake(
            "level acceleration ignored",
            "You find her vertical acceleration as if ẋ and ẏ were constant. The snow's force has "
            "a level part, which changes them.",
            lambda **v: _normal_force(**v) * (1 + v["slope"] @ v["slope"]),
        ),
    ],
)


def _mill(
    m: float, r: float, width: float, R: float, Omega: float, gyroscopic: float = 1, turn: int = 1
) -> tuple[float, float]:
    J_axle, J_across, spin = m * r**2 / 2, m * (3 * r**2 + width**2) / 12, Omega * R / r
    energy = ((m * R**2 + turn * J_across) * Omega**2 + J_axle * spin**2) / 2
    return m * G + gyroscopic * J_axle * spin * Omega / R, energy


def _draw_mill(scene: Any, r: float, width: float, R: float) -> None:
    hub, centre = r * Z, r * Z + R * Y
    scene.rod([0, 0, 0], 1.6 * hub, "grey", radius=0.03)
    scene.rod(hub, centre, "grey")
    scene.rod(hub - 0.07 * X, hub + 0.07 * X, "highlight", radius=0.05)
    scene.cylinder(r, width, se3.pose(so3.rotation(X, np.pi / 2), centre), opacity=0.5)
    scene.line(R * np.array([[np.cos(t), np.sin(t), 0] for t in np.linspace(0, 2 * np.pi, 49)]))
    scene.arrow(1.6 * hub, 0.35 * Z, r"$\Omega$", "angular_velocity")
    scene.segment(centre, R * Y, "$r$", "ink", dashed=True)
    scene.label((hub + centre) / 2, "$R$")
    scene.camera(1.05, (0, 0.1, 0.5), azimuth=-25)


millstone = Problem(
    "millstone",
    r"""
    The stone of an edge mill is a solid cylinder of mass `m`, radius `r` and the given `width`. It
    turns freely on a light, level axle, with its centre at the distance `R` from an upright shaft.
    The shaft drives the axle round at the steady rate `Omega`, through a hinge that lets the axle
    tilt up and down. The stone touches the floor right below its centre, and rolls there without
    slipping. The floor's force on it is vertical.

    Find `(N, E_k)`: the force with which the stone presses on the floor, and its kinetic energy.
    Millers knew that a running stone grinds harder than its weight explains.
    """,
    title="The millstone",
    given=lambda draw: {
        "m": draw.integer(300, 900),
        "r": draw.number(0.45, 0.6),
        "width": draw.number(0.2, 0.3),
        "R": draw.number(0.7, 0.9),
        "Omega": draw.number(2.5, 4),
    },
    picture=_draw_mill,
    caption="Your mill, and the track of its stone.",
    answer=_mill,
    points=4,
    reread=sections.EULER,
    mistakes=[
        Mistake(
            "gyroscopic torque left out",
            "Your stone presses with its weight alone. Its angular momentum about the axle keeps "
            "changing direction, and that takes a torque about the hinge.",
            lambda **given: _mill(**given, gyroscopic=0),
        ),
        Mistake(
            "sign of the gyroscopic torque",
            "Your stone gets lighter as it runs. Use the rolling condition to find which way "
            "along the axle its spin points.",
            lambda **given: _mill(**given, gyroscopic=-1),
        ),
        Mistake(
            "part of the angular velocity left out",
            "Your force is right, but your energy lacks a part. The stone spins about its axle, "
            "and it also turns about the vertical.",
            lambda **given: _mill(**given, turn=0),
        ),
    ],
)

winch = Problem(
    "winch",
    r"""
    A point mass swings in a plane on a cord that a winch pays out, so that the length $\rho(t)$ is
    a given function of time.

    1. Write the constraint, and say which displacements are virtual and which are real.
    2. Find the tension, and the equation for the angle $\theta$ from the downward vertical.
    3. Show that the energy changes at the rate $-N\dot\rho$, with $N$ the tension. Why does this
       not contradict the principle that a constraint force does no virtual work?
    4. At which points of the swing should the winch pull in, and at which pay out, to make it grow?
    """,
    title="A constraint force that does work",
    points=3,
)

SET = ProblemSet(
    "dynamics",
    "Homework 3: The rigid body and the pendulum",
    [peg, accelerometer, rotor, governor, skier, millstone, winch],
    introduction="""
    This set goes with lectures [06](../06_rigid_body_dynamics.ipynb),
    [07](../07_constraint_forces.ipynb) and [08](../08_lagrange_bicycle.ipynb). In most of its
    problems the motion is known and a force is wanted. Before you check a result, try it on a
    system at rest.
    """,
)
