"""Set 4: trees of bodies, RNEA and the equation of motion (lectures 09 to 11)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbdlab import inertia, se3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem, remembered
from rbdlab.learn.problem_set import ProblemSet
from rbdlab.learn.sets import sections
from rbdlab.learn.sets.mechanism import CAPTION, G, X, Y, Z, arm_model, draw_arm, own_arm
from rbdlab.learn.sets.repair import Fault, repair_problem
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, ad, coAd, inv
from rbdlab.so3 import tilde
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import RNEA, rnea

_arm_model, _passes = remembered(arm_model), remembered(rnea)


def _holding(
    lengths: Array, masses: Array, _rods: Array, _axes: Array, f: Array, at: float = 0.5
) -> Array:
    rods = _rods * lengths[:, None]
    ends = np.cumsum(rods, axis=0)
    tau = np.zeros(3)
    for i, joint in enumerate(ends - rods):
        first_moment = masses[i:] @ ((ends - (1 - at) * rods)[i:] - joint)
        tau[i] = _axes[i] @ (tilde(first_moment) @ (G * Z) - tilde(ends[2] - joint) @ f)
    return tau


def _draw_pushed_arm(scene: Any, lengths: Array, _rods: Array, _axes: Array, f: Array) -> None:
    scene.arrow(draw_arm(scene, lengths, _rods, _axes), f, "$f$", "force", scale=0.03)


holding = Problem(
    "holding",
    r"""
    The picture shows your own arm at $q = 0$. It has three thin uniform rods with the given
    `lengths` and `masses`, counted from the base. Each orange arrow is a hinge's axis, and gives
    its positive sense by the right-hand rule. Somebody pushes **on the tip** with the force `f`,
    given in the axes of $\{s\}$.

    Which three motor torques hold the arm still? Do this one by hand: it is a backward pass with no
    motion in it.
    """,
    title="Holding still",
    given=lambda draw: own_arm(draw) | {"f": draw.vector(3, 6, 14, 0)},
    picture=_draw_pushed_arm,
    caption=CAPTION,
    answer=_holding,
    what="torque vector",
    points=2,
    reread=sections.BACKWARD,
    mistakes=[
        Mistake(
            "sign of the external force",
            "You treat `f` as a force that the tip exerts. It acts on the tip.",
            lambda **given: _holding(**given | {"f": -given["f"]}),
            reread=sections.EXTERNAL,
        ),
        Mistake(
            "load instead of holding torque",
            "Those are the torques with which the loads try to turn the joints. The motors must "
            "cancel them.",
            lambda **given: -_holding(**given),
        ),
        Mistake(
            "no gravity",
            "Your motors resist the push, but do not carry the rods.",
            lambda **given: _holding(**given | {"masses": np.zeros(3)}),
        ),
        Mistake(
            "masses at the ends of the rods",
            "You hang each rod's weight from its far end. Where is a uniform rod's centre of mass?",
            lambda **given: _holding(**given, at=1),
        ),
    ],
)


def _moving_arm(draw: Draw) -> dict[str, Any]:
    motion = {"q": (0.3, 1.2), "qd": (1.5, 3), "qdd": (4, 9)}
    return own_arm(draw) | {name: draw.vector(3, *size, 1) for name, size in motion.items()}


def _model(given: dict[str, Any]) -> Model:
    return _arm_model(given["lengths"], given["masses"], given["_rods"], given["_axes"])


def _needed(I: Array, found: RNEA, i: int) -> Array:
    """The wrench that the inertia `I` needs, to move with body `i`."""
    return I @ found.A[i] - ad(found.V[i]).T @ I @ found.V[i]


def _torques(given: dict[str, Any], link: Callable[[float, Array], Array] | None = None) -> Array:
    """`link` gives another inertia than a rod's, from the mass and the rod's far end."""
    found = _passes(_model(given), given["q"], given["qd"], given["qdd"])
    if link is None:
        return found.tau.copy()
    F, tau = np.zeros(6), np.zeros(3)
    for i in 2, 1, 0:
        F = F + _needed(link(given["masses"][i], given["_rods"][i] * given["lengths"][i]), found, i)
        tau[i], F = given["_axes"][i] @ F[:3], coAd(found.H[i]) @ F
    return tau


build = Problem(
    "build",
    r"""
    Here is another arm of three thin uniform rods, drawn at $q = 0$ in the same way. Describe it as
    an `rb.Model`, with one `rb.Link` for each rod. It is simplest to give every link's frame the
    axes of $\{s\}$ at $q = 0$, and its origin at the link's own joint.

    Which three torques does the arm need at the state `q`, `qd` for the accelerations `qdd`?
    """,
    title="From a picture to a model",
    given=_moving_arm,
    picture=draw_arm,
    caption=CAPTION,
    answer=lambda **given: _torques(given),
    tolerance=0.005,  # a rod's own inertia may change the torques by less than the usual 1 %
    what="torque vector",
    points=2,
    reread=sections.TREES,
    mistakes=[
        Mistake(
            "inertia about the wrong point",
            "Your rods are centred on their joints. A link's inertia is expressed in the link's "
            "frame, and the rod only starts there.",
            lambda **given: _torques(given, lambda m, end: inertia.rod(m, -end / 2, end / 2)),
            reread=sections.INERTIA_TRANSFORM,
        ),
        Mistake(
            "rods taken for point masses",
            "Your links are point masses at the rods' middles. A rod also resists turning about "
            "its middle.",
            lambda **given: _torques(given, lambda m, end: inertia.point(m, end / 2)),
        ),
        Mistake(
            "masses at the ends of the rods",
            "Your links are point masses at the rods' far ends. The mass is spread along them.",
            lambda **given: _torques(given, inertia.point),
        ),
    ],
)


def _gauged_arm(draw: Draw) -> dict[str, Any]:
    given = _moving_arm(draw)
    return {
        "model": _model(given),
        "m": float(given["masses"][1]),
        "end": given["_rods"][1] * given["lengths"][1] + 0.0,
        **{name: given[name] for name in ("q", "qd", "qdd")},
    }


def _cut(
    model: Model,
    m: float,
    end: Array,
    q: Array,
    qd: Array,
    qdd: Array,
    inner: float = 0.5,
    move: Any = coAd,
) -> Array:
    """The joint's wrench, less what the `inner` part of the rod needs, moved to the middle."""
    found, I = _passes(model, q, qd, qdd), inertia.rod(inner * m, [0, 0, 0], end / 2)
    return move(se3.translation(-end / 2)) @ (found.F[1] - _needed(I, found, 1))


