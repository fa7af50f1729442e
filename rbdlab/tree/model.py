"""A tree of links, and the numbered bodies that the algorithms walk over."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from rbdlab import inertia
from rbdlab.errors import ModelError
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, array, tidy, zeros
from rbdlab.tree import joints
from rbdlab.tree.link import Link, Mimic

GROUND = -1
MAX_LINKS = 20_000


@dataclass(frozen=True, eq=False)
class Body:
    """A moving link, together with all that is welded to it."""

    name: str
    parent: int  # a smaller index into model.bodies, or GROUND
    joint: joints.Joint
    origin: Array
    I: Array
    q: slice  # the joint's place in q
    v: slice  # its place in qd, qdd and tau; a mimic joint shares both with its leader
    damping: Number

    def pose_in_parent(self, q_joint: Array) -> Array:
        """H_p_i, the pose of this body in its parent."""
        return self.origin @ self.joint.pose(q_joint)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Model:
    """A robot, or any other tree of rigid bodies. It never changes: methods return a new one.

    The links may come in any order. Coordinates are numbered depth first, with siblings in the
    order given. Any parameter may be a SymPy symbol.

    >>> arm = Model([
    ...     Link("upper", None, joints.revolute([0, 1, 0]), inertia=inertia.point(2, [1, 0, 0])),
    ...     Link("hand", "upper", origin=[1, 0, 0]),
    ... ])
    >>> arm.nq, arm.joint_names
    (1, ['upper'])
    """

    name: str
    links: Mapping[str, Link]  # parents first
    gravity: Array
    loops: tuple[Any, ...]  # see rb.close_loop
    bodies: tuple[Body, ...]
    frames: Mapping[str, tuple[int, Array]]  # for each link: its body, and its pose in that body
    joints: Mapping[str, Body]  # the joints that have coordinates of their own, in their order
    nq: int
    nv: int

    def __init__(
        self,
        links: Iterable[Link],
        gravity: ArrayLike = (0, 0, -9.81),
        name: str = "",
        loops: Iterable[Any] = (),
    ) -> None:
        ordered = _parents_first(list(links))
        bodies, frames = _weld(ordered)
        own = {k.joint_name: bodies[frames[k.name][0]] for k in ordered if _has_coordinates(k)}
        vars(self).update(
            name=name,
            links=MappingProxyType({link.name: link for link in ordered}),
            gravity=checks.frozen(checks.vector(gravity, 3, "gravity")),
            loops=tuple(loops),
            bodies=bodies,
            frames=MappingProxyType(frames),
            joints=MappingProxyType(own),
            nq=sum(body.joint.nq for body in own.values()),
            nv=sum(body.joint.nv for body in own.values()),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (list(self.links.values()), self.gravity, self.name, self.loops)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.links)} links, nq = {self.nq}, nv = {self.nv}>"

    @property
    def floating(self) -> bool:
        """Whether the first joint is a free root."""
        return bool(self.bodies) and self.bodies[0].joint.nv == 6

    @property
    def has_mimics(self) -> bool:
        """Whether some joint follows another."""
        return len(self.joints) < len(self.bodies)

    @property
    def joint_names(self) -> list[str]:
        """The joints that have coordinates, in their order, without a free root."""
        return list(self.joints)[self.floating :]

    @cached_property
    def velocity_names(self) -> tuple[str, ...]:
        """A name for each entry of qd, qdd and tau."""
        return tuple(
            name if body.joint.nv == 1 else f"{name}[{k}]"
            for name, body in self.joints.items()
            for k in range(body.joint.nv)
        )

    @cached_property
    def damping(self) -> Array:
        """The viscous damping of each entry of qd, which acts in `simulate` only."""
        own = {i: np.full(body.joint.nv, body.damping) for i, body in enumerate(self.bodies)}
        return checks.frozen(self.assemble(own))

    @property
    def tree(self) -> "Model":
        """The model with its loops cut open."""
        return self._cut_open if self.loops else self

    @cached_property
    def _cut_open(self) -> "Model":
        return self.changed(loops=())

    def frame(self, link: str) -> tuple[int, Array]:
        """The index of the body that carries `link`, and the link's pose in that body."""
        return _look_up(self.frames, link, "link")

    def joint(self, name: str) -> Body:
        """The body that the joint `name` moves. Its `.q` and `.v` index the joint's coordinates."""
        return _look_up(self.joints, name, "movable joint")

    def changed(self, **changes: Any) -> "Model":
        """The model with other `links`, `gravity`, `name` or `loops`."""
        now = {"links": self.links.values(), "gravity": self.gravity, "loops": self.loops}
        return Model(**{**now, "name": self.name, **changes})

    def with_link(self, link: str, **changes: Any) -> "Model":
        """The model with one link changed, as in `model.with_link("hand", inertia=I)`."""
        changed = replace(_look_up(self.links, link, "link"), **changes)
        return self.changed(links={**self.links, link: changed}.values())

    def neutral(self) -> Array:
        """The q with every joint at rest position: zeros, and (0, 0, 0, 1) for a quaternion."""
        return array([x for body in self.joints.values() for x in body.joint.neutral])

    def random_q(self, rng: "np.random.Generator | int | None" = None) -> Array:
        """A random q, within the joints' limits where they have some."""
        rng = np.random.default_rng(rng)
        q = rng.uniform(-np.pi, np.pi, self.nq)
        for body in self.joints.values():
            if limits := self.links[body.name].limits:
                q[body.q] = rng.uniform(*limits, body.joint.nq)
        return self.normalized(q)

    def q_rate(self, q: Array, qd: Array) -> Array:
        """dq/dt, which is `qd` itself unless a joint is spherical, planar or free."""
        return array([x for b in self.joints.values() for x in b.joint.rate(q[b.q], qd[b.v])])

    def normalized(self, q: Array) -> Array:
        """`q` with its quaternions scaled to length 1."""
        return array([x for b in self.joints.values() for x in b.joint.normalized(q[b.q])])

    def assemble(self, per_body: Mapping[int, Array]) -> Array:
        """Each body's joint entries put in their place. A mimic joint adds to its leader's."""
        whole = zeros(self.nv)
        for i, entries in per_body.items():
            whole[self.bodies[i].v] = whole[self.bodies[i].v] + entries
        return tidy(whole)

    def leaves_first(self) -> Iterator[tuple[int, Body]]:
        """`enumerate(model.bodies)`, backwards."""
        return zip(reversed(range(len(self.bodies))), reversed(self.bodies), strict=True)


