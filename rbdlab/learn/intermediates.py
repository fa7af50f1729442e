"""Reads the intermediate quantities of a student's RNEA, however they are laid out."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rbdlab.learn.answers import Unreadable
from rbdlab.numerics.anynumber import Array
from rbdlab.tree.model import GROUND, Model

PerBody = dict[int, Array]
SPELLINGS = {
    "H": ("h", "poses"),
    "V": ("v", "twists"),
    "A": ("a", "vd", "vdot", "v_dot", "accelerations"),
    "W": ("w",),
    "F": ("f",),
    "tau": ("tau", "τ", "torques"),
}


def readings(mine: Any, model: Model) -> tuple[dict[str, list[PerBody]], list[str]]:
    """Each way in which each quantity in `mine` can be read, and what cannot be read at all."""
    if not isinstance(mine, Mapping):
        named = mine._asdict() if hasattr(mine, "_asdict") else getattr(mine, "__dict__", None)
        if named is None and isinstance(mine, tuple) and any(np.iterable(x) for x in mine):
            raise Unreadable('Name the parts of your tuple: `return {"V": V, "A": A, "tau": tau}`.')
        mine = {"tau": mine} if named is None else named
    found, flaws = {}, []
    for quantity, spellings in SPELLINGS.items():
        others = (key for key in mine if str(key).lower() in spellings)
        key = quantity if quantity in mine else next(others, None)
        if key is None or _absent(mine[key]):
            continue
        try:
            layouts = list(_layouts(mine[key], quantity, model))
        except (TypeError, ValueError):
            layouts = []
        if layouts:
            found[quantity] = layouts
        elif key == quantity:  # under any other name, it may be something else of theirs
            entry = {"H": "a 4×4 pose", "tau": "a torque"}.get(quantity, "a vector of length 6")
            flaws.append(
                f"I could not read `{key}`. It should hold {entry} for each of the "
                f"{len(model.bodies)} bodies, in a list, an array, or a dict by number or by name."
            )
    return found, flaws


def _absent(x: Any) -> bool:
    return x is None or x is ... or (isinstance(x, list | dict) and not x)


def _layouts(given: Any, quantity: str, model: Model) -> Iterator[PerBody]:
    shapes = [{"H": (4, 4), "tau": (body.joint.nv,)}.get(quantity, (6,)) for body in model.bodies]
    for entries in _numberings(given, model):
        try:
            read = {i: np.array(x, dtype=float) for i, x in entries.items() if not _absent(x)}
        except (TypeError, ValueError):
            continue
        if all(x.squeeze().shape == np.empty(shapes[i]).squeeze().shape for i, x in read.items()):
            yield {i: x.reshape(shapes[i]) for i, x in read.items()}
    if quantity == "tau" and not isinstance(given, Mapping):
        whole = _flat(given)
        if whole.shape == (model.nv,):
            yield {GROUND: whole}  # one vector for the whole model


def _flat(given: Any) -> Array:
    try:
        return np.array(given, dtype=float).ravel()
    except (TypeError, ValueError):
        return np.zeros(0)


def _numberings(given: Any, model: Model) -> Iterator[dict[int, Any]]:
    """The entries by body: counted from 0 or from 1, with or without one for the ground."""
    n = len(model.bodies)
    if isinstance(given, Mapping):
        names = {model.links[body.name].joint_name: i for i, body in enumerate(model.bodies)}
        names |= {body.name: i for i, body in enumerate(model.bodies)}
        if by_name := {names[key]: x for key, x in given.items() if key in names}:
            yield by_name
        elif numbers := [key for key in given if isinstance(key, int | np.integer)]:
            for first in (0, 1):
                if first - 1 <= min(numbers) and max(numbers) < n + first:
                    yield {key - first: given[key] for key in numbers if key >= first}
        return
    stacks = [list(given)]
    if isinstance(given, np.ndarray) and given.ndim > 1:
        stacks.append(list(np.moveaxis(given, -1, 0)))  # a column for each body
    for stack in stacks:
        if len(stack) in (n, n + 1):
            yield dict(enumerate(stack[:n]))  # the ground's entry is the last, or there is none
        if len(stack) in (n + 1, n + 2):
            yield dict(enumerate(stack[1 : n + 1]))  # the ground's is first, and the tip's last
