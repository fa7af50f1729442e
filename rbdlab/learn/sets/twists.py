"""Set 1: poses, twists and the adjoint (lectures 01 and 02)."""

from typing import Any

import numpy as np

from rbdlab import se3, so3
from rbdlab.framed import Twist
from rbdlab.learn.draw import Draw
from rbdlab.learn.problem import Mistake, Problem
from rbdlab.learn.problem_set import ProblemSet
from rbdlab.learn.sets import sections
from rbdlab.learn.sets.mechanism import X, Y, Z, plumb_line
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, inv, pose


def _workcell(draw: Draw) -> dict[str, Any]:
    while True:
        R_a, R_c = draw.square_rotation(), draw.square_rotation()
        if not np.array_equal(R_a @ R_c, R_c @ R_a):
            break
    return {
        "xi_s_a": np.array([draw.number(0.8, 1.1), draw.number(0.3, 0.6), draw.number(0.3, 0.5)]),
        "xi_s_c": np.array([-draw.number(0.5, 0.8), -draw.number(0.4, 0.6), draw.number(0.6, 0.9)]),
        "_R_a": R_a,
        "_R_c": R_c,
    }


def _draw_workcell(scene: Any, xi_s_a: Array, xi_s_c: Array, _R_a: Array, _R_c: Array) -> None:
    scene.frame(name="s", size=0.35)
    scene.camera(0.95, (0.15, 0, 0.5))
    for name, R, xi in ("a", _R_a, xi_s_a), ("c", _R_c, xi_s_c):
        scene.frame(pose(R, xi), name, size=0.35)
        scene.box([0.12, 0.12, 0.12], pose(R, xi), opacity=0.4)
        plumb_line(scene, xi)


camera = Problem(
    "camera",
    r"""
    A camera $\{c\}$ looks at a workpiece $\{a\}$. The picture shows both frames, and each of their
    axes is parallel to an axis of $\{s\}$. Their origins are at `xi_s_c` and `xi_s_a`.

    Read the two rotations off the picture. Then find $H_a^c$, the pose of the workpiece as the
    camera sees it, as a 4×4 matrix.
    """,
    title="Two frames in a workcell",
    given=_workcell,
    picture=_draw_workcell,
    caption="Your camera {c} and workpiece {a}. Drag to look from other sides.",
    answer=lambda xi_s_a, xi_s_c, _R_a, _R_c: inv(pose(_R_c, xi_s_c)) @ pose(_R_a, xi_s_a),
    what="pose",
    reread=sections.POSES,
    mistakes=[
        Mistake(
            "poses multiplied in the wrong order",
            "You have the right two factors in the wrong order. Write each with its indices, and "
            "see which neighbours cancel.",
            lambda xi_s_a, xi_s_c, _R_a, _R_c: pose(_R_a, xi_s_a) @ inv(pose(_R_c, xi_s_c)),
        ),
        Mistake(
            "offset left in the axes of {s}",
            "Your rotation is right, but the offset between the origins is still in the axes of "
            "{s}. Every column of a pose is expressed in the same frame.",
            lambda xi_s_a, xi_s_c, _R_a, _R_c: pose(_R_c.T @ _R_a, xi_s_a - xi_s_c),
        ),
        Mistake(
            "axes written as rows",
            "You wrote the axes that you read off the picture as rows. A rotation matrix has them "
            "as its columns.",
            lambda xi_s_a, xi_s_c, _R_a, _R_c: inv(pose(_R_c.T, xi_s_c)) @ pose(_R_a.T, xi_s_a),
        ),
    ],
)


def _hatch(draw: Draw) -> dict[str, Any]:
    A = np.array([draw.number(0.3, 0.8), draw.number(0.3, 0.8), draw.number(0.5, 0.9)])
    hinge = np.array([draw.number(-0.6, -0.3), draw.number(0.9, 1.3), draw.number(0.2, 0.5)])
    out = np.array([draw.number(0.4, 0.6), draw.number(0.1, 0.3), draw.number(0.1, 0.3)])
    B, C = (A + hinge).round(2), (A + hinge / 2 + out).round(2)
    return {"A": A, "B": B, "C": C, "speed": draw.number(0.3, 0.9)}


