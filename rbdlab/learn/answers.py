"""Answers of every kind as plain data, which can be compared, saved and read back safely."""

import dataclasses
import re
import sys
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np

from rbdlab.framed import Framed

MAX_NUMBERS = 100_000


class Unsolved(Exception):
    """The answer is still a placeholder."""


class Unreadable(Exception):
    """The answer is not the kind of thing that was asked for. The message is for the student."""


def plain(answer: Any, symbols: Mapping[str, Any]) -> Any:
    """A snapshot of `answer` in text, float arrays, lists and dicts, with `symbols` put in."""
    if answer is None or answer is ... or answer is NotImplemented:
        raise Unsolved
    if isinstance(answer, str):
        return answer
    if isinstance(answer, Framed):
        frames = {f.name: getattr(answer, f.name) for f in dataclasses.fields(answer)[1:]}
        values = plain(answer.values, symbols)
        return {"framed": type(answer).__name__, "frames": frames, "values": values}
    if isinstance(answer, Mapping):
        return {"items": {str(key): plain(item, symbols) for key, item in answer.items()}}
    if isinstance(answer, set | frozenset):
        return [plain(item, symbols) for item in sorted(answer, key=str)]
    if isinstance(answer, list | tuple):
        return [plain(item, symbols) for item in answer]
    sympy = sys.modules.get("sympy")  # whoever has an expression has imported it
    if sympy and isinstance(answer, sympy.MatrixBase | sympy.NDimArray):
        return plain(answer.tolist(), symbols)
    if sympy and isinstance(answer, sympy.Basic):
        answer = _evaluate(answer, symbols)
    if isinstance(answer, np.ndarray) and answer.dtype.kind in "OU":
        return plain(answer.tolist(), symbols)
    values = np.asarray(answer)
    if values.size > MAX_NUMBERS:
        raise Unreadable(f"Your answer has {values.size:,} numbers, far more than were asked for.")
    if values.dtype.kind == "c" and np.all(abs(values.imag) <= 1e-12 * (1 + abs(values.real))):
        values = values.real
    if values.dtype.kind == "c":
        raise Unreadable("Your answer is complex. Look for a root or a power of a negative number.")
    if values.dtype.kind not in "biuf" and not hasattr(type(answer), "__float__"):
        found = "a function" if callable(answer) else f"a `{type(answer).__name__}`"
        raise Unreadable(f"I expected numbers, and found {found}.")
    values = values.astype(float)
    if not np.isfinite(values).all():
        raise Unreadable(
            "Your answer holds NaN or infinity. Look for a division by zero, or a root or an "
            "arccos of something out of range."
        )
    return values


def _evaluate(expression: Any, symbols: Mapping[str, Any]) -> complex:
    """A SymPy expression's value. Symbols go by name; x(t) is `x` and its derivative is `xd`."""
    import sympy
    from sympy.core.function import AppliedUndef

    if not isinstance(expression, sympy.Expr):
        raise Unreadable("I expected an expression. Of an equation, give only the side asked for.")
    expression = expression.doit()
    values = {_spelling(k): v for k, v in symbols.items() if isinstance(v, int | float)}
    names = {x: x.name for x in expression.atoms(sympy.Symbol, AppliedUndef)}
    for x in expression.atoms(sympy.Derivative):
        names[x] = names.get(x.expr, "?") + "d" * int(x.derivative_count)
    known = {x: values[key] for x, name in names.items() if (key := _spelling(name)) in values}
    rates = {x: sympy.Symbol(names[x]) for x in expression.atoms(sympy.Derivative)}
    numbers = {x: sympy.Float(v) for x, v in known.items()}
    value = sympy.sympify(expression.xreplace(rates | numbers))
    if left := value.atoms(AppliedUndef) or value.free_symbols:
        found = ", ".join(sorted(f"`{x}`" for x in left))
        allowed = ", ".join(f"`{k}`" for k in symbols if _spelling(k) in values)
        advice = f"Write it in terms of {allowed}." if allowed else "Put in the numbers."
        raise Unreadable(f"Your answer still contains {found}. {advice}")
    return complex(value) if value.is_finite else complex("nan")


