"""What the links of a URDF look like: their geometry and materials."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from rbdlab import se3, shapes, so3
from rbdlab.files.elements import Element
from rbdlab.numerics.anynumber import Array
from rbdlab.shapes import Color, Shape
from rbdlab.tree.link import Link

_SOLIDS = ("box", "cylinder", "sphere", "capsule", "mesh")


def origin(parent: Element) -> Array:
    """The pose that the <origin> of a joint, an inertial or a visual states."""
    element = parent.optional("origin").only("xyz", "rpy", "quat_xyzw")
    xi, R = element.numbers("xyz", 3, (0, 0, 0)), np.eye(3)
    if "quat_xyzw" in element.attributes:
        if "rpy" in element.attributes:
            raise element.error("has both rpy and quat_xyzw. Keep one of them")
        if not any(xyzw := element.numbers("quat_xyzw", 4)):
            raise element.error("quat_xyzw must not be zero")
        R = so3.from_quaternion(np.divide(xyzw, np.abs(xyzw).max()))
    elif any(rpy := element.numbers("rpy", 3, (0, 0, 0))):
        R = so3.from_rpy(*rpy)
    return se3.pose(R, xi)


class Looks:
    """Reads the shapes of one robot's links, and notes the meshes and solids that are missing."""

    def __init__(self, robot: Element, find: Callable[[str], Path | None]) -> None:
        links = robot.all("link")
        visuals = [visual for link in links for visual in link.all("visual")]
        self.tag = "visual" if visuals else "collision"
        self.find = cache(find)
        self.missing: dict[str, None] = {}
        self._lacking: set[str] = set()
        self.colors: dict[str, Color] = {}
        for material in [*robot.all("material"), *(m for v in visuals for m in v.all("material"))]:
            if (name := material.attributes.get("name")) and (color := _color(material)):
                self.colors.setdefault(name, color)

    def of(self, link: Element) -> list[Shape]:
        """The shapes of a link. A robot with no <visual> at all shows its <collision>."""
        return [shape for visual in link.all(self.tag) for shape in self._shapes(visual, link)]

    def with_stand_ins(self, links: list[Link]) -> list[Link]:
        """The links, with sticks from joint to joint for those that have lost all their shapes."""
        if not self.missing:
            return links
        ends = defaultdict(list)
        for link in links:
            if link.origin[:3, 3].any():
                ends[link.parent].append(link.origin[:3, 3])
        radius = 0.06 * max((np.linalg.norm(x) for xs in ends.values() for x in xs), default=0.3)

        def sticks(link: Link) -> Link:
            bars = (shapes.bar([0, 0, 0], end, radius / 2) for end in ends[link.name])
            return replace(link, shapes=[shapes.sphere(radius), *bars])

        return [sticks(k) if k.name in self._lacking and not k.shapes else k for k in links]

    def _lose(self, what: str, link: Element) -> list[Shape]:
        self.missing[what] = None
        self._lacking.add(link.text("name"))
        return []

    def _shapes(self, visual: Element, link: Element) -> list[Shape]:
        geometry = visual.expect(("origin", "geometry", "material")).optional("geometry")
        solid = next(iter(geometry.expect(_SOLIDS).children), None)
        if solid is None or solid.attributes.get("filename") == "":  # how exporters write "none"
            return []
        if solid.tag not in _SOLIDS:
            return self._lose(f"<{solid.tag}>", link)
        H, color = origin(visual), None
        for material in visual.all("material")[:1]:
            color = _color(material) or self.colors.get(material.attributes.get("name", ""))
        if solid.tag == "mesh":
            address = solid.expect(attributes=("filename", "scale")).text("filename")
            uniform = len(solid.attributes.get("scale", "").split()) == 1
            scale = [solid.number("scale")] * 3 if uniform else solid.numbers("scale", 3, (1, 1, 1))
            if file := self.find(address):
                return [Shape("mesh", tuple(scale), H, color, file)]
            return self._lose(address, link)
        if solid.tag == "box":
            return [shapes.box(np.abs(solid.numbers("size", 3)), H, color)]
        radius = solid.nonnegative("radius")
        if solid.tag == "sphere":
            return [shapes.sphere(radius, H, color)]
        length = solid.nonnegative("length")
        ends = (-length / 2, length / 2) if solid.tag == "capsule" else ()
        caps = [shapes.sphere(radius, H @ se3.translation([0, 0, z]), color) for z in ends]
        return [shapes.cylinder(radius, length, H, color), *caps]


def _color(material: Element) -> Color | None:
    colors = [color for color in material.all("color") if "rgba" in color.attributes]
    if not colors:
        return None
    n = 3 if len(colors[0].text("rgba").split()) == 3 else 4
    rgba = np.array([*colors[0].numbers("rgba", n), 1][:4])
    if rgba[:3].max() > 2:  # written from 0 to 255, with the opacity on either scale
        rgba /= [255, 255, 255, 255 if rgba[3] > 1 else 1]
    r, g, b, a = rgba.clip(0, 1).tolist()
    return r, g, b, a