def _hatch_rate(A: Array, B: Array, C: Array, speed: float) -> Array:
    return (B - A) * speed / np.linalg.norm(so3.tilde(B - A) @ (C - A))


def _of_hatch(w: Array, v: Array) -> Twist:
    return Twist(np.concatenate((w, v)), of="h", wrt="s", frame="s")


def _hatch_twist(A: Array, w: Array, sign: int = 1) -> Twist:
    return _of_hatch(w, sign * so3.tilde(A) @ w)


def _draw_hatch(scene: Any, A: Array, B: Array, C: Array) -> None:
    velocity = np.cross(B - A, C - A)
    out = np.cross(velocity, B - A) / ((B - A) @ (B - A))
    scene.frame(name="s", size=0.4)
    scene.mesh([A, B, B + 1.15 * out, A + 1.15 * out], [[0, 1, 2], [0, 2, 3]], opacity=0.4)
    scene.rod(A, B, "highlight")
    scene.arrow(C, 0.45 * velocity / np.linalg.norm(velocity), "speed", "velocity")
    for name, point in zip("ABC", (A, B, C), strict=True):
        scene.point(point, f"${name}$")
        plumb_line(scene, point)


hatch = Problem(
    "hatch",
    r"""
    A hatch $\{h\}$ is hinged along the line through the points `A` and `B`, and has a handle at
    `C`, all given in $\{s\}$. It turns in the positive sense about the direction from $A$ to $B$,
    and the handle moves at `speed`.

    Find the hatch's spatial twist $\mathcal{V}_h^{s,s}$. Give it as an `rb.Twist`, with the frames
    named `"h"` and `"s"`.
    """,
    title="A hatch swings open",
    given=_hatch,
    picture=_draw_hatch,
    caption="Your hatch, its hinge, and the velocity of its handle.",
    answer=lambda A, B, C, speed: _hatch_twist(A, _hatch_rate(A, B, C, speed)),
    what="twist",
    points=2,
    reread=sections.TWISTS,
    mistakes=[
        Mistake(
            "v taken for the handle's velocity",
            "Your v is the velocity of the handle. The v of a spatial twist belongs to another "
            "point of the body, which need not lie on the hatch at all. Which one?",
            lambda A, B, C, speed: _of_hatch(
                w := _hatch_rate(A, B, C, speed), so3.tilde(w) @ (C - A)
            ),
        ),
        Mistake(
            "v taken for the hinge's velocity",
            "Your v is zero, as it would be if the hinge passed through the origin of {s}. Imagine "
            "the hatch large enough to reach that origin: does it move there?",
            lambda A, B, C, speed: _hatch_twist(A, _hatch_rate(A, B, C, speed), 0),
        ),
        Mistake(
            "cross product reversed",
            "Your ω is right and your v points the opposite way. Test your twist: it must leave "
            "the point A at rest.",
            lambda A, B, C, speed: _hatch_twist(A, _hatch_rate(A, B, C, speed), -1),
        ),
        Mistake(
            "radius not measured at right angles",
            "Your hatch turns too slowly. The handle circles the hinge line, not the point A: what "
            "is the radius of that circle?",
            lambda A, B, C, speed: _hatch_twist(
                A, (B - A) * speed / np.linalg.norm(B - A) / np.linalg.norm(C - A)
            ),
        ),
    ],
)


def _landing(draw: Draw) -> dict[str, Any]:
    return {
        "H_s_t": pose(draw.square_rotation(), draw.vector(3, 1, 3, 1)),
        "H_s_d": pose(draw.square_rotation(), draw.vector(3, 3.5, 6, 1)),
        "V_t_s_t": draw.vector(6, 0.3, 1.2, 1),
        "V_d_s_d": draw.vector(6, 0.3, 1.2, 1),
        "pad_t": draw.vector(3, 0.8, 2, 1),
    }


