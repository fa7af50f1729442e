"""Sines and cosines of a whole row of angles, a vector at a time.

An angle is x = k π/2 + r with |r| ≤ π/4. There the Taylor series of r's sine and cosine are exact
to the last bit after nine terms, and k says which is which, and with what sign.
"""

import math
from fractions import Fraction

from rbdlab.compiled.text import Vectors, loop

_HALF_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459") / 2
_BITS = 29
LARGEST = 2.0 ** (53 - _BITS)  # rad; beyond it, the C library takes over
_ROUNDER = 1.5 * 2**52  # adding it rounds to a whole number, which is left in the lowest bits


def _pieces_of_half_pi() -> list[float]:
    """Three floats that sum to π/2. The first two are so short that k times them is exact."""
    first = Fraction(round(_HALF_PI * 2 ** (_BITS - 1)), 2 ** (_BITS - 1))
    second = Fraction(round((_HALF_PI - first) * 2 ** (2 * _BITS - 1)), 2 ** (2 * _BITS - 1))
    return [float(first), float(second), float(_HALF_PI - first - second)]


def text(width: int) -> str:
    """`main(angles, cosines, count)` overwrites the angles with their sines."""
    v = Vectors(width)
    T, B, N, number = v.type, v.mask, v.integers, v.literal

    def series(name: str, powers: range) -> str:
        """The sum of ±r^(n - lowest n) / n! over the powers n, by Horner's rule."""
        *lower, highest = (number((-1) ** (n // 2) / math.factorial(n)) for n in powers)
        lines = []
        for k, coefficient in reversed(list(enumerate(lower))):
            lines.append(f"%{name}{k} = {v.call('fma', highest, '%rr', coefficient)}")
            highest = f"%{name}{k}"
        return "\n".join(lines)

    first, second, third = (number(-piece) for piece in _pieces_of_half_pi())
    body = f"""
        %sine.at = getelementptr double, ptr %angles, i64 %i
        %cosine.at = getelementptr double, ptr %cosines, i64 %i
        %x = load {T}, ptr %sine.at, align 8
        %shifted = {v.call("fma", "%x", number(2 / math.pi), number(_ROUNDER))}
        %k = fsub {T} %shifted, {number(_ROUNDER)}
        %r1 = {v.call("fma", "%k", first, "%x")}
        %r2 = {v.call("fma", "%k", second, "%r1")}
        %r = {v.call("fma", "%k", third, "%r2")}
        %rr = fmul {T} %r, %r
        %rrr = fmul {T} %rr, %r
        {series("odd", range(3, 19, 2))}
        {series("even", range(0, 18, 2))}
        %sin.r = {v.call("fma", "%odd0", "%rrr", "%r")}

        %quadrant = bitcast {T} %shifted to {N}
        %swap = trunc {N} %quadrant to {B}
        %sine.0 = select {B} %swap, {T} %even0, {T} %sin.r
        %cosine.0 = select {B} %swap, {T} %sin.r, {T} %even0
        %sine.turn = shl {N} %quadrant, splat (i64 62)
        %cosine.turn = add {N} %sine.turn, splat (i64 {2**62})
        {_with_sign(v, "sine")}
        {_with_sign(v, "cosine")}

        %size = {v.call("abs", "%x")}
        %large = fcmp ogt {T} %size, {number(LARGEST)}
        %lanes = bitcast {B} %large to i{width}
        %any = icmp ne i{width} %lanes, 0
        br i1 %any, label %library, label %i.step
    library:
        %sine.any = {v.call("sin", "%x")}
        %cosine.any = {v.call("cos", "%x")}
        %sine.all = select {B} %large, {T} %sine.any, {T} %sine
        %cosine.all = select {B} %large, {T} %cosine.any, {T} %cosine
        store {T} %sine.all, ptr %sine.at, align 8
        store {T} %cosine.all, ptr %cosine.at, align 8
    """
    return f"""
        {v.declarations}
        {v.lanewise("sin", 1)}
        {v.lanewise("cos", 1)}
        define void @main(ptr noalias %angles, ptr noalias %cosines, i64 %count) nounwind {{
            {loop("i", "%count", body, width)}
            ret void
        }}
    """


def _with_sign(v: Vectors, name: str) -> str:
    """Flips the sign of `%name.0` where the top bit of `%name.turn` is set, and stores it."""
    return f"""
        %{name}.sign = and {v.integers} %{name}.turn, splat (i64 {-(2**63)})
        %{name}.1 = bitcast {v.type} %{name}.0 to {v.integers}
        %{name}.2 = xor {v.integers} %{name}.1, %{name}.sign
        %{name} = bitcast {v.integers} %{name}.2 to {v.type}
        store {v.type} %{name}, ptr %{name}.at, align 8
    """
