"""Set 2: wrenches, power and inertia (lectures 04 and 05)."""

from typing import Any

import numpy as np

from rbdlab import inertia, se3
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.problem_set import ProblemSet
from rbdlab.learn.sets import sections
from rbdlab.learn.sets.mechanism import G, X, Y, Z, plumb_line
from rbdlab.learn.sets.repair import Fault, repair_problem
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, coAd, inv, pose


def _lamp_post(draw: Draw) -> dict[str, Any]:
    return {
        "height": draw.number(1.2, 1.6),
        "a": draw.number(0.6, 0.9),
        "b": draw.number(0.4, 0.7),
        "m": draw.number(3, 6, 1),
        "wind": np.array([draw.signed(10, 25, 0), draw.signed(10, 25, 0), 0]),
        "_arms": np.array(draw.shuffled([draw.choice((-1, 1)) * e for e in (X, Y)])),
        "_R": draw.square_rotation(),
    }


def _lamp(height: float, a: float, b: float, _arms: Array) -> Array:
    return height * Z + [a, b] @ _arms


def _foundation(m: float, wind: Array, _R: Array, **post: Any) -> Array:
    return -coAd(pose(_R.T)) @ se3.wrench(wind - m * G * Z, _lamp(**post))


def _draw_post(scene: Any, m: float, wind: Array, _R: Array, **post: Any) -> None:
    top, lamp = post["height"] * Z, _lamp(**post)
    elbow = top + post["a"] * post["_arms"][0]
    side = 1 if lamp[0] * lamp[1] > 0 else -1  # so that the lamp is not in line with the post
    scene.camera(1.2, (0, 0, 0.75), azimuth=-90 + 35 * side, elevation=28)
    scene.frame(se3.translation(-1.1 * np.sign(lamp * [1, 1, 0]) * [1, 0.6, 0]), "s", size=0.35)
    scene.frame(pose(_R), "f", size=0.45)
    for start, end, name in (0 * Z, top, "height"), (top, elbow, "$a$"), (elbow, lamp, "$b$"):
        scene.rod(start, end, opacity=0.5)
        scene.label((start + end) / 2, name)
    scene.point(lamp, "$m$", "highlight", radius=0.07)
    scene.arrow(lamp, wind, "wind", "force", scale=0.02)
    plumb_line(scene, lamp)


lamp_post = Problem(
    "lamp_post",
    r"""
    A lamp of mass `m` sits on a light post of the given `height`, at the end of two level arms of
    lengths `a` and `b`, as in the picture. The wind pushes on the lamp with the force `wind`, given
    in the axes of $\{s\}$. The frame $\{f\}$ sits at the foot of the post, and each of its axes is
    parallel to one of $\{s\}$.

    Find the wrench that the foundation exerts **on the post**, expressed in $\{f\}$: six numbers.
    """,
    title="What the foundation holds",
    given=_lamp_post,
    picture=_draw_post,
    caption="Your lamp post. Both arms are parallel to an axis of {s}.",
    answer=_foundation,
    what="wrench",
    points=2,
    reread=sections.WRENCHES,
    mistakes=[
        Mistake(
            "action and reaction",
            "That is the wrench of the post on the foundation. All wrenches on the post together "
            "must add up to zero.",
            lambda **given: -_foundation(**given),
        ),
        Mistake(
            "wrong axes",
            "Your wrench is about the right point, but in the axes of {s}.",
            lambda **given: _foundation(**given | {"_R": np.eye(3)}),
            reread=sections.WRENCH_TRANSFORM,
        ),
        Mistake(
            "rotation transposed",
            "You turn the components from {f} to {s}, and it should be the other way.",
            lambda **given: _foundation(**given | {"_R": given["_R"].T}),
            reread=sections.WRENCH_TRANSFORM,
        ),
        Mistake(
            "weight left out",
            "You hold the lamp against the wind, but not against its weight.",
            lambda **given: _foundation(**given | {"m": 0}),
        ),
        Mistake(
            "mass taken for weight",
            "You use the lamp's mass as if it were a force.",
            lambda **given: _foundation(**given | {"m": given["m"] / G}),
        ),
    ],
)


def _touch(draw: Draw) -> dict[str, Any]:
    h = draw.number(0.06, 0.1, 3)
    point = np.array([draw.signed(0.08, 0.14, 3), draw.signed(0.16, 0.22, 3), h])
    drag_y = -np.sign(point[1]) * draw.number(3, 6, 1)  # keeps the force far from square to `point`
    f = np.array([draw.signed(3, 6, 1), drag_y, draw.number(-12, -8, 1)])
    return {"h": h, "W": se3.wrench(f, point).round(5)}


