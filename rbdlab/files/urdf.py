"""Robots from URDF, the format of ROS."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from rbdlab import inertia
from rbdlab.errors import ModelError, ModelWarning
from rbdlab.files.addresses import Finder
from rbdlab.files.elements import Element, listed, parse
from rbdlab.files.urdf_shapes import Looks, origin
from rbdlab.numerics.anynumber import Array
from rbdlab.tree import joints
from rbdlab.tree.link import Link, Mimic
from rbdlab.tree.model import MAX_LINKS, Model

PathLike: TypeAlias = str | os.PathLike[str]

_WITH_AXIS = {
    "revolute": joints.revolute,
    "continuous": joints.revolute,
    "prismatic": joints.prismatic,
    "planar": joints.planar,
}
_WITHOUT_AXIS = {"fixed": joints.fixed, "floating": joints.free, "spherical": joints.spherical}
_NO_LIMIT = 1e9  # Gazebo writes ±1e16 for a joint that has none


def load_urdf(
    path: PathLike,
    floating: bool = False,
    mimic: bool = True,
    *,
    packages: PathLike | Iterable[PathLike] = (),
) -> Model:
    """The robot in a URDF file, or in its text. One that cannot be right raises `ModelError`.

    The root link is fixed to the ground, or, if `floating`, free to move. With `mimic=False`, a
    joint that follows another gets a coordinate of its own. Meshes are looked for around the file,
    and first in the folders `packages`. Impossible inertias and missing meshes give a warning.

    >>> load_urdf('''<robot name="wheel"> <link name="fork"/> <link name="rim"/>
    ...   <joint name="axle" type="continuous"> <parent link="fork"/> <child link="rim"/> </joint>
    ... </robot>''').joint_names
    ['axle']
    """
    text = path if isinstance(path, str) and path.lstrip().startswith("<") else None
    folders = [packages] if isinstance(packages, (str, os.PathLike)) else packages
    places = ("URDF" if text else path, *folders)
    file, *roots = (Path(os.path.abspath(Path(place).expanduser())) for place in places)
    try:
        robot = _robot(text or file)
        looks = Looks(robot, Finder(file.parent, roots).find)
        links = looks.with_stand_ins(_links(robot, looks))
        links, leaderless = _settle_mimics(_set_free(links) if floating else links, mimic)
        model = Model(links, name=robot.attributes.get("name", file.stem))
    except OSError as error:
        raise ModelError(f"cannot read {file}: {error.strerror}") from error
    except ModelError as error:
        raise ModelError(f"{file.name}: {error}") from None

    defects = {k.name: inertia.defect(k.inertia) for k in links if k.inertia.any()}
    for doubt in _doubts({k: why for k, why in defects.items() if why}, leaderless, looks.missing):
        warnings.warn(f"{file.name}: {doubt}", ModelWarning, stacklevel=2)
    return model


def _doubts(
    defects: dict[str, str], leaderless: list[str], missing: dict[str, None]
) -> Iterable[str]:
    """One paragraph for each kind of flaw, however often the file has it."""
    if defects:
        (first, why), *others = defects.items()
        rest = [repr(name) for name, _ in others]
        more = f" Also impossible: {listed(rest, 20)}." if rest else ""
        yield (
            f"the inertia of link {first!r} is physically impossible: {why}.{more}"
            " The numbers are used as they are."
        )
    if leaderless:
        yield f"a mimic joint is free if its leader is no moving joint: {listed(leaderless)}."
    if missing:
        yield (
            f"found no mesh for {listed(missing, 3)}. The dynamics do not need meshes."
            " If they are elsewhere, name their folder: load_urdf(path, packages=FOLDER)."
        )


def _robot(source: Path | str) -> Element:
    robot = parse(source)
    if robot.tag != "robot":
        other = {"sdf": "SDFormat", "mujoco": "MJCF", "html": "a web page"}.get(robot.tag)
        raise robot.error(f"begins {other or 'another format'}. A URDF begins with <robot>")
    count = len(robot.expect(("link", "joint", "material")).all("link"))
    if not 0 < count <= MAX_LINKS:
        raise robot.error(
            f"has {count:,} links, and the limit is {MAX_LINKS:,}" if count else "has no <link>"
        )
    return robot


def _by_name(elements: list[Element]) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in elements:
        if (first := named.setdefault(element.text("name"), element)) is not element:
            raise element.error(f"has the same name as the one in line {first.line}")
    return named


def _links(robot: Element, looks: Looks) -> list[Link]:
    """The root, then the other links in the order of their joints."""
    links = _by_name(robot.all("link"))
    joint_to: dict[str, Element] = {}
    parents: dict[str, str] = {}
    for joint in _by_name(robot.all("joint")).values():
        joint.expect(("parent", "child", "origin", "axis", "limit", "dynamics", "mimic"))
        parent, child = (_link_name(joint.required(end), links) for end in ("parent", "child"))
        if child in joint_to:
            raise joint.error(
                f"leads to link {child!r}, and so does {joint_to[child].owner}: that makes a cycle."
                " A URDF is a tree. Leave one joint out, and close the loop with rb.close_loop"
            )
        joint_to[child], parents[child] = joint, parent
    roots = [name for name in links if name not in joint_to]
    if len(roots) > 1:
        raise ModelError(
            f"a robot has one root, but no joint leads to the links {listed([*map(repr, roots)])}"
        )
    if cycle := _cycle(parents):
        raise ModelError(
            f"the links {listed([*map(repr, cycle)])} form a cycle, through"
            f" {listed([joint_to[name].owner for name in cycle])}. A URDF is a tree"
        )
    return [
        Link(
            name,
            parents.get(name),
            inertia=_inertia(links[name]),
            shapes=looks.of(links[name]),
            **(_joint(joint_to[name]) if name in joint_to else {}),
        )
        for name in [*roots, *joint_to]
    ]


def _link_name(end: Element, links: dict[str, Element]) -> str:
    if (name := end.text("link")) not in links:
        alike = [f" Did you mean {k!r}?" for k in links if k.lower() == name.lower()]
        raise end.error(f"names the link {name!r:.80}, which does not exist.{''.join(alike[:1])}")
    return name


def _cycle(parents: dict[str, str]) -> list[str]:
    """Links that are their own ancestors, if there are any."""
    rooted: set[str] = set()
    for name in parents:
        way: dict[str, int] = {}
        while name in parents and name not in rooted:
            if name in way:
                return list(way)[way[name] :]
            way[name], name = len(way), parents[name]
        rooted.update(way)
    return []


def _inertia(link: Element) -> Array:
    """In the link's frame. The file gives it about the centre of mass, in the axes of <origin>."""
    for stray in link.all("mass"):
        raise stray.error("belongs inside <inertial>")
    if not link.expect(("inertial", "visual", "collision")).all("inertial"):
        return np.zeros((6, 6))
    inertial = link.required("inertial").expect(("origin", "mass", "inertia"))
    m, H = inertial.required("mass").nonnegative("value"), origin(inertial)
    tensor = inertial.required("inertia")
    xx, xy, xz, yy, yz, zz = map(tensor.number, ("ixx", "ixy", "ixz", "iyy", "iyz", "izz"))
    R, J = H[:3, :3], np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    return inertia.from_com(m, H[:3, 3], R @ J @ R.T)


