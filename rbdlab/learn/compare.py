"""`rb.compare_rnea`: the first quantity at which a student's RNEA goes astray, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rbdlab.learn.answers import Unreadable
from rbdlab.learn.feedback import Result, show
from rbdlab.learn.intermediates import SPELLINGS, PerBody, readings
from rbdlab.learn.judge import TOLERANCE
from rbdlab.learn.problem import Mistake
from rbdlab.learn.steps import Setting, Step, rnea_steps
from rbdlab.learn.suspects import suspects
from rbdlab.numerics.anynumber import Array, ArrayLike
from rbdlab.tree.inputs import Wrenches
from rbdlab.tree.model import GROUND, Model

NAME = "your RNEA"
LOADS = ("the weight", "the external wrench")


@dataclass(frozen=True, eq=False)
class Row:
    """One step of RNEA with the student's value for it."""

    step: Step
    yours: Array
    off: Array  # a mask of the entries that are wrong


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """A check's result, which also says where the first wrong quantity is, if there is one."""

    body: int | None = None
    stage: str | None = None  # "forward", "local" or "backward"
    quantity: str | None = None  # "H", "V", "A", "W", "F" or "tau"
    yours: Any = field(default=None, compare=False)
    right: Any = field(default=None, compare=False)
    weights: bool = False  # whether gravity was read as weights, and not as the trick
    steps: tuple[Step, ...] = ()
    rows: tuple[Row, ...] = ()

    def _repr_html_(self) -> str:
        return super()._repr_html_().replace("<code>", '<code style="white-space:pre">')


def compare_rnea(
    mine: Any, model: Model, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike, W_ext: Wrenches = None
) -> Comparison:
    """Find the first body, pass and quantity at which your RNEA differs from the library's.

    `mine` is a dict with any of "H", "V", "A", "W", "F" and "tau", or a function of
    `(model, q, qd, qdd)` that returns one. Gravity may be weights, or the ground's acceleration.

    >>> from rbdlab import models
    >>> mine = {"V": [[0, 2, 0, 0, 0, 0], [0, 3, 0, 0, 0, 0]]}
    >>> found = compare_rnea(mine, models.double_pendulum(), [0, 0], [2, 3], [0, 0])
    >>> found.body, found.stage, found.quantity, found.diagnosis
    (1, 'forward', 'V', "It lacks the parent's twist.")
    """
    comparison = compare(mine, Setting(model, q, qd, W_ext), qdd)
    show(comparison)
    return comparison


def compare(mine: Any, at: Setting, qdd: ArrayLike) -> Comparison:
    """The comparison under whichever way of handling gravity fits the student's work longest."""
    settings = [replace(at, weights=weights) for weights in (False, True)]
    references = [rnea_steps(setting, qdd, poses=True) for setting in settings]
    if callable(mine):
        loads = [] if at.W_ext is None else [dict(at.W_ext)]
        mine = mine(at.model, at.q.copy(), at.qd.copy(), np.array(qdd, float).ravel(), *loads)
    try:
        given, flaws = readings(mine, at.model)
    except Unreadable as reason:
        given, flaws = {}, [str(reason)]
    candidates = [
        _judged(setting, form, given, flaws)
        for setting, steps in zip(settings, references, strict=True)
        for form in _forms(steps, given)
    ]
    return max(candidates, key=_merit)


def _forms(steps: list[Step], given: dict[str, list[PerBody]]) -> Iterator[list[Step]]:
    """The right steps, and the same as other good programs arrange them."""
    if "H" not in given:
        steps = [step for step in steps if step.quantity != "H"]
    yield steps

    loads = {s.body: [t for t in s.terms if t.words in LOADS] for s in steps if s.quantity == "W"}
    later = []  # the loads are subtracted in the backward pass, and not in the local one
    for step in steps:
        if step.quantity == "W":
            terms = [term for term in step.terms if term.words not in LOADS]
            step = replace(step, terms=terms, value=sum(term.value for term in terms))
            step = replace(step, arrows=[replace(step.arrows[0], value=step.value)])
        elif step.quantity == "F":
            own, *children = step.terms
            own = replace(own, value=own.value - sum(term.value for term in loads[step.body]))
            step = replace(step, terms=[own, *loads[step.body], *children])
        later.append(step)
    yield later


def _judged(
    at: Setting, steps: list[Step], given: dict[str, list[PerBody]], flaws: list[str]
) -> Comparison:
    rows = _rows(at.model, steps, given)
    first = next((row for row in rows if row.off.any()), None)
    found = Comparison(
        NAME, "correct", notes=tuple(flaws), weights=at.weights, steps=tuple(steps), rows=rows
    )
    if first is None:
        return _without_fault(found, at)
    step, mistake = first.step, _mistake(at, first, steps)
    assert step.body is not None
    where = f"`{step.quantity}[{step.body}]`, of the body `{at.model.bodies[step.body].name}`"
    lines = [f"The first quantity that differs is {where}, in the {step.stage} pass."]
    lines += [f"`{name} {_numbers(x)}`" for name, x in _pairs(first)]
    return replace(
        found,
        status="wrong",
        message="\n".join(lines + ([mistake.diagnosis] if mistake else [])),
        mistake=mistake,
        reread=(mistake and mistake.reread) or (9, f"The {step.stage} pass"),
        body=step.body,
        stage=step.stage,
        quantity=step.quantity,
        yours=first.yours,
        right=step.value,
    )