strain_gauge = Problem(
    "strain_gauge",
    r"""
    This time you get the `model`. Its second link, `model.bodies[1]`, is a thin uniform rod of mass
    `m` that runs from the origin of the link's frame to the point `end`. Strain gauges halfway
    along that rod measure the wrench that its inner half exerts **on its outer half**.

    What do they read while the arm goes through `q`, `qd` with `qdd`? Give six numbers, about the
    middle of the rod and in the link's axes. `rb.rnea` returns all of its intermediate quantities,
    but this wrench is not one of them.
    """,
    title="The wrench inside a link",
    given=_gauged_arm,
    answer=_cut,
    what="wrench",
    points=3,
    reread=sections.BACKWARD,
    mistakes=[
        Mistake(
            "inner half not taken off",
            "You move the joint's wrench to the gauges, all of it. Part of it is used up on the "
            "way, to carry and accelerate the inner half of the rod.",
            lambda **given: _cut(**given, inner=0),
        ),
        Mistake(
            "wrong reference point",
            "That is the right wrench, but about the joint. The gauges are elsewhere.",
            lambda **given: _cut(**given, move=lambda H: np.eye(6)),
            reread=sections.WRENCH_TRANSFORM,
        ),
        Mistake(
            "wrench moved the wrong way",
            "You shift the reference point away from the gauges instead of towards them.",
            lambda **given: _cut(**given, move=lambda H: coAd(inv(H))),
            reread=sections.WRENCH_TRANSFORM,
        ),
        Mistake(
            "wrench moved like a twist",
            "You shift the wrench to the gauges as if it were a twist.",
            lambda **given: _cut(**given, move=Ad),
            reread=sections.WRENCH_TRANSFORM,
        ),
    ],
)


