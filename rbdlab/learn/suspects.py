"""What one step of RNEA would give after one slip, if all before it is right."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rbdlab.learn.problem import Mistake
from rbdlab.learn.slips import ORDER, swap
from rbdlab.learn.steps import Setting, Step, Term
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import ad, coAd, inv
from rbdlab.tree.model import GROUND

Known = dict[tuple[str, int | None], Array]  # the right values, by quantity and body
TRICK, LOCAL = (9, "The gravity trick"), (9, "The local pass")


def suspects(at: Setting, step: Step, steps: Sequence[Step]) -> Iterator[Mistake]:
    """The slips that are particular to the step's quantity, and then those of any sum."""
    assert step.body is not None
    known = {(each.quantity, each.body): each.value for each in steps}
    particular = {"H": _pose, "V": _motion, "A": _motion, "W": _local, "F": _joint, "tau": _motor}
    yield from particular[step.quantity](at, step, step.body, known)
    yield from _of_any_sum(step)


def _pose(at: Setting, step: Step, i: int, known: Known) -> Iterator[Mistake]:
    yield Mistake("inverted", "It is the parent's pose in the body: the inverse.", inv(step.value))
    yield Mistake("in the world", "It is the pose in {s}, not in the parent.", at.H_s[i])


def _motion(at: Setting, step: Step, i: int, known: Known) -> Iterator[Mistake]:
    body, inherited = at.model.bodies[i], step.terms[0]
    own, move = step.value - inherited.value, np.asarray(inherited.move)
    if body.parent != i - 1:
        text = f"It starts from body {i - 1}. After a branch, the body before is not the parent."
        yield Mistake("tree taken for a chain", text, own + move @ known[step.quantity, i - 1])
    if step.quantity == "A" and body.parent != GROUND:
        text = "Its velocity product has the parent's twist, still in the parent's frame."
        product = ad(known["V", body.parent]) @ body.joint.S @ at.qd[body.v]
        yield Mistake("product in two frames", text, step.value - step.terms[-1].value + product)
    if step.quantity == "A" and body.parent == GROUND and not at.weights:
        text = "The ground accelerates downward. To stand in for gravity it must go up, at −g."
        yield Mistake("sign of gravity", text, own - inherited.value, reread=TRICK)
        text = f"The ground's acceleration has gravity in its angular half. {ORDER}"
        spinning = move[:, :3] @ -at.model.gravity
        yield Mistake("gravity in the angular half", text, own + spinning, reread=TRICK)


def _local(at: Setting, step: Step, i: int, known: Known) -> Iterator[Mistake]:
    right, I, V, weight = step.value, at.model.bodies[i].I, known["V", i], at.weight[i]
    if at.weights:
        text = "Gravity is missing: the ground does not accelerate, and the body has no weight."
        yield Mistake("no gravity", text, right + weight, reread=TRICK)
        g, R, R_p = at.model.gravity, at.H_s[i][:3, :3], at.H_s[at.model.bodies[i].parent][:3, :3]
        for how, taken in (
            ("is in the world's axes. It must be expressed in the body's frame", I[:, 3:] @ g),
            ("is turned the wrong way: R takes the body's axes to those of {s}", I[:, 3:] @ R @ g),
            ("is turned by the rotation in the parent, not in {s}", I[:, 3:] @ R.T @ R_p @ g),
            ("has no torque, although it acts at the centre of mass", weight * [0, 0, 0, 1, 1, 1]),
        ):
            yield Mistake(
                "wrong weight", f"The weight {how}.", right + weight - taken, reread=LOCAL
            )
    else:
        text = "Gravity is counted twice. Accelerate the ground or apply the weights, not both."
        yield Mistake("gravity twice", text, right - weight, reread=TRICK)
    gyroscopic = -ad(V).T @ I @ V
    for untransposed in ad(V) @ I @ V, -ad(V) @ I @ V:
        text = "Its gyroscopic term lacks the transpose: a momentum is a covector."
        if np.allclose(untransposed, -gyroscopic):  # as for a body that turns about its origin
            text = "It has the gyroscopic term with the wrong sign, or without its transpose."
        yield Mistake("ad not transposed", text, right - gyroscopic + untransposed)


def _joint(at: Setting, step: Step, i: int, known: Known) -> Iterator[Mistake]:
    moved = [term for term in step.terms if term.move is not None]
    if any(at.children[k] for k in at.children[i]):
        text = "It has what each child needs for itself, W, and not all that the child carries, F."
        pairs = zip(moved, at.children[i], strict=True)
        lost = sum(term.value - np.asarray(term.move) @ known["W", k] for term, k in pairs)
        yield Mistake("grandchildren left out", text, step.value - lost)
    if i == len(at.model.bodies) - 1:
        text = "The ground's share has been added to it: in a list, entry −1 is the last body's."
        roots = at.children[GROUND]
        share = sum(coAd(at.H_s[k]) @ known["F", k] for k in roots)
        yield Mistake("ground taken for the last body", text, step.value + share)


def _motor(at: Setting, step: Step, i: int, known: Known) -> Iterator[Mistake]:
    text = "It is for the body's own wrench alone. Add the children's before you take the torque."
    yield Mistake("children left out", text, at.model.bodies[i].joint.S.T @ known["W", i])


def _of_any_sum(step: Step) -> Iterator[Mistake]:
    right = step.value
    moved = [term for term in step.terms if term.move is not None]
    groups = [(term.words, [term]) for term in step.terms]
    if len(moved) > 1:
        groups.append(("what the children need", moved))
    for words, terms in groups:
        total = sum(term.value for term in terms)
        yield Mistake(f"{words} missing", f"It lacks {words}.", right - total)
        yield Mistake(f"sign of {words}", f"It has {words} with the wrong sign.", right - 2 * total)
        if all(term.move is not None for term in terms):
            for how, changed in _wrongly_moved(terms, step.kind == "wrench"):
                yield Mistake(f"{words} {how}", f"It has {words} {how}.", right - total + changed)

    if right.shape == (6,) and step.quantity != "tau":
        yield Mistake("(v, ω) order", f"Its halves are exchanged. {ORDER}", swap(right))
    yield Mistake("sign", "It has the wrong sign.", -right)


def _wrongly_moved(terms: list[Term], wrench: bool) -> Iterator[tuple[str, Any]]:
    moves = np.array([term.move for term in terms])
    back = np.linalg.inv(moves)
    raw = back @ np.array([term.value for term in terms])[..., None]
    like = "moved like a twist" if wrench else "moved like a wrench"
    for how, matrices in (
        ("in the wrong frame, not transformed at all", np.eye(6)),
        ("moved the wrong way, by the inverse of the right matrix", back),
        (like, back.mT),
        (like, moves.mT),
    ):
        yield how, (matrices @ raw).sum(axis=0).ravel()