def _joint(element: Element) -> dict[str, Any]:
    """The arguments of `Link` that come from its joint."""
    kind = element.text("type").lower()
    if kind in _WITH_AXIS:
        axis = element.optional("axis")
        if not any(xyz := axis.only("xyz").numbers("xyz", 3, (1, 0, 0))):
            raise axis.error("is zero, and so has no direction")
        joint = _WITH_AXIS[kind](xyz)
    elif kind in _WITHOUT_AXIS:
        joint = _WITHOUT_AXIS[kind]()
    else:
        kinds = listed([*_WITH_AXIS, *_WITHOUT_AXIS], 7)
        raise element.error(f"has the type {kind!r:.40}, and the types are {kinds}")
    arguments = {"joint": joint, "origin": origin(element), "joint_name": element.text("name")}
    if kind == "fixed":
        return arguments
    dynamics = element.optional("dynamics").expect(attributes=("damping", "friction"))
    dynamics.number("friction", 0)
    limits = _limits(element.optional("limit"))
    return arguments | {
        "damping": dynamics.nonnegative("damping", 0),
        "limits": limits if kind in ("revolute", "prismatic") else None,
        "mimic": _mimic(element.required("mimic")) if element.all("mimic") else None,
    }


def _limits(limit: Element) -> tuple[float, float] | None:
    """Exporters write an empty range, or a vast one, where they know of no limits."""
    names = ("lower", "upper", "effort", "velocity")
    lower, upper, *_ = (limit.expect(attributes=names).number(k, 0, infinite=True) for k in names)
    return (lower, upper) if -_NO_LIMIT < lower < upper < _NO_LIMIT else None


def _mimic(mimic: Element) -> Mimic:
    mimic.expect(attributes=("joint", "multiplier", "offset"))
    return Mimic(mimic.text("joint"), mimic.number("multiplier", 1), mimic.number("offset", 0))


def _set_free(links: list[Link]) -> list[Link]:
    """The links with a free root, unless the file already hangs its robot on a floating joint."""
    root, *others = links
    kinds = [link.joint.kind for link in others if link.parent == root.name]
    if kinds == ["free"] and not root.inertia.any():
        return links
    name, taken = "root_joint", {link.joint_name for link in others}
    while name in taken:
        name += "_"
    return [replace(root, joint=joints.free(), joint_name=name), *others]


def _settle_mimics(links: list[Link], mimic: bool) -> tuple[list[Link], list[str]]:
    """The links with the mimics that hold, and a list of those that have no joint to follow."""
    moving = {link.joint_name for link in links if link.joint.nq}
    settled, leaderless = [], []
    for link in links:
        if link.mimic and not (mimic and link.mimic.leader in moving):
            leaderless.append(f"{link.joint_name!r} mimics {link.mimic.leader!r}")
            link = replace(link, mimic=None)
        settled.append(link)
    return settled, leaderless if mimic else []