def _turntable_terms(
    a: float, alpha: float, m: float, s: float, sd: float, thetad: float, thetadd: float, sdd: float
) -> dict[str, Array]:
    c, up = np.cos(np.radians(alpha)), np.sin(np.radians(alpha))
    return {
        "diagonal": m * np.array([(a**2 + (s * c) ** 2) * thetadd, sdd]),
        "coupling": m * a * c * np.array([sdd, thetadd]),
        "coriolis": np.array([2 * m * s * c**2 * sd * thetad, 0]),
        "centrifugal": np.array([0, -m * s * (c * thetad) ** 2]),
        "gravity": np.array([0, m * G * up]),
    }


def _turntable(J: float, **values: float) -> Array:
    return sum(_turntable_terms(**values).values(), np.array([J * values["thetadd"], 0]))


def _term(name: str) -> Any:
    return lambda J, **values: _turntable_terms(**values)[name]


def _draw_turntable(scene: Any, a: float, alpha: float) -> None:
    rail, foot = np.cos(np.radians(alpha)) * Y + np.sin(np.radians(alpha)) * Z, a * X
    scene.cylinder(0.8, 0.03, se3.translation(-0.015 * Z), opacity=0.35)
    scene.frame(name="t", size=0.22)
    scene.rod(foot, foot + 1.1 * rail, "grey", radius=0.012)
    scene.segment([0, 0, 0], foot, "$a$", "ink", dashed=True)
    scene.segment(foot, foot + 0.6 * Y, dashed=True)
    scene.arc(foot, X, 0.3 * Y, np.radians(alpha), r"$\alpha$")
    scene.point(foot + 0.8 * rail, "$m$", "inertia", radius=0.055)
    scene.label(foot + 0.55 * rail, "$s$")
    scene.rod(foot, foot + 0.8 * rail, radius=0.015)
    scene.arrow(0.38 * Z, 0.22 * Z, r"$\dot\theta$", "angular_velocity")
    scene.camera(0.62, (0.1, 0.1, 0.15), azimuth=35, elevation=32, grid=False)


turntable = Problem(
    "turntable",
    r"""
    A turntable $\{t\}$ turns by $\theta$ about the vertical, and has the inertia $J$ about that
    axis. A straight rail is fixed on it. The rail starts at $(a, 0, 0)$ in $\{t\}$, runs in the $y$
    direction, and climbs at `alpha` **degrees**. A motor drives a point mass $m$ along the rail, to
    the distance $s$ from its start.

    Find the inverse dynamics in closed form: a list of two SymPy expressions, the torque on the
    turntable and the force along the rail. Use your numbers for $a$, $\alpha$ and $m$, and
    $g = 9.81$. Derive them by hand, or run the library on symbols; then find $M$, $C\dot q$ and
    $\tau_g$ in them.
    """,
    title="A slider on a turntable",
    given=lambda draw: {
        "a": draw.number(0.35, 0.6),
        "alpha": draw.integer(20, 40),
        "m": draw.number(0.5, 3),
    },
    symbols=lambda draw: (
        {name: draw.number(0.8, 1.6) for name in ("J", "s")}
        | {name: draw.signed(1, 2.5) for name in ("sd", "sdd", "thetad", "thetadd")}
    ),
    picture=_draw_turntable,
    caption="Your turntable, with its rail and the sliding mass.",
    answer=_turntable,
    points=3,
    reread=sections.EQUATION,
    terms={
        "the off-diagonal part of the mass matrix": _term("coupling"),
        "the Coriolis term": _term("coriolis"),
        "the centrifugal term": _term("centrifugal"),
        "the gravity term": _term("gravity"),
    },
    mistakes=[
        Mistake(
            "half of the Coriolis term",
            "Your Coriolis term is only half there. As the mass slides outwards, its velocity is "
            "turned, and it also reaches places that move faster.",
            lambda **values: _turntable(**values) - _term("coriolis")(**values) / 2,
        ),
        Mistake(
            "rail's offset ignored",
            "Your rail starts on the turntable's axis. It starts at a distance from it.",
            lambda **values: _turntable(**values | {"a": 0}),
        ),
    ],
)