def _spelling(name: str) -> str:
    r"""One spelling for `theta_dot`, `\dot{\theta}`, `θd` and `thetad`."""
    name = re.sub(r"\\(d+)ot\s*\{?\\?([^{}]+)\}?", r"\2\1", name)
    name = re.sub("[α-ω]", lambda c: unicodedata.name(c[0]).split()[-1].lower(), name)
    return re.sub(r"[\\{}_]|(?<=d)ot$", "", name).replace("lambda", "lamda")


def chosen(answer: Any, choices: Mapping[str, str]) -> str:
    """The labels that `answer` picks, in one spelling: "B", "(b)" and ["b"] are all "b"."""
    if answer is None or answer is ... or (isinstance(answer, str) and not answer.strip(" .?")):
        raise Unsolved
    labels = {label.casefold(): label for label in choices}
    if isinstance(answer, list | tuple | set | frozenset):
        if ... in answer:
            raise Unsolved
        words = [str(item) for item in answer]
    elif str(answer).strip().casefold() in labels:
        words = [str(answer)]
    else:
        words = re.split(r"[\s,;]+", str(answer).strip())
    picked = {word.strip(" ().").casefold() for word in words}
    if not picked <= labels.keys():
        raise Unreadable(f"Choose from {', '.join(f'`{label!r}`' for label in choices)}.")
    return ", ".join(sorted(labels[label] for label in picked))


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    """One array or one text in an answer; a tuple or a dict has several."""

    label: str  # "" for the whole answer
    value: Any
    frames: Any = None  # of a framed object


def parts(answer: Any, reference: Any, symbols: Mapping[str, Any], label: str = "") -> list[Part]:
    """Lay plain data out as the reference is laid out, or say why it does not fit."""
    subject = f"{label.capitalize()} of your answer" if label else "Your answer"
    if isinstance(reference, Mapping):
        items = answer.get("items") if isinstance(answer, dict) else None
        if not isinstance(items, dict) or items.keys() != set(map(str, reference)):
            keys = ", ".join(f"`{key!r}`" for key in reference)
            raise Unreadable(f"{subject} should be a dict with the keys {keys}.")
        pairs = [(items[str(key)], item, f"the entry `{key}`") for key, item in reference.items()]
        return [part for a, r, name in pairs for part in parts(a, r, symbols, name)]
    if isinstance(reference, tuple):
        is_sequence = isinstance(answer, list) or getattr(answer, "ndim", 0) > 0
        if not is_sequence or len(answer) != len(reference):
            raise Unreadable(f"{subject} should have {len(reference)} parts, in a tuple.")
        pairs = [(answer[i], item, f"part {i + 1}") for i, item in enumerate(reference)]
        return [part for a, r, name in pairs for part in parts(a, r, symbols, name)]
    if isinstance(reference, str):
        if not isinstance(answer, str):
            raise Unreadable(f"{subject} should be text, in quotes.")
        return [Part(label, " ".join(answer.split()).casefold())]

    frames = None
    if isinstance(reference, Framed):
        kind = type(reference).__name__
        if not isinstance(answer, dict) or answer.get("framed") != kind:
            raise Unreadable(f"{subject} should be an `rb.{kind}`, which knows its frames.")
        frames = answer.get("frames")
    if isinstance(answer, dict):
        answer = answer.get("values")
    shape = np.shape(
        reference if isinstance(reference, np.ndarray | float) else _numbers(reference, symbols)
    )
    expected = f"{subject} should be {_describe(shape)}"
    try:
        values = np.asarray(answer)
    except ValueError:
        raise Unreadable(f"{expected}, but its rows or parts differ in length.") from None
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise Unreadable(f"{expected}{', without quotes' if values.dtype.kind == 'U' else ''}.")
    if values.squeeze().shape != tuple(n for n in shape if n != 1):  # a column is a vector too
        raise Unreadable(f"{expected}, but it is {_describe(values.shape)}.")
    return [Part(label, values.reshape(shape).astype(float), frames)]


def _numbers(reference: Any, symbols: Mapping[str, Any]) -> Any:
    return plain(np.asarray(reference) if isinstance(reference, Framed) else reference, symbols)


def _describe(shape: tuple[int, ...]) -> str:
    size = "×".join(map(str, shape))
    names = {0: "a single number", 1: f"a vector of length {size}", 2: f"a matrix of shape {size}"}
    return names.get(len(shape), f"an array of shape {size}")
