"""What a step consists of, and the equations that RNEA and ABA have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rbdlab import inertia
from rbdlab.numerics.anynumber import Array, is_float
from rbdlab.se3 import Ad, ad, inv
from rbdlab.tree.aba import ABA
from rbdlab.tree.inputs import Wrenches, state, wrenches
from rbdlab.tree.kinematics import body_poses
from rbdlab.tree.model import GROUND, Model
from rbdlab.tree.rnea import RNEA


@dataclass(frozen=True, eq=False)
class Term:
    """One summand, with its sign in both `symbol` (LaTeX) and `value`."""

    symbol: str
    words: str
    value: Array
    move: Array | None = None  # the matrix that has brought it from another body's frame


@dataclass(frozen=True, eq=False)
class Arrow:
    """A six-vector to draw: of the `kind` that sets its colour, in the frame `pose`."""

    kind: str
    value: Array
    pose: Array
    symbol: str = ""


@dataclass(frozen=True, eq=False)
class Step:
    """One result of an algorithm. It is the sum of its `terms`, if it has any."""

    stage: str  # the pass
    body: int | None  # None before the first pass and after the last
    text: str  # with $mathematics$
    lines: tuple[str, ...]  # pieces of the lines of source that do it
    _: KW_ONLY
    quantity: str = ""  # its name in the source
    symbol: str = ""
    kind: str = ""  # "pose", "twist", "acceleration", "wrench", "inertia" or "joint"
    value: Any = None
    terms: Sequence[Term] = ()
    equation: str = ""  # unless it is the sum of the terms
    split: Sequence[Term] = ()  # a joint's axis, its wrench, and the parts into which that falls
    arrows: Sequence[Arrow] = ()  # the first is the one that the step is about
    others: Sequence[int] = ()  # bodies that take part
    numbers: Sequence[tuple[str, Array]] = ()  # further results, by their symbols


@dataclass(frozen=True, eq=False)
class Setting:
    """A model at one instant, with gravity as `weights` or as an acceleration of the ground."""

    model: Model
    q: Array
    qd: Array
    W_ext: Wrenches = None
    weights: bool = True

    def __post_init__(self) -> None:
        q, qd = state(self.model, self.q, qd=self.qd)
        if not self.model.bodies:
            raise ValueError("the model has no joint that moves, so there are no steps to take")
        parts = (x for body in self.model.bodies for x in (body.I, body.origin, body.joint.S))
        if not all(map(is_float, (q, qd, self.model.gravity, *parts))):
            raise ValueError("steps need numbers, but the model or its state holds symbols")
        vars(self).update(q=q, qd=qd)

    @cached_property
    def H_s(self) -> dict[int, Array]:
        return body_poses(self.model, self.q)

    @cached_property
    def children(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {i: [] for i in self.H_s}
        for i, body in enumerate(self.model.bodies):
            found[body.parent].append(i)
        return found

    @cached_property
    def weight(self) -> dict[int, Array]:
        """Each body's weight in its own frame: its inertia times the acceleration of free fall."""
        g = np.array([0, 0, 0, *self.model.gravity])
        return {i: body.I @ Ad(inv(self.H_s[i])) @ g for i, body in enumerate(self.model.bodies)}

    @cached_property
    def external(self) -> dict[int, Array]:
        return wrenches(self.model, self.W_ext)

    def run(self, algorithm: Any, given: Array) -> Any:
        """What `rnea` or `aba` returns, with gravity handled in this setting's way."""
        if not self.weights:
            return algorithm(self.model, self.q, self.qd, given, self.W_ext)
        names = [body.name for body in self.model.bodies]
        loads = {name: self.external[i] + self.weight[i] for i, name in enumerate(names)}
        return algorithm(self.model.changed(gravity=[0, 0, 0]), self.q, self.qd, given, loads)

    def subtree(self, i: int) -> range:
        """The bodies that `i` carries. They are numbered depth first, so they follow it."""
        last = i
        while self.children[last]:
            last = self.children[last][-1]
        return range(i + 1, last + 1)

    def shares_motor(self, i: int) -> bool:
        """Whether joint `i` mimics another, or is mimicked."""
        bodies = self.model.bodies
        return self.model.has_mimics and sum(other.v == bodies[i].v for other in bodies) > 1

    def opening(self, A_ground: Array, given: str, value: Array) -> Step:
        """The step before the first pass."""
        text = (
            "The ground is at rest: we set the model's gravity to zero, and will apply each body's "
            "weight as an external wrench."
            if self.weights
            else "The ground is made to accelerate upward, at $-g$, and no body has a weight."
        )
        return Step(
            "given",
            None,
            text,
            ("V, A =",),
            arrows=[Arrow("acceleration", A_ground, np.eye(4), named("A", GROUND))],
            numbers=[("q", self.q), (r"\dot q", self.qd), (given, value)],
        )

    def handed_down(self, i: int, letter: str, words: str, H: Array, x: Array) -> Term:
        """The parent's twist or acceleration `x`, in the frame of `i`."""
        p, Ad_i_p = self.model.bodies[i].parent, Ad(inv(H))
        symbol = rf"\mathrm{{Ad}}_{{H_{index(p)}^{index(i)}}} {named(letter, p)}"
        whose = "ground" if p == GROUND else "parent"
        return Term(symbol, f"the {whose}'s {words}", Ad_i_p @ x, Ad_i_p)

    def motion(self, i: int, kind: str, letter: str, x: Mapping[int, Array]) -> dict[str, Any]:
        """The fields of a step that finds a twist or an acceleration from the parent's."""
        p = self.model.bodies[i].parent
        arrows = [Arrow(kind, x[k], self.H_s[k], named(letter, k)) for k in (i, p)]
        found = {"quantity": letter, "symbol": named(letter, i), "kind": kind, "value": x[i]}
        return {**found, "arrows": arrows, "others": [p]}

    def twist(self, i: int, result: RNEA | ABA, stage: str) -> Step:
        body = self.model.bodies[i]
        terms = [
            self.handed_down(i, "V", "twist", result.H[i], result.V[body.parent]),
            Term(rf"S_{{{i}}} \dot q_{{{i}}}", "the joint's twist", body.joint.S @ self.qd[body.v]),
        ]
        text = "The body moves as its parent does, plus what its own joint adds."
        fields = self.motion(i, "twist", "V", result.V)
        return Step(stage, i, text, ("V[i] =",), terms=terms, **fields)

    def joint_product(self, i: int, V: Array) -> Term:
        body = self.model.bodies[i]
        symbol = rf"\mathrm{{ad}}_{{{named('V', i)}}} S_{{{i}}} \dot q_{{{i}}}"
        return Term(symbol, "the velocity product", ad(V) @ body.joint.S @ self.qd[body.v])

    def acceleration_terms(self, i: int, result: RNEA | ABA, qdd: Array) -> list[Term]:
        body = self.model.bodies[i]
        own = body.joint.S @ qdd[body.v]
        return [
            self.handed_down(i, "A", "acceleration", result.H[i], result.A[body.parent]),
            Term(rf"S_{{{i}}} \ddot q_{{{i}}}", "the joint's acceleration", own),
            self.joint_product(i, result.V[i]),
        ]

    def bias_terms(self, i: int, V: Array) -> list[Term]:
        """What the body needs even when its twist is constant."""
        I, twist = self.model.bodies[i].I, named("V", i)
        symbol = rf"-\mathrm{{ad}}_{{{twist}}}^\top {named('I', i)} {twist}"
        terms = [Term(symbol, "the gyroscopic term", -ad(V).T @ I @ V)]
        if self.weights:
            terms.append(Term(f"-{named('W', i, 'g')}", "the weight", -self.weight[i]))
        if self.external[i].any():
            terms.append(Term(f"-{named('W', i, 'ext')}", "the external wrench", -self.external[i]))
        return terms

    def loads(self, i: int) -> list[Arrow]:
        """The weight at the centre of mass, and each external wrench at its link."""
        arrows = []
        if self.weights:
            center = np.eye(4)
            center[:3, 3] = inertia.to_com(self.model.bodies[i].I)[1]
            force = np.array([0, 0, 0, *self.weight[i][3:]])
            arrows.append(Arrow("gravity", force, self.H_s[i] @ center, named("W", i, "g")))
        for link, W in (self.W_ext or {}).items():
            carrier, H = self.model.frame(link)
            if carrier == i:
                W = np.asarray(W, dtype=float).ravel()
                arrows.append(Arrow("external", W, self.H_s[i] @ H, named("W", i, "ext")))
        return arrows


def index(i: int) -> str:
    """A body's number as a subscript. The ground is {s}."""
    return "{s}" if i == GROUND else f"{{{i}}}"


def named(letter: str, i: int, above: str = "") -> str:
    r"""LaTeX for a six-vector or an inertia of body `i`.

    >>> print(named("I", 2, "C"))
    \mathcal{I}_{2}^{\mathrm{C}}
    """
    return rf"\mathcal{{{letter}}}_{index(i)}" + (above and rf"^{{\mathrm{{{above}}}}}")


def up(child: int, i: int) -> str:
    """LaTeX for the adjoint from `i` to its child, whose transpose takes a wrench back."""
    return rf"\mathrm{{Ad}}_{{H_{index(i)}^{index(child)}}}"
