"""A student's own three-joint arm, whose layout is to be read off a picture."""

from typing import Any

import numpy as np

from rbdlab import inertia
from rbdlab.learn.draw import Draw
from rbdlab.numerics.anynumber import Array
from rbdlab.tree import joints
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model

X, Y, Z = np.eye(3)
G = 9.81
SHOULDER = np.array([0, 0.6, 0.5])  # where the picture mounts the arm
CAPTION = "Your arm at q = 0. Every rod and every joint axis is parallel to an axis of {s}."


def own_arm(draw: Draw) -> dict[str, Any]:
    """Three rods at right angles, each on a hinge across it. The first two hinges are level."""
    level = draw.shuffled([draw.choice((-1, 1)) * X, draw.choice((-1, 1)) * Y])
    rods = draw.choice([[Z, *level], [level[0], Z, level[1]], [*level, Z]])
    axes = []
    for i, rod in enumerate(rods):
        across = [axis for axis in (X, Y, Z)[: 2 + (i == 2)] if not axis @ rod]
        axis = draw.choice((-1, 1)) * draw.choice(across)
        is_hidden = i > 0 and axis @ rods[i - 1] < 0  # its arrow would lie inside the rod before
        axes.append(-axis if is_hidden else axis)
    return {
        "lengths": np.array([draw.number(0.45, 0.7) for _ in rods]),
        "masses": np.array([draw.number(low, low + 1.5, 1) for low in (3, 2, 1.5)]),
        "_rods": np.array(rods),
        "_axes": np.array(axes),
    }


def arm_model(lengths: Array, masses: Array, rods: Array, axes: Array) -> Model:
    """Of uniform thin rods."""
    links, parent, origin = [], None, np.zeros(3)
    for i, (m, end, axis) in enumerate(zip(masses, rods * lengths[:, None], axes, strict=True), 1):
        I = inertia.rod(m, [0, 0, 0], end)
        links.append(Link(f"rod{i}", parent, joints.revolute(axis), origin, I))
        parent, origin = f"rod{i}", end
    return Model(links, name="arm")


def draw_arm(scene: Any, lengths: Array, _rods: Array, _axes: Array) -> Array:
    """Returns where the tip is."""
    corners = SHOULDER + np.cumsum([np.zeros(3), *(_rods * lengths[:, None])], axis=0)
    scene.frame(name="s", size=0.35)
    scene.rod(SHOULDER * [1, 1, 0], SHOULDER, "grey", radius=0.04, opacity=0.5)
    for i, axis in enumerate(_axes):
        start, end = corners[i : i + 2]
        scene.rod(start, end, radius=0.02)
        scene.rod(start - 0.06 * axis, start + 0.06 * axis, "highlight", radius=0.04)
        scene.arrow(start, 0.33 * axis, f"joint {i + 1}", "highlight")
        plumb_line(scene, end)
    scene.point(corners[3], "tip")
    scene.camera(azimuth=-55, elevation=25)
    return corners[3]


def plumb_line(scene: Any, point: Array) -> None:
    """Shows above which spot of the floor a point is."""
    scene.segment(point, point * [1, 1, 0], "", "grey", dashed=True, width=0.5)
    scene.point(point * [1, 1, 0], "", "grey", radius=0.012)