def _touched(h: float, W: Array) -> Array:
    (tx, ty, _), (fx, fy, fz) = se3.halves(W)
    return np.array([h * fx - ty, h * fy + tx]) / fz


touch_screen = Problem(
    "touch_screen",
    r"""
    A sheet of glass becomes a touch screen when it is mounted on a force-torque sensor. In the
    sensor's frame, the top of the glass is the plane $z =$ `h`. A finger presses on it and drags,
    so it exerts a force in a general direction, but no torque about the point of contact. After
    the weight of the glass is taken off, the sensor reports that the finger's wrench is `W`.

    Where is the finger? Give $(x, y)$ in the sensor's frame.
    """,
    title="A touch screen with no wires",
    given=_touch,
    answer=_touched,
    what="point",
    points=2,
    reread=sections.LINE_OF_ACTION,
    mistakes=[
        Mistake(
            "height of the surface ignored",
            "That is where the line of action crosses the sensor's own plane z = 0. The sideways "
            "force has a lever arm too.",
            lambda W: _touched(0, W),
        ),
        Mistake(
            "nearest point of the line taken",
            "That is the point of the line of action that is nearest to the origin. A wrench fixes "
            "only the line: what else do you know about the finger?",
            lambda W: se3.line_of_action(W)[0][:2],
        ),
        Mistake(
            "cross product reversed",
            "You take the moment as f × r. Try your formula on a force that points straight down.",
            lambda h, W: _touched(h, W * [-1, -1, -1, 1, 1, 1]),
        ),
    ],
)


def _drive(f: Array, r: float, lead: float, theta: float, m: float, per: float) -> float:
    """Less the power of the force and the weight, at a unit rate."""
    velocity = np.array([-r * np.sin(theta), r * np.cos(theta), lead / per])
    return float(-(f - m * G * Z) @ velocity)


screw_lift = Problem(
    "screw_lift",
    r"""
    A nut runs without friction on a fixed, right-handed screw along the $z$ axis of $\{s\}$, and
    rises by `lead` in each full turn. It carries a level arm of length $r$, which points along $x$
    at $\theta = 0$. Nut and arm together have the mass $m$. A cable pulls on the end of the arm
    with the constant force `f`, given in $\{s\}$.

    What torque about $+z$ must you apply to the nut to hold it at the angle $\theta$? Give a SymPy
    expression, with your numbers for `f` and $g = 9.81$. The thread's forces are unknown, so pair
    all wrenches with the one twist on which those do no work.
    """,
    title="Holding a nut on a screw",
    given=lambda draw: {"f": draw.vector(3, 10, 30, 0)},
    symbols=lambda draw: {
        "r": draw.number(0.1, 0.3),
        "lead": draw.number(0.3, 0.8),
        "theta": draw.signed(0.3, 2.8),
        "m": draw.number(4, 6),
    },
    answer=lambda **values: _drive(**values, per=2 * np.pi),
    what="torque",
    points=2,
    reread=sections.POWER,
    mistakes=[
        Mistake(
            "lead taken for pitch",
            "Your nut rises by `lead` in each radian. It is given for a full turn.",
            lambda **values: _drive(**values, per=1),
        ),
        Mistake(
            "axial power left out",
            "You balance only the moments about z, as for a hinge. This joint also moves along its "
            "axis, so axial forces deliver power too.",
            lambda **values: _drive(**values, per=np.inf),
        ),
        Mistake(
            "left-handed thread",
            "Your nut sinks when it turns in the positive sense: that is a left-handed thread.",
            lambda **values: _drive(**values, per=-2 * np.pi),
        ),
        Mistake(
            "load instead of holding torque",
            "That is the torque with which the loads try to turn the nut. Yours must cancel it.",
            lambda **values: -_drive(**values, per=2 * np.pi),
        ),
    ],
)


def _block(draw: Draw) -> dict[str, Any]:
    size = np.array([draw.number(0.3, 0.4) for _ in range(3)])
    radius, axis = draw.number(0.08, 0.09, 3), draw.integer(0, 2)
    return {
        "size": size,
        "density": draw.number(600, 900, 0),
        "radius": radius,
        "hole": draw.vector(3, 0.05, 0.058, 3) * (np.arange(3) != axis) + 0.0,
        "_axis": axis,
    }


def _bore(hole: Array, axis: int) -> Array:
    return pose(np.roll(np.eye(3), axis - 2, axis=0), hole)