class ByLink(dict[str, Array]):
    """A value for each link. Asked for another name, it says which ones there are."""

    def __missing__(self, name: str) -> Array:
        raise KeyError(_unknown(self, name, "link"))


def _look_up(table: Mapping[str, Any], name: str, what: str) -> Any:
    if isinstance(name, str) and name in table:
        return table[name]
    raise ModelError(_unknown(table, name, what))


def _unknown(table: Mapping[str, Any], name: str, what: str) -> str:
    names = list(table) if len(table) <= 12 else get_close_matches(str(name), table, 8, 0)
    listed = ", ".join(map(repr, names)) + (", ..." if len(names) < len(table) else "")
    return f"the model has no {what} {name!r}; expected one of {listed}"


def _has_coordinates(link: Link) -> bool:
    return link.joint.nq > 0 and link.mimic is None


def _parents_first(links: list[Link]) -> list[Link]:
    if len(links) > MAX_LINKS:
        raise ModelError(f"the model has {len(links):,} links, and the limit is {MAX_LINKS:,}")
    names = Counter(link.name for link in links)
    for what, count in (
        ("link", names),
        ("joint", Counter(k.joint_name for k in links if k.joint.nq)),
    ):
        if twice := [name for name, n in count.items() if n > 1]:
            raise ModelError(f"two {what}s are named {twice[0]!r}")
    children = defaultdict(list)
    for link in reversed(links):
        if link.parent is not None and link.parent not in names:
            raise ModelError(
                f"the parent {link.parent!r} of link {link.name!r} does not exist"
                " (for the ground, use parent=None)"
            )
        children[link.parent].append(link)
    ordered, waiting = [], children[None]
    while waiting:
        ordered.append(waiting.pop())
        waiting += children[ordered[-1].name]
    if stray := sorted(names.keys() - {link.name for link in ordered}):
        raise ModelError(
            f"the links {', '.join(map(repr, stray[:8]))} hang on a cycle of joints and never reach"
            " the ground. Build a tree, then close the loop with rb.close_loop."
        )
    return ordered