def _robot(draw: Draw, parents: tuple[int, ...]) -> dict[str, Any]:
    model = draw.tree(parents)
    return {"model": model, **draw.state(model, "qd", "qdd")}


world_rnea = repair_problem(
    "world_rnea",
    r"RNEA can also be written with every twist, wrench and inertia expressed in $\{s\}$. Then "
    "nothing has to be transformed between parent and child, but the joint axes and the inertias "
    "change as the robot moves. The function below should return the joint torques in that way.",
    """
def world_rnea(model, q, qd, qdd):
    H, V, S, F = {-1: np.eye(4)}, {-1: np.zeros(6)}, {}, {-1: np.zeros(6)}
    A = {-1: np.concatenate((np.zeros(3), -model.gravity))}
    for i, body in enumerate(model.bodies):
        p = body.parent
        H[i] = H[p] @ body.pose_in_parent(q[body.q])
        S[i] = se3.Ad(H[i]) @ body.joint.S
        I = inertia.transform(H[i], body.I)
        V[i] = V[p] + S[i] @ qd[body.v]
        A[i] = A[p] + S[i] @ qdd[body.v] + se3.ad(V[i]) @ S[i] @ qd[body.v]
        F[i] = I @ A[i] - se3.ad(V[i]).T @ I @ V[i]
    tau = np.zeros(model.nv)
    for i, body in model.leaves_first():
        tau[body.v] = S[i].T @ F[i]
        F[body.parent] = F[body.parent] + F[i]
    return tau
""",
    [
        Fault(
            "sign of gravity",
            "-model.gravity",
            "model.gravity",
            "Hold a pendulum level and at rest. Which way should its motor push?",
            sections.GRAVITY,
        ),
        Fault(
            "inertia moved the wrong way",
            "transform(H[i],",
            "transform(se3.inv(H[i]),",
            "It shows even at rest. Where in {s} does this code put each centre of mass?",
            sections.INERTIA_TRANSFORM,
        ),
        Fault(
            "axis taken for constant",
            " + se3.ad(V[i]) @ S[i] @ qd[body.v]",
            "",
            "It shows only in motion. Differentiate the line for `V[i]`: what in it changes?",
            sections.FORWARD,
        ),
        Fault(
            "ad not transposed",
            "- se3.ad(V[i]).T @",
            "+ se3.ad(V[i]) @",
            "It shows only in motion. Which quantities here are twists, and which are covectors?",
            sections.BALANCE,
        ),
        Fault(
            "parent taken for the previous body",
            "p = body.parent",
            "p = i - 1",
            "The code is now right for a chain. Try a robot with two arms.",
            sections.TREES,
        ),
    ],
    title="Find the faults: RNEA in the world's frame",
    inputs=lambda draw: _robot(draw, (-1, 0, 0)),
    what="torque vector",
    instead_of=[rnea],
    trials=2,
    points=3,
    reread=sections.FORWARD,
)


@remembered
def _adjoints(model: Model, q: Array) -> list[Array]:
    return [Ad(inv(body.pose_in_parent(q[body.q]))) for body in model.bodies]


