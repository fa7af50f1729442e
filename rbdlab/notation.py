"""Writing quantities as the lectures do, in LaTeX for a notebook and as plain text."""

import numpy as np

from rbdlab.numerics.anynumber import Array

_LOOKALIKES = str.maketrans("\\{}$#%&^~<>", "∖｛｝＄＃％＆ˆ˜‹›")


def name(frame: str) -> str:
    """A frame's name in LaTeX. Whatever it holds stays text."""
    if len(frame) == 1 and frame.isalnum():
        return frame
    parts = frame.translate(_LOOKALIKES).split("_")
    return r"\_".join(rf"\text{{{part}}}" for part in parts)


def symbol(letter: str, lower: str | None, *upper: str) -> str:
    """A letter with its lower index, if it has one, and its upper indices."""
    below = f"_{{{name(lower)}}}" if lower else ""
    return f"{letter}{below}^{{{','.join(map(name, upper))}}}"


def matrix(values: Array) -> str:
    """A vector or matrix in LaTeX, with four significant digits and rounding noise shown as 0."""
    if values.dtype == object:
        import sympy

        return sympy.latex(sympy.Matrix(values), mat_str="pmatrix", mat_delim="")
    rows = denoised(values).reshape(len(values), -1)
    body = r" \\ ".join(" & ".join(map(_number, row)) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def denoised(values: Array) -> Array:
    """`values` with 0 for the entries that are only rounding noise beside the largest."""
    if values.dtype == object:
        return values
    return np.where(abs(values) > 1e-13 * abs(values).max(), values, 0)


def _number(x: float) -> str:
    digits, _, exponent = f"{x:.4g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