def _pad_rate(H_s_t: Array, H_s_d: Array, V_t_s_t: Array, V_d_s_d: Array, pad_t: Array) -> Array:
    H_d_t = inv(H_s_d) @ H_s_t
    return se3.point_velocity(Ad(H_d_t) @ V_t_s_t - V_d_s_d, se3.apply(H_d_t, pad_t))


def _pad_rate_if(name: str, change: Any) -> Any:
    return lambda **given: _pad_rate(**given | {name: change(given[name])})


landing = Problem(
    "landing",
    r"""
    A drone $\{d\}$ is to land on a ship's tender $\{t\}$, which rolls in the waves. You know the
    poses `H_s_d` and `H_s_t`, and the body twists `V_d_s_d` and `V_t_s_t`. The landing mark is
    fixed on the tender, at `pad_t` in $\{t\}$.

    The drone's camera measures the three coordinates of the mark in $\{d\}$. How fast do they
    change? Give a vector of three rates, in m/s.
    """,
    title="Landing on a moving deck",
    given=_landing,
    answer=_pad_rate,
    what="vector of rates",
    points=2,
    reread=sections.RELATIVE,
    mistakes=[
        Mistake(
            "observer's rotation ignored",
            "You subtract the drone's velocity, but leave out that it turns. To a camera that "
            "turns, even a point at rest seems to move.",
            _pad_rate_if("V_d_s_d", lambda V: V * [0, 0, 0, 1, 1, 1]),
        ),
        Mistake(
            "observer's motion ignored",
            "That is the mark's velocity relative to {s}, in the drone's axes. The camera sees "
            "motion relative to the drone.",
            _pad_rate_if("V_d_s_d", np.zeros_like),
        ),
        Mistake(
            "twists added",
            "You add the drone's twist where it has to be reversed. Chain the indices: tender "
            "relative to {s}, then {s} relative to the drone.",
            _pad_rate_if("V_d_s_d", np.negative),
        ),
        Mistake(
            "wrong point of the body",
            "That is how the origin of {t} moves in the camera. The mark is elsewhere on a body "
            "that turns.",
            _pad_rate_if("pad_t", np.zeros_like),
            reread=sections.TWISTS,
        ),
        Mistake(
            "twists of different frames subtracted",
            "You subtract the two body twists as they are given, but they are expressed in "
            "different frames. Bring them into one first.",
            lambda H_s_t, H_s_d, V_t_s_t, V_d_s_d, pad_t: se3.point_velocity(
                V_t_s_t - V_d_s_d, se3.apply(inv(H_s_d) @ H_s_t, pad_t)
            ),
            reread=sections.ADJOINT,
        ),
    ],
)


def _crane(R: Array, a: float, phi: float, r: float) -> tuple[Array, Array, Array]:
    """At θ = 0: the head's rotation, the boom's direction, and the head's position."""
    boom = np.cos(phi) * X + np.sin(phi) * Z
    return so3.rotation(-Y, phi) @ R, boom, a * X + Z + r * boom


def _crane_twist(
    _R: Array, a: float, phi: float, r: float, thetad: float, phid: float, rd: float
) -> Array:
    R, boom, head = _crane(_R, a, phi, r)
    v = thetad * head[0] * Y + phid * r * (boom[0] * Z - boom[2] * X) + rd * boom
    return np.concatenate((R.T @ (thetad * Z - phid * Y), R.T @ v))


def _draw_crane(scene: Any, _R: Array, a: float) -> None:
    _, boom, head = _crane(_R, a, 0, 1.3)
    hinge = a * X + Z
    scene.frame(name="s", size=0.4)
    scene.rod([0, 0, 0], Z, radius=0.05, opacity=0.4)
    scene.rod(Z, hinge, radius=0.05)
    scene.rod(hinge, hinge + 0.7 * boom, radius=0.04)
    scene.rod(hinge, head, radius=0.02, opacity=0.5)
    scene.rod(hinge - 0.09 * Y, hinge + 0.09 * Y, "highlight", radius=0.07)
    scene.arrow(1.3 * Z, 0.35 * Z, r"$\dot\theta$", "angular_velocity")
    scene.arrow(hinge, -0.5 * Y, r"$\dot\phi$", "angular_velocity")
    scene.segment(1.22 * Z, hinge + 0.22 * Z, "$a$", "ink")
    scene.segment(hinge + 0.22 * Z, head + 0.22 * Z, "$r$", "ink")
    for end in (Z, hinge, head):
        scene.segment(end, end + 0.28 * Z, dashed=True, width=0.5)
    scene.frame(pose(_R, head), "b", size=0.4)
    scene.camera(1.15, (0.8, 0, 0.8), azimuth=-55)


