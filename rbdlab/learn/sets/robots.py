"""Set 5: floating bases, hybrid dynamics, operational space, loops, identification (13 to 16)."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbdlab import se3, so3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.problem_set import ProblemSet
from rbdlab.learn.sets import sections
from rbdlab.learn.sets.mechanism import CAPTION, X, Y, Z, arm_model, draw_arm, own_arm
from rbdlab.numerics.anynumber import Array
from rbdlab.tree import joints
from rbdlab.tree.dynamics import bias_torque, mass_matrix
from rbdlab.tree.kinematics import Frame, jacobian
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model


def _failure(draw: Draw) -> dict[str, Any]:
    return own_arm(draw) | {
        "q": draw.vector(3, 0.3, 1.2, 1),
        "qd": draw.vector(3, 1, 2.5, 1),
        "braking": draw.number(3, 5, 1),
        "b": draw.number(0.8, 1.6),
    }


def _failed(
    lengths: Array,
    masses: Array,
    _rods: Array,
    _axes: Array,
    q: Array,
    qd: Array,
    braking: float,
    b: float,
) -> tuple[float, Array]:
    model = arm_model(lengths, masses, _rods, _axes)
    M, c, qdd = mass_matrix(model, q), bias_torque(model, q, qd), -braking * qd * [1, 0, 1]
    qdd[1] = (-b * qd[1] - c[1] - M[1] @ qdd) / M[1, 1]
    return qdd[1], (M @ qdd + c)[[0, 2]]


failed_motor = Problem(
    "failed_motor",
    r"""
    The picture shows your arm at $q = 0$: three thin uniform rods with the given `lengths` and
    `masses`, and an orange arrow for each hinge's positive sense. At the state `q`, `qd`, the motor
    of joint 2 fails. All that acts in that joint now is friction, the torque $-b\,\dot q_2$. The
    emergency stop slows the other two joints down with $\ddot q_i = -k\,\dot q_i$, where $k$ is
    `braking`.

    Find `(qdd_2, [tau_1, tau_3])`: the acceleration of the failed joint, and the torques that the
    two good motors must give.
    """,
    title="A motor fails",
    given=_failure,
    picture=draw_arm,
    caption=CAPTION,
    answer=_failed,
    points=2,
    reread=sections.HYBRID,
    mistakes=[
        Mistake(
            "friction left out",
            "Your failed joint swings freely. Its torque is known, but it is not zero. The "
            "dynamics functions do not apply a link's `damping` for you.",
            lambda **given: _failed(**given | {"b": 0}),
        ),
        Mistake(
            "sign of the friction",
            "Your friction drives the joint instead of slowing it.",
            lambda **given: _failed(**given | {"b": -given["b"]}),
        ),
        Mistake(
            "prescribed accelerations left out",
            "Your two good joints keep their speed. They are braking, and the failed joint feels "
            "that through the mass matrix.",
            lambda **given: _failed(**given | {"braking": 0}),
        ),
    ],
)


def _satellite(draw: Draw) -> dict[str, Any]:
    hub, *arm = draw.tree((-1, 0, 1)).links.values()
    model = Model(
        [replace(hub, joint=joints.free(), origin=np.eye(4)), *arm], (0, 0, 0), "satellite"
    )
    quaternion = np.array(draw.shuffled([0.1, 0.3, 0.3, 0.9])) * draw.vector(4, 1, 1)
    q = np.concatenate((draw.vector(), quaternion, draw.vector(2)))
    return {"model": model, "q": q, "qd": np.concatenate((draw.vector(6), draw.vector(2, 2, 4)))}


def _locked_twist(model: Model, q: Array, qd: Array) -> Array:
    M = mass_matrix(model, q)
    return np.linalg.solve(M[:6, :6], M[:6] @ qd)


def _in_world(quaternion: Array, V: Array) -> Array:
    return se3.Ad(se3.pose(so3.from_quaternion(quaternion))) @ V


brakes = Problem(
    "brakes",
    r"""
    The `model` is a satellite with a free root and two joints, far from any gravity. At the state
    `q`, `qd`, the brakes of both joints snap shut, and the satellite goes on as one rigid body.

    Find, just afterwards, its angular velocity and the velocity of the root frame's origin, both
    **in the axes of** $\{s\}$: six numbers. Think about what the first six rows of $M\dot q$ are.
    """,
    title="A satellite locks its joints",
    given=_satellite,
    answer=lambda model, q, qd: _in_world(q[3:7], _locked_twist(model, q, qd)),
    what="velocity",
    points=3,
    reread=sections.FLOATING_MOMENTUM,
    mistakes=[
        Mistake(
            "root's velocity left in the body frame",
            "You have the right motion, in the root's own axes, which is how `qd` holds it.",
            _locked_twist,
            reread=sections.FLOATING,
        ),
        Mistake(
            "quaternion order",
            "You read the quaternion in `q` with the scalar part first. Here it comes last.",
            lambda model, q, qd: _in_world(np.roll(q[3:7], -1), _locked_twist(model, q, qd)),
            reread=sections.FLOATING,
        ),
        Mistake(
            "spatial twist given",
            "That is the spatial twist. Its v is not the velocity of the root's origin.",
            lambda model, q, qd: (
                se3.Ad(se3.translation(q[:3])) @ _in_world(q[3:7], _locked_twist(model, q, qd))
            ),
            reread=sections.TWISTS,
        ),
        Mistake(
            "joints' momentum lost",
            "Your root goes on as before. The links had momentum from their joints' motion, and "
            "brakes inside the satellite cannot destroy it.",
            lambda q, qd: _in_world(q[3:7], qd[:6]),
        ),
    ],
)


def _cart_and_pole(m_cart: float, m: float, l: float, theta: float, k: float) -> Any:
    """The mass matrix, and the row of the Jacobian."""
    coupling = m * l * np.cos(theta) / 2
    M = np.array([[m_cart + m, coupling], [coupling, m * l**2 / 3]])
    return M, np.array([1, k * l * np.cos(theta)])


def _felt(M: Array, J: Array) -> float:
    return float(1 / (J @ np.linalg.solve(M, J)))


def _felt_if(change: Any) -> Any:
    return lambda **values: change(*_cart_and_pole(**values))


def _draw_cart(scene: Any, k: float) -> None:
    hinge, pole = 0.16 * Z, np.sin(0.5) * X + np.cos(0.5) * Z
    scene.rod(-0.7 * X, 0.9 * X, "grey", radius=0.01)
    scene.box([0.4, 0.2, 0.16], se3.translation(0.08 * Z))
    scene.rod(hinge - 0.06 * Y, hinge + 0.06 * Y, "highlight", radius=0.035)
    scene.rod(hinge, hinge + pole)
    scene.segment(hinge, hinge + 0.6 * Z, dashed=True)
    scene.arc(hinge, Y, 0.4 * Z, 0.5, r"$\theta$")
    beside = 0.1 * np.cross(Y, pole)
    scene.segment(hinge + beside, hinge + k * pole + beside, r"$k\,l$", "ink", dashed=True)
    scene.point(hinge + k * pole, radius=0.03)
    scene.arrow(hinge + k * pole, 0.35 * X, "$f$", "force")
    scene.camera(azimuth=-75, elevation=15)


cart_pole = Problem(
    "cart_pole",
    r"""
    A cart of mass `m_cart` rolls freely on a level rail. A thin uniform pole of mass $m$ and length
    $l$ is hinged to it, and leans by $\theta$ from the vertical. You push parallel to the rail on
    the point of the pole that is $k\,l$ from the hinge.

    What mass do you feel: how much force does it take for each unit of acceleration that you add to
    that point, along the rail? Give a SymPy expression, with your numbers for `m_cart` and $k$.
    """,
    title="The mass that a finger feels",
    given=lambda draw: {"m_cart": draw.number(0.5, 3), "k": draw.number(0.75, 0.98)},
    symbols=lambda draw: {
        "m": draw.number(1, 4),
        "l": draw.number(0.5, 1.5),
        "theta": draw.number(0.3, 1.4),
    },
    picture=_draw_cart,
    caption="Your cart and pole, and where you push.",
    answer=_felt_if(_felt),
    what="mass",
    points=3,
    reread=sections.APPARENT_MASS,
    mistakes=[
        Mistake(
            "inverse of the apparent mass",
            "That is an acceleration for each unit of force. Check its units.",
            _felt_if(lambda M, J: 1 / _felt(M, J)),
        ),
        Mistake(
            "pseudo-inverse used",
            "You share the motion between cart and pole with the pseudo-inverse of the Jacobian. "
            "A push does not pick the least joint rates: the masses decide what gives way.",
            _felt_if(lambda M, J: J @ M @ J / (J @ J) ** 2),
        ),
        Mistake(
            "coupling left out",
            "Your mass matrix is diagonal. The pole's centre of mass moves with both coordinates.",
            _felt_if(lambda M, J: _felt(M * np.eye(2), J)),
            reread=sections.EQUATION,
        ),
        Mistake(
            "sign of the coupling",
            "Your mass matrix and your Jacobian count θ in opposite senses.",
            _felt_if(lambda M, J: _felt(M, J * [1, -1])),
        ),
    ],
)


def _engine(
    r: float, l: float, e: float, theta: float, rate: float, m: float, F: float
) -> tuple[float, float]:
    s, c = np.sin(np.radians(theta)), np.cos(np.radians(theta))
    rise = r * s - e  # of the crank pin over the piston
    run = np.sqrt(l**2 - rise**2)
    dx = -r * s - rise * r * c / run
    ddx = -r * c - ((r * c) ** 2 - rise * r * s) / run - (rise * r * c) ** 2 / run**3
    push = m * ddx * rate**2 + F  # of the rod on the piston, along x
    return push * dx, -push * l / run


def _draw_engine(scene: Any, r: float, l: float, e: float, theta: float) -> None:
    pin = r * (np.cos(np.radians(theta)) * X + np.sin(np.radians(theta)) * Z)
    piston = (pin[0] + np.sqrt(l**2 - (pin[2] - e) ** 2)) * X + e * Z
    scene.rod([0, 0, 0], pin, radius=0.012)
    scene.rod(pin, piston, radius=0.008)
    for hinge in (0 * X, pin, piston):
        scene.rod(hinge - 0.05 * Y, hinge + 0.05 * Y, "highlight", radius=0.016)
    scene.box([0.12, 0.08, 0.08], se3.translation(piston), opacity=0.6)
    scene.segment([0, 0, 0], (l + r + 0.2) * X, dashed=True)
    beyond = (l + r + 0.2) * X
    scene.segment(piston, beyond + e * Z, dashed=True)
    scene.segment(beyond, beyond + e * Z, "$e$", "ink")
    scene.arc([0, 0, 0], -Y, 0.1 * X, np.radians(theta), r"$\theta$")
    scene.arrow(piston + 0.22 * X, -0.16 * X, "", "force")
    scene.label(piston + 0.16 * X + 0.02 * Z, "$F$", "force")
    scene.label(0.5 * pin - 0.04 * X, "$r$")
    scene.label((pin + piston) / 2, "$l$")
    scene.camera(0.36, (0.48, 0, 0.08), azimuth=-80, elevation=12, grid=False)


compressor = Problem(
    "compressor",
    r"""
    A compressor's crank of radius `r` turns at the constant `rate`, in the sense of growing
    $\theta$. A rod of length `l` joins it to a piston of mass `m`, which slides without friction on
    a level line at the height `e` above the crank's axis. Crank and rod are light. The gas pushes
    the piston towards the crank with the force `F`.

    At `theta` **degrees**, find `(torque, tension)`: the motor's torque in the sense of $\theta$,
    and the force in the rod, positive when it is stretched. Use the loop's constraint by hand, or
    cut the loop and let the library close it.
    """,
    title="The loop in a compressor",
    given=lambda draw: {
        "r": draw.number(0.18, 0.24),
        "l": draw.number(0.5, 0.6),
        "e": draw.number(0.07, 0.1),
        "theta": draw.integer(35, 55),
        "rate": draw.integer(35, 45),
        "m": draw.number(2, 3, 1),
        "F": draw.integer(60, 140),
    },
    picture=_draw_engine,
    caption="Your compressor, at your angle.",
    answer=_engine,
    points=3,
    reread=sections.LOOPS,
    mistakes=[
        Mistake(
            "velocity term of the constraint left out",
            "Your piston needs no force to accelerate. The crank's rate is constant, but the "
            "piston's is not: differentiate the constraint twice.",
            lambda **given: _engine(**given | {"rate": 0}),
        ),
        Mistake(
            "offset ignored",
            "Your piston runs on a line through the crank's axis. Its line lies higher.",
            lambda **given: _engine(**given | {"e": 0}),
        ),
        Mistake(
            "sign of the external force",
            "Your gas pulls the piston away from the crank.",
            lambda **given: _engine(**given | {"F": -given["F"]}),
            reread=sections.EXTERNAL,
        ),
    ],
)


def _recording(draw: Draw) -> dict[str, Array]:
    J, b, c, k = (draw.number(*span) for span in ((0.3, 0.6), (0.3, 0.7), (0.5, 0.9), (4, 8)))
    offset, t = draw.signed(0.15, 0.4), np.arange(60) / 10
    waves = [(draw.number(0.8, 1.1), draw.number(1, 1.3)), (draw.number(0.3, 0.4), 3.7)]
    q, qd, qdd = (sum(a * w**n * np.sin(w * t + n * np.pi / 2) for a, w in waves) for n in range(3))
    noise = np.array([draw.number(-0.05, 0.05, 3) for _ in t])
    tau = J * qdd + b * qd + c * np.sign(qd) + k * np.sin(q + offset) + noise
    return {
        "q": np.round(q, 5),
        "qd": np.round(qd, 5),
        "qdd": np.round(qdd, 5),
        "tau": tau.round(5),
    }


def _fit(q: Array, qd: Array, qdd: Array, tau: Array, used: Any = 1) -> dict[str, float]:
    columns = np.column_stack((qdd, qd, np.sign(qd), np.sin(q), np.cos(q))) * used
    J, b, c, along, across = np.linalg.lstsq(columns, tau)[0]
    return {"J": J, "b": b, "c": c, "k": np.hypot(along, across), "q0": np.arctan2(across, along)}


def _fit_but(name: str, change: Any) -> Any:
    return lambda **given: (found := _fit(**given)) | {name: change(found)}


encoder = Problem(
    "encoder",
    r"""
    A single joint swings a link in gravity. Its encoder was mounted carelessly, and is off by an
    unknown angle $q_0$, so that

    $$\tau = J\ddot q + b\dot q + c \operatorname{sign}\dot q + k \sin(q + q_0), \qquad k > 0.$$

    You have a recording of `q`, `qd`, `qdd` and a noisy `tau`. Find the five parameters that fit it
    best in the sense of least squares, as a dict with the keys `"J"`, `"b"`, `"c"`, `"k"` and
    `"q0"`. The model is not linear in $q_0$, but you need no nonlinear solver.
    """,
    title="Identifying a joint with a crooked encoder",
    given=_recording,
    answer=_fit,
    what="estimate",
    points=3,
    reread=sections.REGRESSOR,
    mistakes=[
        Mistake(
            "sign of the offset",
            "Your offset has the wrong sign. Check your expansion of the sine of a sum.",
            _fit_but("q0", lambda found: -found["q0"]),
        ),
        Mistake(
            "arguments of arctan2 exchanged",
            "Your offset is measured from the wrong axis. Which of your two coefficients holds "
            "its sine, and which its cosine?",
            _fit_but("q0", lambda found: np.pi / 2 - found["q0"]),
        ),
        Mistake(
            "offset left out",
            "You fit the model without the offset. It needs a column of its own.",
            lambda **given: _fit(**given, used=[1, 1, 1, 1, 0]),
        ),
    ],
)


def _collision(draw: Draw) -> dict[str, Any]:
    *links, last = draw.tree((-1, 0, 1, 2)).links.values()
    model = Model([*links, last, Link("tip", last.name, origin=draw.pose())])
    state, n = draw.state(model, "qd"), draw.direction()
    approach = n @ jacobian(model, state["q"], "tip", "aligned")[3:] @ state["qd"]
    return {"model": model, **state, "n": -np.sign(approach) * n}


def _after_impact(
    model: Model, q: Array, qd: Array, n: Array, frame: Frame = "aligned", M: Any = None
) -> Array:
    J = np.atleast_2d(n) @ jacobian(model, q, "tip", frame)[3:]
    response = np.linalg.solve(mass_matrix(model, q) if M is None else M, J.T)
    return qd - response @ np.linalg.solve(J @ response, J @ qd)


impact = Problem(
    "impact",
    r"""
    The origin of a robot's link `"tip"` runs into a rigid, slippery wall, whose unit normal `n` is
    given in $\{s\}$. The blow is so short that `q` does not change, and that motors and gravity
    have no time to act. The tip does not bounce: afterwards it slides along the wall.

    Write a function that returns the joint rates just after the blow. Integrate the equation of
    motion over the blow, and see which terms are left.
    """,
    title="The tip hits a wall",
    inputs=_collision,
    answer=_after_impact,
    what="vector of rates",
    trials=2,
    points=4,
    reread=sections.APPARENT_MASS,
    mistakes=[
        Mistake(
            "pseudo-inverse used",
            "You stop the tip with the least change of the joint rates. An impulse does not: "
            "light links give way more than heavy ones.",
            lambda **v: _after_impact(**v, M=np.eye(v["model"].nv)),
        ),
        Mistake(
            "tip sticks",
            "Your tip stops dead. A slippery wall can push only along its normal.",
            lambda **v: _after_impact(**v | {"n": np.eye(3)}),
        ),
        Mistake(
            "Jacobian in the body frame",
            "You pair `n`, which is in the axes of {s}, with a velocity in the tip's own axes.",
            lambda **v: _after_impact(**v, frame="body"),
            reread=sections.EQUATION,
        ),
        Mistake(
            "v of the spatial twist used",
            "You use the linear rows of the space Jacobian. They do not give the velocity of the "
            "tip's origin.",
            lambda **v: _after_impact(**v, frame="space"),
            reread=sections.TWISTS,
        ),
    ],
)

lost_energy = Problem(
    "lost_energy",
    r"""
    Go on from the previous problem. Let $v_n$ be the speed at which the tip approaches the wall,
    and $\lambda$ its apparent mass along the normal.

    1. Show that the blow takes exactly $\tfrac12 \lambda v_n^2$ of kinetic energy from the robot.
    2. Show that, of all joint rates with which the tip slides along the wall, the robot takes those
       that are nearest to its old ones, if distance is measured with $M$.
    3. A redundant arm works beside people. What do these results say about the posture that it
       should choose? What happens to $\lambda$ when the arm is stretched out towards the wall?
    """,
    title="The energy of the blow",
    points=3,
)

SET = ProblemSet(
    "robots",
    "Homework 5: Floating, failing, touching and closing",
    [failed_motor, brakes, cart_pole, compressor, encoder, impact, lost_energy],
    introduction="""
    This set goes with lectures [13](../13_floating_base_and_hybrid.ipynb),
    [14](../14_operational_space.ipynb), [15](../15_closed_loops.ipynb) and
    [16](../16_identification.ipynb). The equation of motion is the same as before. What changes
    from problem to problem is which of its quantities you know.
    """,
)
