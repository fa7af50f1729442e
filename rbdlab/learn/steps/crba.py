"""The steps of the composite-rigid-body algorithm."""

from collections.abc import Iterator

from rbdlab import inertia
from rbdlab.learn.steps.step import Arrow, Setting, Step, Term, named, up
from rbdlab.numerics.anynumber import Array
from rbdlab.se3 import Ad, coAd
from rbdlab.tree.crba import CRBA, crba
from rbdlab.tree.model import GROUND


def crba_steps(at: Setting) -> list[Step]:
    """All results of `rb.crba`. A step that finds M[j, i] has the body i, and j as its other."""
    result = crba(at.model, at.q)
    Ad_s = {i: Ad(H) for i, H in at.H_s.items()}
    text = "The mass matrix depends on the pose alone. Each body starts with its own inertia."
    steps = [Step("given", None, text, ("H[i], I_C[i] =",), numbers=[("q", at.q)])]
    steps += [_composite(at, i, result) for i, _ in at.model.leaves_first()]
    for i in range(len(at.model.bodies)):
        steps += _column(at, i, result, Ad_s)
    text = "Entries that no step has touched are zero: their joints are on different branches."
    if all(len(children) < 2 for children in at.children.values()):
        text = "In a chain, every two joints are coupled, so every entry has been visited."
    return [*steps, Step("result", None, text, ("return",), quantity="M", value=result.M)]


def _composite(at: Setting, i: int, result: CRBA) -> Step:
    terms = [Term(named("I", i), "the body's own inertia", at.model.bodies[i].I)]
    for k in at.children[i]:
        symbol = rf"{up(k, i)}^\top {named('I', k, 'C')} {up(k, i)}"
        moved = inertia.transform(result.H[k], result.I_C[k])
        terms.append(Term(symbol, f"all from child {k} on", moved))
    text = (
        "With their joints locked, this body and all that it carries are one rigid body."
        if at.children[i]
        else "A leaf carries nothing, so its composite inertia is its own."
    )
    return Step(
        "composite inertias",
        i,
        text,
        ("I_C[p] =",) if at.children[i] else ("H[i], I_C[i] =",),
        quantity="I_C",
        symbol=named("I", i, "C"),
        kind="inertia",
        value=result.I_C[i],
        terms=terms,
        others=at.subtree(i),
    )


def _column(at: Setting, i: int, result: CRBA, Ad_s: dict[int, Array]) -> Iterator[Step]:
    bodies = at.model.bodies
    F_s = coAd(at.H_s[i]) @ result.I_C[i] @ bodies[i].joint.S  # one wrench, felt at every joint
    j = i
    while j != GROUND:
        F, S = Ad_s[j].T @ F_s, bodies[j].joint.S
        entry, carried = f"M_{{{j},{i}}}", "" if j == i else rf"{up(i, j)}^\top"
        text = (
            f"Joint {i} alone accelerates, from rest. All that it carries moves as one body."
            if j == i
            else f"The same wrench passes through joint {j}, whose motor must withstand it."
        )
        if F.shape[1] > 1 or S.shape[1] > 1:
            text += " The rows and arrows are for each joint's first coordinate."
        if at.shares_motor(i) or at.shares_motor(j):
            text += " Joints that mimic each other share a row and a column, where this is added."
        yield Step(
            "columns",
            i,
            text,
            ("j, F = i", "M[body.v, body.v] =") if j == i else ("j, F, below =", "M_ji"),
            quantity="M",
            symbol=entry,
            kind="joint",
            value=S.T @ F,
            equation=rf"\mathcal{{F}} = {carried} {named('I', i, 'C')} S_{{{i}}}, \quad"
            rf" {entry} = S_{{{j}}}^\top \mathcal{{F}}",
            split=[Term(f"S_{{{j}}}", "axis", S[:, 0]), Term(r"\mathcal{F}", "wrench", F[:, 0])],
            arrows=[Arrow("wrench", F[:, 0], at.H_s[j], r"\mathcal{F}")],
            others=[j],
        )
        j = bodies[j].parent