def _without_fault(found: Comparison, at: Setting) -> Comparison:
    if found.notes:
        return replace(found, status="unreadable")
    if not found.rows:
        names = ", ".join(f"`{name}`" for name in SPELLINGS)
        return replace(found, status="unsolved", message=f"Give me a dict with any of {names}.")
    seen = [row.step.quantity for row in found.rows]
    n = len(at.model.bodies)
    compared = ", ".join(
        f"`{name}`" + (f" ({count} of {n} bodies)" if count < len(at.model.joints) else "")
        for name in SPELLINGS
        if (count := seen.count(name))
    )
    notes = []
    if not at.qd.any():
        notes.append("With `qd` zero, no velocity product is tested. Try a state that moves.")
    if at.weights and at.model.gravity.any() and not {"F", "tau"} & set(seen):
        weighed = any(t.words == "the weight" for row in found.rows for t in row.step.terms)
        notes += [] if weighed else ["There is no gravity in these so far: it must come in later."]
    return replace(found, message=f"I compared {compared}, and all agree.", notes=tuple(notes))


def _merit(found: Comparison) -> tuple[float, bool, int]:
    """How far the work holds, whether its fault has a name, and how much of it is right."""
    reach = next((k for k, row in enumerate(found.rows) if row.off.any()), np.inf)
    backward = [k for k, row in enumerate(found.rows) if row.step.stage == "backward"]
    if backward[:1] == [reach] and any(
        term.words in LOADS for step in found.steps if step.quantity == "F" for term in step.terms
    ):
        reach = -1  # nothing shows that the loads were meant to come this late
    return reach, found.mistake is not None, sum(not row.off.any() for row in found.rows)


def _rows(model: Model, steps: list[Step], given: dict[str, list[PerBody]]) -> tuple[Row, ...]:
    """The steps for which the student has a value, under the layout that fits best."""

    def read(quantity: str, layouts: list[PerBody]) -> list[Row]:
        own = {s.body: s for s in steps if s.quantity == quantity and s.body is not None}
        ways = [
            [Row(own[i], x, _off(x, own[i])) for i, x in _per_body(model, layout, own).items()]
            for layout in layouts
        ]
        return max(ways, key=_fit)

    rows = {quantity: read(quantity, layouts) for quantity, layouts in given.items()}
    if "W" in rows and any(row.off.any() for row in rows["W"]):
        as_F = read("F", given["W"])  # one list serves as W and then as F
        same = [row.yours.tolist() for row in as_F] == [r.yours.tolist() for r in rows.get("F", [])]
        if same or not any(row.off.any() for row in as_F):
            parents = {body.parent for body in model.bodies}
            rows["W"] = [row for row in rows["W"] if row.step.body not in parents]
            rows.setdefault("F", as_F)
    by_step = {row.step: row for each in rows.values() for row in each}
    return tuple(by_step[step] for step in steps if step in by_step)


def _fit(rows: list[Row]) -> tuple[int, int, float]:
    errors = (np.nansum(abs(row.yours - row.step.value)) for row in rows)
    return sum(not row.off.any() for row in rows), len(rows), -sum(errors)


def _per_body(model: Model, layout: PerBody, own: dict[int, Step]) -> PerBody:
    """One vector of torques, cut up. A shared motor is judged at the last of its joints."""
    if GROUND not in layout:
        return layout
    excess = layout[GROUND] - model.assemble({i: step.value for i, step in own.items()})
    last = {body.v.start: i for i, body in model.leaves_first()}
    return {i: own[i].value + excess[model.bodies[i].v] for i in last.values()}


def _off(x: Array, step: Step) -> Array:
    parts = [step.value, *(term.value for term in (*step.terms, *step.split))]
    size = max(abs(part).max() for part in parts)
    return ~(abs(x - step.value) <= TOLERANCE["function"] * size + 1e-12)


def _mistake(at: Setting, row: Row, steps: list[Step]) -> Mistake | None:
    if not np.isfinite(row.yours).all():
        return Mistake("not a number", "It holds NaN or infinity.", None)
    for mistake in suspects(at, row.step, steps):
        if not _off(row.yours - mistake.answer + row.step.value, row.step).any():
            return mistake
    return None


def _pairs(row: Row) -> Iterator[tuple[str, Array]]:
    for name, x in ("yours", row.yours), ("right", row.step.value):
        for k, line in enumerate(np.atleast_2d(x)):
            yield " " * len(name) if k else name, line


def _numbers(x: Array) -> str:
    return " ".join(f"{entry:z11.6g}" for entry in np.where(abs(x) < 1e-12, 0, x))
