"""What the links of a URDF look like: their geometry and materials."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from rbdlab import se3, shapes, so3
from rbdlab.files.elements import Element, listed
from rbdlab.numerics.anynumber import Array
from rbdlab.shapes import Color, Shape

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
    """Reads the shapes of one robot's links, and keeps the addresses of meshes that are missing."""

    def __init__(self, robot: Element, find: Callable[[str], Path | None]) -> None:
        links = robot.all("link")
        visuals = [visual for link in links for visual in link.all("visual")]
        self.tag = "visual" if visuals else "collision"
        self.find = cache(find)
        self.missing: dict[str, None] = {}
        self.colors: dict[str, Color] = {}
        for material in [*robot.all("material"), *(m for v in visuals for m in v.all("material"))]:
            if (name := material.attributes.get("name")) and (color := _color(material)):
                self.colors.setdefault(name, color)

    def of(self, link: Element) -> list[Shape]:
        """The shapes of a link. A robot with no <visual> at all shows its <collision>."""
        return [shape for visual in link.all(self.tag) for shape in self._shapes(visual)]

    def _shapes(self, visual: Element) -> list[Shape]:
        geometry = visual.expect(("origin", "geometry", "material")).required("geometry")
        solid = next((child for child in geometry.children if child.tag in _SOLIDS), None)
        if solid is None:
            raise geometry.error(f"must hold one of {listed(_SOLIDS)}")
        H, color = origin(visual), None
        for material in visual.all("material")[:1]:
            color = _color(material) or self.colors.get(material.attributes.get("name", ""))
        if solid.tag == "mesh":
            address = solid.expect(attributes=("filename", "scale")).text("filename")
            uniform = len(solid.attributes.get("scale", "").split()) == 1
            scale = [solid.number("scale")] * 3 if uniform else solid.numbers("scale", 3, (1, 1, 1))
            if file := self.find(address):
                return [Shape("mesh", tuple(scale), H, color, file)]
            self.missing[address] = None
            return []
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
    rgba = np.array(colors[0].numbers("rgba", 4))
    if rgba[:3].max() > 2:  # written from 0 to 255, with the opacity on either scale
        rgba /= [255, 255, 255, 255 if rgba[3] > 1 else 1]
    r, g, b, a = rgba.clip(0, 1).tolist()
    return r, g, b, a