def _on_deck(model: Model, q: Array, qd: Array, qdd: Array, V_deck: Array, Vd_deck: Array) -> Array:
    """RNEA, started from the deck's motion instead of from rest."""
    V, A = {GROUND: V_deck}, {GROUND: Vd_deck - np.array([0, 0, 0, *model.gravity])}
    Ad_i_p, F, tau = _adjoints(model, q), {GROUND: np.zeros(6)}, {}
    for i, body in enumerate(model.bodies):
        p, S = body.parent, body.joint.S
        V_joint = S @ qd[body.v]
        V[i] = Ad_i_p[i] @ V[p] + V_joint
        ad_V = ad(V[i])
        A[i] = Ad_i_p[i] @ A[p] + S @ qdd[body.v] + ad_V @ V_joint
        F[i] = body.I @ A[i] - ad_V.T @ body.I @ V[i]
    for i, body in model.leaves_first():
        tau[i] = body.joint.S.T @ F[i]
        F[body.parent] = F[body.parent] + Ad_i_p[i].T @ F[i]
    return model.assemble(tau)


def _deck_with(Vd_deck: Any) -> Any:
    return lambda **v: _on_deck(**v | {"Vd_deck": Vd_deck(v["V_deck"], v["Vd_deck"], v["model"])})


ship = Problem(
    "ship",
    r"""
    A robot is bolted to the deck of a ship, which is far too heavy to notice it. The ground of the
    `model` is now the deck, and `model.gravity` is gravity in the deck's axes at this instant. The
    deck's body twist is `V_deck`, and its components change at the rates `Vd_deck`.

    Write the inverse dynamics for this case, with passes of your own: return the joint torques for
    `q`, `qd` and `qdd`. Very little of RNEA has to change.
    """,
    title="A robot at sea",
    inputs=lambda draw: (
        _robot(draw, (-1, 0, 1)) | {"V_deck": draw.vector(6), "Vd_deck": draw.vector(6)}
    ),
    answer=_on_deck,
    what="torque vector",
    instead_of=[rnea],
    trials=2,
    points=3,
    reread=sections.FORWARD,
    mistakes=[
        Mistake(
            "deck's twist ignored",
            "You account for the deck's acceleration, but start the forward pass from rest. A "
            "turning deck causes centrifugal and Coriolis forces.",
            lambda **v: _on_deck(**v | {"V_deck": np.zeros(6)}),
        ),
        Mistake(
            "gravity replaced",
            "The deck's acceleration has taken the place of gravity in your code. Both act.",
            _deck_with(lambda V, Vd, model: Vd + np.r_[0, 0, 0, model.gravity]),
            reread=sections.GRAVITY,
        ),
        Mistake(
            "sign of the deck's acceleration",
            "You reverse the deck's acceleration, as the trick does with gravity. But the deck "
            "really does accelerate.",
            _deck_with(lambda V, Vd, model: -Vd),
            reread=sections.GRAVITY,
        ),
        Mistake(
            "classical acceleration used",
            "You turn `Vd_deck` into a classical acceleration. The forward pass works with "
            "derivatives of twists, which is what you were given.",
            _deck_with(lambda V, Vd, model: Vd + np.r_[0, 0, 0, tilde(V[:3]) @ V[3:]]),
            reread=sections.ACCELERATION,
        ),
    ],
)

structure = Problem(
    "structure",
    r"""
    Column $j$ of the mass matrix is what RNEA returns with no gravity, $\dot q = 0$, and
    $\ddot q$ the $j$-th unit vector. Argue from the passes of that run.

    1. Show that $M_{ij} = 0$ unless one of the joints $i$ and $j$ lies between the other and the
       ground, or $i = j$.
    2. Show that $M$ does not depend on the coordinate of a joint that is attached to the ground.
    3. On which coordinates can $M_{jj}$ depend? What follows for a joint that carries only a leaf?
    """,
    title="What the tree says about the mass matrix",
    points=3,
)

SET = ProblemSet(
    "trees",
    "Homework 4: Trees and RNEA",
    [holding, build, strain_gauge, turntable, world_rnea, ship, structure],
    introduction="""
    This set goes with lectures [09](../09_rnea.ipynb), [10](../10_equation_of_motion.ipynb) and
    [11](../11_your_own_robot.ipynb). You will run a pass by hand, turn a picture into a model, look
    inside a link, and then change the algorithm itself.
    """,
)
