"""Ready robots with a free root, which `rbdlab.models` offers with the others."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from rbdlab import inertia, se3, shapes, so3
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, Number, cos, sin, where
from rbdlab.shapes import Shape, bar, box, sphere
from rbdlab.tree import joints
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model

Jet: TypeAlias = tuple[Number, Number, Number]  # a value and its first two derivatives in time

X, Y, Z = np.eye(3)
GINGER, CREAM, PINK = (0.87, 0.52, 0.2, 1.0), (0.98, 0.9, 0.78, 1.0), (0.9, 0.45, 0.5, 1.0)
DARK, FOIL, CELLS = (0.2, 0.22, 0.27, 1.0), (0.85, 0.68, 0.25, 1.0), (0.2, 0.33, 0.65, 1.0)
METAL = (0.68, 0.72, 0.78, 1.0)


def cat() -> Model:
    """A cat of 4 kg that looks along x, with its feet towards -z.

    The root is the hind half, "hips", with its origin at the waist. There the joints "arch"
    (about y) and "sway" (about z) bend the front half, "chest".
    """
    tail = np.array([[-0.22, 0, 0.02], [-0.29, 0, 0.04], [-0.34, 0, 0.09], [-0.35, 0, 0.17]])
    hind = [*_half(-1), *_rounded(tail, 0.011, GINGER), sphere(0.014, tail[-1], CREAM)]
    front = [*_half(1), sphere(0.058, [0.265, 0, 0.055], GINGER)]
    face = [sphere(0.026, [0.308, 0, 0.038], CREAM), sphere(0.008, [0.332, 0, 0.047], PINK)]
    for y in -1, 1:
        ear = se3.pose(so3.from_rpy(np.pi / 4 - 0.4 * y, 0, 0.5 * y), [0.262, 0.028 * y, 0.105])
        face += [
            box([0.016, 0.048, 0.048], ear, GINGER),
            sphere(0.009, [0.311, 0.023 * y, 0.073], DARK),
        ]
        face += [bar([0.322, 0, 0.038], [0.325, 0.075 * y, z], 0.001, DARK) for z in (0.025, 0.048)]
    links = [
        Link("hips", None, joints.free(), inertia=_uniform(2, hind), shapes=hind),
        Link("waist", "hips", joints.revolute(Y), joint_name="arch"),
        Link(
            "chest",
            "waist",
            joints.revolute(Z),
            inertia=_uniform(2, front),
            shapes=front + face,
            joint_name="sway",
        ),
    ]
    return Model(links, name="cat")


def cat_wriggle(bend: Number = 1.125, duration: Number = 0.5) -> dict[str, Callable[[Number], Jet]]:
    """The `prescribed` motions with which the cat turns over, and ends as straight as it began.

    It curls up by the angle `bend`, swings the bend once around, and stretches out again.
    """
    bend, T = checks.number(bend, "bend"), checks.positive(duration, "duration")

    def bent(t: Number, lag: float) -> Jet:
        r, rd, rdd = bend * (_ramp(t, 0, 0.2 * T) - _ramp(t, 0.8 * T, T))
        a, ad, add = 2 * np.pi * _ramp(t, 0.2 * T, 0.8 * T)
        c, s = cos(a - lag), sin(a - lag)  # r and a never change at the same time
        return r * c, rd * c - r * ad * s, (rdd - r * ad * ad) * c - r * add * s

    return {"arch": lambda t: bent(t, 0), "sway": lambda t: bent(t, np.pi / 2)}


def satellite(mass: Number = 60) -> Model:
    """A "bus" of that mass, without gravity. Its arm of 18 kg has the joints "waist", "shoulder"
    and "elbow", and ends in "tip". At q = 0 the arm points along x."""
    hull = [box([0.7, 0.6, 0.6], color=FOIL)]
    trim = [bar(-0.5 * Y, 0.5 * Y, 0.02, METAL), bar(-0.3 * X, -0.47 * X, 0.1, DARK)]
    trim += [box([0.45, 0.28, 0.015], y * Y, CELLS) for y in (-0.89, -0.59, 0.59, 0.89)]
    I = 0.95 * _uniform(1, hull) + 0.05 * _uniform(1, trim[2:])
    links = [Link("bus", None, joints.free(), inertia=I * mass, shapes=hull + trim)]
    for name, joint, axis, origin, end, m in (
        ("column", "waist", Z, 0.2 * X + 0.3 * Z, 0.2 * Z, 4),
        ("upper_arm", "shoulder", -Y, 0.2 * Z, 0.7 * X, 8),
        ("forearm", "elbow", -Y, 0.7 * X, 0.6 * X, 6),
    ):
        drawn = [bar([0, 0, 0], end, 0.04, METAL), bar(-0.06 * axis, 0.06 * axis, 0.06, DARK)]
        hinge, I = joints.revolute(axis), _uniform(m, drawn[:1])
        links.append(Link(name, links[-1].name, hinge, origin, I, shapes=drawn, joint_name=joint))
    claw = [box([0.1, 0.015, 0.05], [-0.02, y, 0], DARK) for y in (-0.045, 0.045)]
    tip = Link("tip", "forearm", origin=0.65 * X, shapes=claw)
    return Model([*links, tip], gravity=[0, 0, 0], name="satellite")


def _half(x: int) -> list[Shape]:
    """Half a trunk and two legs, from the waist along x or against it."""
    parts = _rounded(np.outer([0, 0.18 * x], X), 0.055, GINGER)
    for y in -0.032, 0.032:
        paw = [0.19 * x, y, -0.15]
        parts += [bar([0.17 * x, y, -0.02], paw, 0.015, GINGER), sphere(0.019, paw, CREAM)]
    return parts


def _rounded(points: Array, radius: float, color: shapes.Color) -> list[Shape]:
    bars = [bar(a, b, radius, color) for a, b in zip(points[:-1], points[1:], strict=True)]
    return bars + [sphere(radius, point, color) for point in points]


def _uniform(mass: Number, parts: Sequence[Shape]) -> Array:
    """The inertia of solids of one density, which have that mass together."""
    I = np.zeros((6, 6))
    for part in parts:
        r = part.size[0]
        if part.kind == "box":
            own = inertia.box(np.prod(part.size), part.size)
        elif part.kind == "cylinder":
            own = inertia.cylinder(np.pi * r**2 * part.size[1], *part.size)
        else:
            own = inertia.sphere(4 / 3 * np.pi * r**3, r)
        I = I + inertia.transform(part.pose, own)
    return I * (mass / I[5, 5])


def _ramp(t: Number, start: Number, end: Number) -> Array:
    """From 0 to 1 between two times, with no jump in the acceleration; and both derivatives."""
    T = end - start
    u = where(t < start, 0, where(t > end, 1, (t - start) / T))
    w = 2 * np.pi
    return np.array([u - sin(w * u) / w, (1 - cos(w * u)) / T, w * sin(w * u) / T**2])