def _drilled(
    size: Array, density: float, radius: float, hole: Array, _axis: int, sign: int = -1
) -> Array:
    plug = inertia.cylinder(density * np.pi * radius**2 * size[_axis], radius, size[_axis])
    whole = inertia.box(density * size.prod(), size)
    return whole + sign * inertia.transform(_bore(hole, _axis), plug)


def _draw_block(scene: Any, size: Array, radius: float, hole: Array, _axis: int) -> None:
    scene.frame(name="b", size=0.3)
    scene.box(size, opacity=0.3)
    scene.cylinder(radius, 1.005 * size[_axis], _bore(hole, _axis), "highlight", opacity=0.45)
    scene.point(hole, "hole")
    scene.camera(0.36, (0, 0, 0), grid=False)


def _about_com(I: Array) -> Array:
    return inertia.to_com(I)[2]


drilled_block = Problem(
    "drilled_block",
    r"""
    A wooden block of uniform `density` has the edges `size` along the axes of $\{b\}$, whose origin
    is at the block's centre. A round hole of the given `radius` is drilled right through it,
    parallel to the axis that you see in the picture. The middle of the hole is at `hole`.

    Find the rotational inertia of what is left, **about its own centre of mass** and in the axes of
    $\{b\}$, as a 3×3 matrix.
    """,
    title="A block with a hole",
    given=_block,
    picture=_draw_block,
    caption="Your block. The orange cylinder is drilled out.",
    answer=lambda **given: _about_com(_drilled(**given)),
    what="inertia",
    points=3,
    reread=sections.INERTIA_TRANSFORM,
    mistakes=[
        Mistake(
            "wrong reference point",
            "That is the inertia about the origin of {b}. Drilling has moved the centre of mass.",
            lambda **given: _drilled(**given)[:3, :3],
        ),
        Mistake(
            "parallel axes the wrong way",
            "You move to the centre of mass with the wrong sign. Of all points, that is the one "
            "about which the inertia is least.",
            lambda **given: 2 * (I := _drilled(**given))[:3, :3] - _about_com(I),
        ),
        Mistake(
            "hole added",
            "You add the cylinder to the block. A hole takes mass away.",
            lambda **given: _about_com(_drilled(**given, sign=1)),
        ),
        Mistake(
            "inertias about different points subtracted",
            "You subtract the cylinder's inertia about its own centre from the block's about its "
            "own. Inertias add only about one point and in one set of axes.",
            lambda **given: _about_com(_drilled(**given | {"hole": np.zeros(3)})),
        ),
        Mistake(
            "sign of the products of inertia",
            "Your diagonal is right, and your off-diagonal entries have the wrong sign. Write out "
            "the inertia of a single particle.",
            lambda **given: _about_com(_drilled(**given)) * (2 * np.eye(3) - 1),
            reread=sections.ROTATIONAL_INERTIA,
        ),
    ],
)

assembly = repair_problem(
    "assembly",
    "A CAD program lists the parts of an assembly. For each part it gives the mass, the pose in "
    "the assembly's frame of a frame at the part's centre of mass, and the 3×3 inertia in that "
    "frame. The function below should return the assembly's centre of mass, and its inertia about "
    "that point in the assembly's axes.",
    """
def assembly(masses, poses, inertias):
    com = np.average([H[:3, 3] for H in poses], axis=0, weights=masses)
    J = np.zeros((3, 3))
    for m, H, J_part in zip(masses, poses, inertias):
        R, r = H[:3, :3], H[:3, 3] - com
        J = J + R @ J_part @ R.T
        J = J + m * (r @ r * np.eye(3) - np.outer(r, r))
    return com, J
""",
    [
        Fault(
            "centre of mass not weighted",
            ", weights=masses",
            "",
            "Try one heavy and one light part: where should the centre of mass be?",
            sections.ROTATIONAL_INERTIA,
        ),
        Fault(
            "inertia rotated the wrong way",
            "R @ J_part @ R.T",
            "R.T @ J_part @ R",
            "Try a single thin rod that is turned by 30°. About its own axis it has no inertia.",
            sections.INERTIA_TRANSFORM,
        ),
        Fault(
            "wrong reference point",
            "H[:3, 3] - com",
            "H[:3, 3]",
            "Move the whole assembly by a metre. Should its inertia change?",
            sections.INERTIA_TRANSFORM,
        ),
        Fault(
            "sign in the parallel-axis term",
            "- np.outer",
            "+ np.outer",
            "Try two point masses on the x axis. What is their inertia about that axis?",
            sections.ROTATIONAL_INERTIA,
        ),
        Fault(
            "elementwise product",
            "r @ r * np.eye(3)",
            "r * r * np.eye(3)",
            "Try two point masses on the x axis. What is their inertia about the y axis?",
            sections.ROTATIONAL_INERTIA,
        ),
    ],
    title="Find the faults: an assembly's inertia",
    inputs=lambda draw: {
        "masses": [draw.number(low, low + 0.8) for low in (1, 2, 3)],
        "poses": [draw.pose() for _ in range(3)],
        "inertias": [draw.rotational_inertia() for _ in range(3)],
    },
    trials=2,
    points=3,
    reread=sections.INERTIA_TRANSFORM,
)


