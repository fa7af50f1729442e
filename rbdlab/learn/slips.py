"""The plain slips that can happen in any problem, each worded for the problem at hand."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rbdlab.learn.problem import Mistake, Problem, call
from rbdlab.numerics.anynumber import Array

Change = Callable[[Array], Array]
ORDER = "In this course the angular part comes first: a twist is (ω, v) and a wrench (τ, f)."
ANGLES = ("theta", "phi", "psi", "alpha", "beta", "gamma", "delta", "angle", "roll", "pitch", "yaw")
_A, _B = slice(0, 3), slice(3, 6)


def regions(shape: tuple[int, ...]) -> dict[str, Any]:
    """The pieces in which one thinks of an array of this shape."""
    if shape == (6, 6):
        rows, columns = {"upper": _A, "lower": _B}, {"left": _A, "right": _B}
        return {f"{r} {c} block": (rows[r], columns[c]) for r in rows for c in columns}
    if shape == (4, 4):
        return {"upper left 3×3 block": (_A, _A), "last column": (_A, 3), "last row": 3}
    if shape == (6,):
        return {"first half": _A, "second half": _B}
    return {}


def swap(x: Array) -> Array:
    """From (angular, linear) to (linear, angular), along every axis of length six."""
    axes = tuple(axis for axis, n in enumerate(x.shape) if n == 6)
    return np.roll(x, 3, axes) if axes else x


def _scaled(where: Any, factor: float) -> Change:
    def change(x: Array) -> Array:
        x = x.copy()
        x[where] *= factor
        return x

    return change


def _crossed(x: Array) -> Array:
    return np.block([[x[_A, _A], x[_B, _A]], [x[_A, _B], x[_B, _B]]])


def of_result(problem: Problem, right: Array, what: str) -> Iterator[tuple[str, str, Change]]:
    """(name, diagnosis, change) for slips that turn the right array into a wrong one."""
    shape, your = right.shape, f"Your {what}"
    advice = "Check the order in each cross product or difference, and who acts on whom."
    yield "sign", f"{your} has the wrong sign. {advice}", np.negative
    if len(shape) == 2 and shape[0] == shape[1] > 1:
        backwards = "Check from which frame, and to which, it is meant to map."
        if np.allclose(right @ right.T, np.eye(len(right))):
            yield (
                "inverse",
                f"{your} is transposed, so it turns the other way. {backwards}",
                (np.transpose),
            )
        yield "transpose", f"{your} is transposed: its rows should be columns.", np.transpose
        yield "inverse", f"{your} is the inverse of the one asked for. {backwards}", np.linalg.inv
        yield (
            "inverse transpose",
            f"{your} is inverted and transposed. Is it meant to act on vectors, such as twists, "
            "or on covectors, such as wrenches?",
            lambda x: np.linalg.inv(x).T,
        )
    if 6 in shape:
        yield "(v, ω) order", f"{your} has its two halves exchanged. {ORDER}", swap
    if shape == (6, 6):
        yield "swapped blocks", f"{your} has its off-diagonal blocks exchanged. {ORDER}", _crossed
    if shape == (4,) and np.isclose(right @ right, 1):
        text = f"{your} has the scalar part first. This course writes a quaternion (x, y, z, w)."
        yield "quaternion order", text, lambda x: np.roll(x, 1)
    for name, where in regions(shape).items():
        text = f"The {name} of your {what} has the wrong sign; the rest is right. {advice}"
        yield f"sign of the {name}", text, _scaled(where, -1)
        text = f"The {name} of your {what} is zero, and something belongs there."
        yield f"{name} missing", text, _scaled(where, 0)
    if problem.unit.startswith("rad"):
        yield "degrees", f"{your} is in degrees, but radians are asked for.", np.degrees
    if problem.unit.startswith(("deg", "°")):
        yield "radians", f"{your} is in radians, but degrees are asked for.", np.radians
    if problem.tolerance != 0:
        text = f"{your} is off by a constant factor. Look for a ½ or a 2, lost or doubled."
        yield "factor of two", text, lambda x: 2 * x
        yield "factor of two", text, lambda x: x / 2


def of_inputs(problem: Problem, values: dict[str, Any]) -> Iterator[Mistake]:
    """Slips in which the right formula is fed a misread input, or loses one of its `terms`."""
    what = problem.what

    def misread(names: list[str], change: Change, after: Change = lambda x: x) -> Any:
        return lambda **v: after(call(problem.answer, v | {k: change(v[k]) for k in names}))

    def without(term: Callable[..., Any], times: int) -> Any:
        return lambda **v: np.asarray(call(problem.answer, v)) - times * np.asarray(call(term, v))

    for name, term in problem.terms.items():
        yield Mistake(f"{name} missing", f"Your {what} lacks {name}.", without(term, 1))
        text = f"In your {what}, {name} has the wrong sign."
        yield Mistake(f"sign of {name}", text, without(term, 2))

    arrays = {k: v for k, v in values.items() if isinstance(v, np.ndarray) and k[0] != "_"}
    for name, x in arrays.items():
        if _is_motion(x):
            text = (
                f"Your {what} uses `{name}` the wrong way round: it is what the inverse would "
                "give. Check which frame is expressed in which."
            )
            yield Mistake(f"{name} inverted", text, misread([name], np.linalg.inv))
    if sixes := [name for name, x in arrays.items() if x.shape in ((6,), (6, 6))]:
        listed = " and ".join(f"`{name}`" for name in sixes)
        text = f"Your {what} reads {listed} with the linear part first. {ORDER}"
        yield Mistake("(v, ω) order", text, misread(sixes, swap, lambda x: swap(np.asarray(x))))
        yield Mistake("(v, ω) order", text, misread(sixes, swap))
    for name, x in values.items():
        if name.split("_")[0].rstrip("0123456789") in ANGLES and isinstance(x, int | float):
            text = f"Your {what} mixes up degrees and radians in `{name}`. NumPy works in radians."
            likely = np.degrees if abs(x) > 2 * np.pi else np.radians
            # The other way round gives an arbitrary sine, which one number may hit by chance.
            for change in [likely] if problem.kind == "value" else [np.radians, np.degrees]:
                yield Mistake("degrees", text, misread([name], change))
    if problem.kind in ("function", "expression"):  # one number could match by chance
        for name, x in values.items():
            if name[0] != "_" and (isinstance(x, float) or name in arrays and x.ndim == 1):
                text = f"Your {what} is right only where `{name}` is zero: a term is missing."
                yield Mistake(f"term in {name} missing", text, misread([name], lambda x: 0 * x))


def _is_motion(x: Array) -> bool:
    """Is this a rotation matrix or a pose?"""
    is_pose = x.shape == (4, 4) and np.array_equal(x[3], [0, 0, 0, 1])
    return (is_pose or x.shape == (3, 3)) and np.allclose(
        x[_A, _A] @ x[_A, _A].T, np.eye(3), 0, 1e-3
    )