crane = Problem(
    "crane",
    r"""
    A crane slews by $\theta$ about the vertical axis of its mast. Its boom is hinged at the
    distance `a` from that axis and is raised by $\phi$ above the horizontal. The boom is a
    telescope of length $r$, and its head carries the frame $\{b\}$. The picture shows the crane at
    $\theta = \phi = 0$, where each axis of $\{b\}$ is parallel to one of $\{s\}$.

    Find the body twist $\mathcal{V}_b^{b,s}$ for any pose, as a list of six SymPy expressions. Use
    your number for $a$, and the symbols below: `thetad` is $\dot\theta$, and so on. Why does
    $\theta$ itself not appear?
    """,
    title="The head of a crane",
    given=lambda draw: {"a": draw.number(0.3, 0.7), "_R": draw.square_rotation()},
    symbols=lambda draw: (
        {"phi": draw.number(0.3, 1.2), "r": draw.number(1, 2)}
        | {name: draw.signed() for name in ("thetad", "phid", "rd")}
    ),
    picture=_draw_crane,
    caption="Your crane at θ = φ = 0, with the positive sense of each hinge.",
    answer=_crane_twist,
    what="twist",
    points=3,
    reread=sections.TWISTS,
    mistakes=[
        Mistake(
            "hinge offset ignored",
            "You put the boom's hinge on the mast's axis. How far from that axis is the head?",
            lambda **values: _crane_twist(**values | {"a": 0}),
        ),
        Mistake(
            "sense of a joint reversed",
            "In your twist, a positive `phid` lowers the boom. Apply the right-hand rule to the "
            "arrow in the picture.",
            lambda **values: _crane_twist(**values | {"phid": -values["phid"]}),
        ),
        Mistake(
            "axes of the wrong frame",
            "You have the motion right, in a frame at the head whose x axis runs along the boom. "
            "Your {b} is turned differently: look at the picture.",
            lambda **values: _crane_twist(**values | {"_R": np.eye(3)}),
        ),
        Mistake(
            "rotation transposed",
            "You turn the components into {b} with the transpose of the matrix that is needed.",
            lambda **values: _crane_twist(**values | {"_R": values["_R"].T}),
        ),
        Mistake(
            "body axes taken for fixed",
            "You express the twist in the axes that {b} has in the picture. They tilt with the "
            "boom.",
            lambda **v: (
                Ad(pose(v["_R"].T @ _crane(v["_R"], 0, v["phi"], 0)[0])) @ _crane_twist(**v)
            ),
        ),
    ],
)


def _markers(draw: Draw) -> dict[str, Array]:
    V, centre = draw.vector(6), draw.vector()
    points = centre + draw.rotation() * draw.vector(3, 0.3, 0.8)[:, None]
    return {"points": points, "velocities": V[3:] + points @ so3.tilde(V[:3]).T}


def _twist_of_markers(points: Array, velocities: Array) -> Array:
    rows = np.concatenate([np.hstack((-so3.tilde(point), np.eye(3))) for point in points])
    return np.linalg.lstsq(rows, velocities.ravel())[0]


def _with_v(V: Array, v: Array) -> Array:
    return np.concatenate((V[:3], v))


_MARKER_FOR_V = (
    "Your ω is right, but your v is the velocity of a point among the markers. A spatial twist "
    "asks for that of the body's point at the origin of {s}."
)