def _docked(H_a_b: Array, I_a: Array, V_a: Array, I_b: Array, V_b: Array) -> tuple[Array, float]:
    return _latched(I_a, V_a, I_b, V_b, inertia.transform(H_a_b, I_b), coAd(H_a_b) @ I_b @ V_b)


def _latched(
    I_a: Array, V_a: Array, I_b: Array, V_b: Array, I_a_b: Array, P_a_b: Array
) -> tuple[Array, float]:
    """With the inertia and the momentum of b as they have been brought into {a}."""
    V = np.linalg.solve(I_a + I_a_b, I_a @ V_a + P_a_b)
    return V, (V_a @ I_a @ V_a + V_b @ I_b @ V_b - V @ (I_a + I_a_b) @ V) / 2


docking = Problem(
    "docking",
    r"""
    Two spacecraft drift together and latch, so that from one instant to the next they are a single
    rigid body. You are given their relative pose `H_a_b` at that instant, and for each craft its
    generalized inertia and its twist just before, in its own frame: `I_a`, `V_a`, `I_b` and `V_b`.

    Write a function that returns the pair `(V, lost)`: their common twist just after, expressed in
    $\{a\}$, and the kinetic energy that the latch absorbs. What does the latch leave unchanged?
    """,
    title="Docking",
    inputs=lambda draw: {
        "H_a_b": draw.pose(),
        "I_a": draw.inertia(),
        "V_a": draw.vector(6),
        "I_b": draw.inertia(),
        "V_b": draw.vector(6),
    },
    answer=_docked,
    trials=2,
    points=3,
    reread=sections.MOMENTUM,
    mistakes=[
        Mistake(
            "momentum moved like a twist",
            "You bring the momentum of b into {a} as if it were a twist. It is a covector.",
            lambda H_a_b, I_a, V_a, I_b, V_b: _latched(
                I_a, V_a, I_b, V_b, inertia.transform(H_a_b, I_b), Ad(H_a_b) @ I_b @ V_b
            ),
            reread=sections.WRENCH_TRANSFORM,
        ),
        Mistake(
            "inertias of different frames added",
            "You move the momentum of b into {a}, but add its inertia as it is given, in {b}.",
            lambda H_a_b, I_a, V_a, I_b, V_b: _latched(
                I_a, V_a, I_b, V_b, I_b, coAd(H_a_b) @ I_b @ V_b
            ),
            reread=sections.INERTIA_TRANSFORM,
        ),
        Mistake(
            "frames ignored",
            "You add momenta and inertias that are expressed in different frames.",
            lambda **v: _docked(**v | {"H_a_b": np.eye(4)}),
        ),
        Mistake(
            "pose inverted",
            "You move the quantities of b with the inverse of the pose that is needed.",
            lambda **v: _docked(**v | {"H_a_b": inv(v["H_a_b"])}),
            reread=sections.INERTIA_TRANSFORM,
        ),
    ],
)

balancing = Problem(
    "balancing",
    r"""
    A rigid wheel turns about the fixed $z$ axis of its own frame $\{b\}$.

    1. Write its momentum $P = \mathcal{I}\,\mathcal{V}$ in terms of the ten inertial parameters.
       Which four of them must vanish for $p$ to be zero and $L$ to lie along the axle?
    2. A garage clips one small weight to the inner rim and one to the outer rim. Show that two such
       weights, with their masses and their angles chosen freely, can always make those four vanish.
    3. Give a wheel for which one weight is not enough, wherever it is put.
    """,
    title="Why a wheel gets two weights",
    points=3,
)

SET = ProblemSet(
    "covectors",
    "Homework 2: Covectors and inertia",
    [lamp_post, touch_screen, screw_lift, drilled_block, assembly, docking, balancing],
    introduction="""
    This set goes with lectures [04](../04_covector_transforms.ipynb) and
    [05](../05_inertia.ipynb). Ask three questions of every wrench and every inertia in it: of which
    body, about which point, and in which axes?
    """,
)
