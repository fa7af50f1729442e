"""Ready mechanisms with closed loops. The planar ones stand in the upright x-z plane, where a
positive angle turns x towards z. Their links are thin rods along x, of 1 kg for each metre."""

import numpy as np

from rbdlab import inertia, se3, shapes, so3
from rbdlab.models import HUB, X, Y, Z, limb
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import ArrayLike, Number
from rbdlab.tree import joints
from rbdlab.tree.cuts import close_loop
from rbdlab.tree.link import Link
from rbdlab.tree.model import Model


def _rod(name: str, parent: str | None, origin: ArrayLike, length: Number) -> Link:
    length = checks.positive(length, f"the length of the {name}")
    return limb(name, parent, joints.revolute(-Y), origin, length, X * length, 0)


def _bearing(name: str, at: ArrayLike) -> Link:
    return Link(name, origin=at, shapes=[shapes.box([0.14, 0.1, 0.08], -0.04 * Z, HUB)])


def four_bar(
    crank: Number = 0.4, coupler: Number = 1.1, rocker: Number = 0.8, ground: Number = 1
) -> Model:
    """The chain "crank", "coupler", "rocker", whose "tip" is pinned to an "anchor" along x.

    Each angle is relative to the link before. The default crank can turn all the way round.
    """
    links = [
        _bearing("base", 0 * X),
        _bearing("anchor", X * ground),
        _rod("crank", None, 0 * X, crank),
        _rod("coupler", "crank", X * crank, coupler),
        _rod("rocker", "coupler", X * coupler, rocker),
        Link("tip", "rocker", origin=X * rocker),
    ]
    return close_loop(Model(links, name="four-bar"), "anchor", "tip")


def slider_crank(crank: Number = 0.3, rod: Number = 0.9, piston: Number = 1) -> Model:
    """An engine: a "crank" and a "rod", pinned to a "piston" of this mass that slides along x."""
    block, slide = [0.2, 0.14, 0.14], joints.prismatic(X)
    links = [
        _bearing("base", 0 * X),
        _rod("crank", None, 0 * X, crank),
        _rod("rod", "crank", X * crank, rod),
        Link("tip", "rod", origin=X * rod),
        Link("piston", None, slide, inertia=inertia.box(piston, block), shapes=[shapes.box(block)]),
    ]
    return close_loop(Model(links, name="slider-crank"), "tip", "piston")


def double_four_bar() -> Model:
    """IFToMM's benchmark: three cranks and two couplers of 1 m, which make two parallelograms.

    With the cranks at the angle a above x, q is (a, -a, 0, a, a).
    """
    links = [
        *(_bearing(f"base{i + 1}", i * X) for i in range(3)),
        _rod("crank1", None, 0 * X, 1),
        _rod("coupler1", "crank1", X, 1),
        _rod("coupler2", "coupler1", X, 1),
        _rod("crank2", None, X, 1),
        _rod("crank3", None, 2 * X, 1),
        *(Link(f"{k}_tip", k, origin=X) for k in ("coupler1", "coupler2", "crank2", "crank3")),
    ]
    model = close_loop(Model(links, name="double four-bar"), "crank2_tip", "coupler1_tip")
    return close_loop(model, "crank3_tip", "coupler2_tip")


def bennett(length: float = 0.5, twists: tuple[float, float] = (0.6, 1.1)) -> Model:
    """Bennett's linkage: four hinges, no two of them parallel, that move though they should not.

    Opposite links are alike, and each link's length is in proportion to the sine of its twist.
    The hinges are "link1" to "link3" and the cut between "anchor" and "tip".
    """
    lengths = length * np.sin(twists) / np.sin(twists[0])
    first, second = (
        se3.pose(so3.rotation(X, a), X * l) for a, l in zip(twists, lengths, strict=True)
    )
    hinge, (a, b) = joints.revolute(Z), lengths
    links = [
        limb("anchor", None, joints.fixed(), se3.inv(second), b, X * b, 0.012),
        limb("link1", None, hinge, 0 * X, a, X * a, 0.02),
        limb("link2", "link1", hinge, first, b, X * b, 0.02),
        limb("link3", "link2", hinge, second, a, X * a, 0.02),
        Link("tip", "link3", origin=first),
    ]
    return close_loop(Model(links, name="Bennett's linkage"), "anchor", "tip", "hinge", Z)