def _weld(links: list[Link]) -> tuple[tuple[Body, ...], dict[str, tuple[int, Array]]]:
    """One body for each moving link, with the inertias of the links that are fixed to it."""
    places, moving, I = _places(links), [], defaultdict(list)
    frames: dict[str, tuple[int, Array]] = {}
    for link in links:
        i, H = (GROUND, np.eye(4)) if link.parent is None else frames[link.parent]
        if link.joint.nq:
            moving.append((link, i, _crisp(H @ link.origin)))
            i, H, I_in_body = len(moving) - 1, np.eye(4), link.inertia
        else:
            H = H @ link.origin
            I_in_body = inertia.transform(H, link.inertia)
        frames[link.name] = i, _crisp(H)
        I[i].append(I_in_body)
    bodies = []
    for i, (link, parent, origin) in enumerate(moving):
        joint, q, v, gear = places[link.joint_name]
        I_body, damping = checks.frozen(sum(I[i])), link.damping * gear**2
        bodies.append(Body(link.name, parent, joint, origin, I_body, q, v, damping))
    return tuple(bodies), frames


def _crisp(H: Array) -> Array:
    """cos(π/2) is 6e-17 in floats. Only an exact 0 or 1 drops out of symbols and compiled code."""
    if H.dtype != object:
        whole = H.round() + 0
        H[:3, :3] = np.where(abs(H - whole) < 1e-15, whole, H)[:3, :3]
    return checks.frozen(H)


def _places(links: list[Link]) -> dict[str, tuple[joints.Joint, slice, slice, Number]]:
    """Each moving joint with its place in q and qd, and the ratio by which it follows them."""
    moving = {link.joint_name: link for link in links if link.joint.nq}
    places, nq, nv = {}, 0, 0
    for link in filter(_has_coordinates, links):
        q, v = slice(nq, nq + link.joint.nq), slice(nv, nv + link.joint.nv)
        places[link.joint_name], nq, nv = (link.joint, q, v, 1), q.stop, v.stop
    follows = {name: (name, 1, 0) for name in places}  # whose q, with what multiplier and offset
    for name in moving:
        way: dict[str, Mimic] = {}
        while name not in follows and (mimic := moving[name].mimic):
            way[name] = mimic
            if mimic.leader not in moving or mimic.leader in way:
                why = "in a cycle" if mimic.leader in way else "which is no moving joint"
                raise ModelError(f"joint {name!r} mimics {mimic.leader!r}, {why}")
            if moving[name].joint.nq != 1 or moving[mimic.leader].joint.nq != 1:
                raise ModelError(
                    f"to mimic, {name!r} and {mimic.leader!r} need one coordinate each"
                )
            name = mimic.leader
        for name, mimic in reversed(way.items()):
            first, multiplier, offset = follows[mimic.leader]
            ratio = checks.number(mimic.multiplier, f"the multiplier of {name!r}")
            shift = checks.number(mimic.offset, f"the offset of {name!r}")
            multiplier, offset = ratio * multiplier, ratio * offset + shift
            follows[name] = first, multiplier, offset
            _, q, v, _ = places[first]
            places[name] = joints.geared(moving[name].joint, multiplier, offset), q, v, multiplier
    return places