markers = Problem(
    "markers",
    r"""
    A motion-capture system tracks three markers on a rigid body. They do not lie on one line. It
    reports their positions and their velocities in $\{s\}$, as two 3×3 arrays with one row for each
    marker.

    Write a function that returns the body's spatial twist $(\omega, v)$, as an array of six
    numbers. You may take the measurements as exact.
    """,
    title="A twist from three markers",
    inputs=_markers,
    answer=_twist_of_markers,
    what="twist",
    points=3,
    reread=sections.TWISTS,
    mistakes=[
        Mistake(
            "v taken for a marker's velocity",
            _MARKER_FOR_V,
            lambda points, velocities: _with_v(
                _twist_of_markers(points, velocities), velocities[0]
            ),
        ),
        Mistake(
            "v taken for a marker's velocity",
            _MARKER_FOR_V,
            lambda points, velocities: _with_v(
                _twist_of_markers(points, velocities), velocities.mean(axis=0)
            ),
        ),
        Mistake(
            "cross product reversed",
            "Your ω points the opposite way. When you take ω out of ω × r as the unknown, the "
            "order of the factors changes.",
            lambda points, velocities: _twist_of_markers(-points, velocities),
        ),
        Mistake(
            "only two markers used",
            "You use only the first two markers. They cannot tell how fast the body spins about "
            "the line through them.",
            lambda points, velocities: _twist_of_markers(points[:2], velocities[:2]),
        ),
    ],
)


def _two_sensors(draw: Draw) -> dict[str, Array]:
    twists_b = np.hstack((draw.rotation() * draw.vector()[:, None], draw.vector(9).reshape(3, 3)))
    return {"twists_a": twists_b @ Ad(draw.pose()).T, "twists_b": twists_b}


def _mounting(twists_a: Array, twists_b: Array) -> Array:
    to_a = np.linalg.inv(twists_a[:, :3].T)
    R = np.linalg.inv(twists_b[:, :3].T @ to_a)
    return pose(R, so3.untilde((twists_a[:, 3:].T - R @ twists_b[:, 3:].T) @ to_a))


def _with_offset(H: Array, change: Any) -> Array:
    return pose(H[:3, :3], change(*se3.split(H)))


mounting = Problem(
    "mounting",
    r"""
    Two sensors $\{a\}$ and $\{b\}$ are bolted to one vehicle, and nobody wrote down where. Each
    measures its own body twist. You have the readings of three instants, as two 3×6 arrays with one
    twist in each row. The three angular velocities are linearly independent.

    Write a function that returns $H_b^a$. Start from the relation between two simultaneous
    readings, and look at its angular half first. You may take the readings as exact.
    """,
    title="Where is the second sensor?",
    inputs=_two_sensors,
    answer=_mounting,
    what="pose",
    points=4,
    reread=sections.ADJOINT,
    mistakes=[
        Mistake(
            "sign of the offset",
            "Your rotation is right and your offset points the opposite way. When you take the "
            "unknown out of a cross product, mind the order of the factors.",
            lambda **v: _with_offset(_mounting(**v), lambda R, xi: -xi),
        ),
        Mistake(
            "offset in the other frame's axes",
            "Your offset is the right arrow in the wrong axes. In which frame is the last column "
            "of this pose expressed?",
            lambda **v: _with_offset(_mounting(**v), lambda R, xi: R.T @ xi),
        ),
    ],
)

invariants = Problem(
    "invariants",
    r"""
    A twist $(\omega, v)$ is expressed in another frame by the adjoint.

    1. Show that $\omega \cdot \omega$ and $\omega \cdot v$ are the same in every frame.
    2. Show by an example that $v \cdot v$ is not. Among all frames, what is its least value, and
       where must the origin lie to reach it?
    3. A controller stops a robot when the norm of its spatial twist, as a vector of six numbers,
       passes a limit. Give two reasons why this is a poor rule.
    """,
    title="What every observer agrees on",
    points=3,
)

SET = ProblemSet(
    "twists",
    "Homework 1: Twists and adjoints",
    [camera, hatch, landing, crane, markers, mounting, invariants],
    introduction="""
    This set goes with lectures [01](../01_frames_and_kinematics.ipynb) and
    [02](../02_twists_and_the_adjoint.ipynb). It starts with reading frames off a picture, and ends
    with finding a pose from velocities alone. Whenever you are unsure, write out all the indices.
    """,
)
