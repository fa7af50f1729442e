"""Problems in which each student gets a listing with two faults of their own, and repairs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rbdlab import inertia, se3, so3
from rbdlab.learn.problem import Mistake, Problem, Reread, call


@dataclass(frozen=True)
class Fault:
    """`right`, which stands once in the listing, becomes `wrong`."""

    name: str
    right: str
    wrong: str
    hint: str
    reread: Reread


def repair_problem(
    name: str, task: str, listing: str, faults: Sequence[Fault], **fields: Any
) -> Problem:
    """`listing` is the right code of a function that is called `name`."""

    def code(which: Sequence[int]) -> str:
        text = listing.strip()
        for fault in (faults[i] for i in which):
            if text.count(fault.right) != 1:
                raise ValueError(f"{fault.right!r} must stand once in the listing of {name}.")
            text = text.replace(fault.right, fault.wrong)
        return text

    @cache
    def function(*which: int) -> Callable[..., Any]:
        names: dict[str, Any] = {"np": np, "inertia": inertia, "se3": se3, "so3": so3}
        exec(code(which), names)
        return names[name]

    def with_faults(*which: int) -> Callable[..., Any]:
        return lambda **values: call(function(*which), values)

    untouched = Mistake(
        "both faults left",
        "Both faults are still there. Try the function on a case so simple that you know the "
        "result, then add one complication at a time.",
        lambda **values: call(function(*values["_faults"]), values),
        credit=0,
    )
    left = [
        Mistake(fault.name, f"One fault is left. {fault.hint}", with_faults(i), reread=fault.reread)
        for i, fault in enumerate(faults)
    ]
    return Problem(
        name,
        lambda _faults: (
            f"{task.strip()}\n\nThis code runs, but it has **two faults**. Copy it into the next "
            f"cell, find them, and put them right.\n\n```python\n{code(_faults)}\n```"
        ),
        given=lambda draw: {"_faults": draw.shuffled(range(len(faults)))[:2]},
        answer=with_faults(),
        mistakes=[untouched, *left],
        **fields,
    )
