"""Poses, twists, wrenches, momenta and inertias that know their frames.

These classes only check and relabel frames. The formulas are those of `se3` and `inertia`.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from rbdlab import inertia, notation, se3
from rbdlab.errors import FrameError
from rbdlab.numerics import checks
from rbdlab.numerics.anynumber import Array, ArrayLike, Number, tidy


@dataclass(frozen=True, eq=False, repr=False)
class Framed:
    """Numbers with the names of their frames. `np.asarray` gives the numbers alone."""

    values: Array
    letter: ClassVar[tuple[str, str]]  # in code and in LaTeX

    def __post_init__(self) -> None:
        for label in fields(self)[1:]:
            if not (isinstance(name := getattr(self, label.name), str) and name):
                raise FrameError(f"{label.name}= must be a frame's name, such as 'b', got {name!r}")
        object.__setattr__(self, "values", checks.frozen(self._checked(self.values)))

    def _checked(self, values: ArrayLike) -> Array:
        return checks.vector(values, 6, f"a {type(self).__name__.lower()}")

    def _indices(self) -> tuple[str | None, tuple[str, ...]]:
        """The lower index and the upper ones."""
        raise NotImplementedError

    @property
    def symbol(self) -> str:
        """The name in the lecture's notation, such as V_b^{s,s}."""
        lower, upper = self._indices()
        above = ",".join(upper)
        above = f"{{{above}}}" if len(above) > 1 else above
        return self.letter[0] + (f"_{lower}" if lower else "") + f"^{above}"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Framed) and self.symbol == other.symbol
        return same and np.array_equal(self.values, np.asarray(other))

    def __hash__(self) -> int:
        return hash((self.symbol, *self.values.flat))

    def __repr__(self) -> str:
        prefix = f"{self.symbol} = "
        return prefix + np.array2string(notation.denoised(self.values), precision=4, prefix=prefix)

    def _repr_latex_(self) -> str:
        lower, upper = self._indices()
        symbol = notation.symbol(self.letter[1], lower, *upper)
        return rf"$\displaystyle {symbol} = {notation.matrix(self.values)}$"

    def __add__(self, other: Any) -> Any:
        raise self._meaningless("+", other)

    def __matmul__(self, other: Any) -> Any:
        raise self._meaningless("@", other)

    def __radd__(self, other: Any) -> Self:
        if isinstance(other, int) and other == 0:  # where `sum` starts
            return self
        raise self._meaningless("+", other)

    def __rsub__(self, other: Any) -> Any:
        raise self._meaningless("-", other)

    def __rmatmul__(self, other: Any) -> Any:
        raise self._meaningless("@", other)

    def _meaningless(self, operator: str, other: Any) -> FrameError:
        if not isinstance(other, Framed):
            return FrameError(
                f"{operator} between {self.symbol} and a plain {type(other).__name__}, which has no"
                f" frames to check. Give it some, or take the numbers of {self.symbol} with"
                " np.asarray. To change frames, use .to(H)."
            )
        return FrameError(
            f"{self.symbol} {operator} {other.symbol} means nothing. To change a quantity's frame,"
            " use .to(H). Like quantities add, and the products are H @ H, W @ V (power),"
            " I @ V (momentum) and P @ V (twice the kinetic energy)."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Pose(Framed):
    """H_of^wrt, the pose of the frame `of` in the frame `wrt`.

    >>> H = Pose(se3.translation([1, 0, 0]), of="b", wrt="s")
    >>> (H @ Pose(np.eye(4), of="c", wrt="b")).symbol
    'H_c^s'
    """

    of: str
    wrt: str
    letter = ("H", "H")

    def _checked(self, values: ArrayLike) -> Array:
        return se3.pose(*se3.split(values))

    def _indices(self) -> tuple[str | None, tuple[str, ...]]:
        return self.of, (self.wrt,)

    @property
    def R(self) -> Array:
        """The rotation."""
        return self.values[:3, :3]

    @property
    def xi(self) -> Array:
        """The position of the origin."""
        return self.values[:3, 3]

    def inv(self) -> "Pose":
        """The pose of `wrt` in `of`."""
        return Pose(se3.inv(self.values), of=self.wrt, wrt=self.of)

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, Framed) and np.shape(other) == (3,):
            return se3.apply(self.values, other)
        if not isinstance(other, Pose):
            raise self._meaningless("@", other)
        if self.of != other.wrt:
            fix = f"A pose of {{{other.wrt}}} in {{{self.of}}} must stand between them."
            if self.wrt == other.wrt:
                fix = "Invert the first with .inv()."
            elif self.of == other.of:
                fix = "Invert the second with .inv()."
            elif self.wrt == other.of:
                fix = "Swap the two."
            raise FrameError(
                f"{self.symbol} @ {other.symbol} does not compose: the first is a pose of"
                f" {{{self.of}}}, but the second is given in {{{other.wrt}}}. {fix}"
            )
        return Pose(self.values @ other.values, of=other.of, wrt=self.wrt)


class Expressed(Framed):
    """A quantity that belongs to a body, and whose numbers are expressed in some `frame`."""

    frame: str

    @property
    def body(self) -> str:
        """The body that it belongs to. For a sum over several, their names joined by +."""
        return getattr(self, fields(self)[1].name)

    def _indices(self) -> tuple[str | None, tuple[str, ...]]:
        return None, (self.frame, self.body)

    def _moved(self, H: Array) -> Array:
        return se3.coAd(H) @ self.values

    def _with(self, values: Array, **labels: str) -> Self:
        return replace(self, values=tidy(values), **labels)

    def to(self, H: Pose) -> Self:
        """The same quantity expressed in {a}, given H_b^a, with {b} the present frame."""
        needed = f"It is expressed in {{{self.frame}}}, so it needs a pose of {{{self.frame}}}"
        if not isinstance(H, Pose):
            raise FrameError(f"{self.symbol}.to got no rb.Pose. {needed}: rb.Pose(H, of=, wrt=).")
        if H.of != self.frame:
            fix = ": use H.inv()" if H.wrt == self.frame else " in the new frame"
            raise FrameError(f"{self.symbol} cannot be moved by {H.symbol}. {needed}{fix}.")
        return self._with(self._moved(H.values), frame=H.wrt)

    def _same_frame(self, operator: str, other: "Expressed") -> None:
        if self.frame != other.frame:
            raise FrameError(
                f"{self.symbol} {operator} {other.symbol} mixes frames: the first is expressed in"
                f" {{{self.frame}}} and the second in {{{other.frame}}}. Move the second with"
                f" .to(H), where H is H_{other.frame}^{self.frame}."
            )

    def _paired(self, V: Any) -> Array:
        if not isinstance(V, Twist):
            raise self._meaningless("@", V)
        self._same_frame("@", V)
        if V.of not in (self.body, *self.body.split("+")):
            fix = "Use -V." if V.wrt == self.body else f"Use a twist of {{{self.body}}}."
            raise FrameError(
                f"{self.symbol} @ {V.symbol} mixes bodies: the first belongs to {{{self.body}}},"
                f" but the twist is that of {{{V.of}}}. {fix}"
            )
        return self.values @ V.values

    def __matmul__(self, V: Any) -> Any:
        return tidy(self._paired(V))

    def __add__(self, other: Any) -> Self:
        if type(other) is not type(self):
            raise self._meaningless("+", other)
        self._same_frame("+", other)
        return self._with(self.values + other.values, **self._labels_of_sum(other))

    def _labels_of_sum(self, other: Any) -> dict[str, str]:
        return {"of": "+".join(dict.fromkeys([*self.body.split("+"), *other.body.split("+")]))}

    def __neg__(self) -> Self:
        return self._with(-self.values)

    def __sub__(self, other: Any) -> Self:
        if type(other) is not type(self):
            raise self._meaningless("-", other)
        return self + -other

    def __mul__(self, factor: Number) -> Self:
        if isinstance(factor, Framed):
            raise self._meaningless("*", factor)
        return self._with(self.values * checks.number(factor, "the factor"))

    def __truediv__(self, divisor: Number) -> Self:
        if isinstance(divisor, Framed):
            raise self._meaningless("/", divisor)
        return self * (1 / checks.number(divisor, "the divisor"))

    __rmul__ = __mul__
    __array_priority__ = 1  # so that a NumPy scalar on the left keeps the frames


@dataclass(frozen=True, eq=False, repr=False)
class Twist(Expressed):
    """V_of^{frame,wrt} = (ω, v): the twist of `of` relative to `wrt`, expressed in `frame`.

    >>> V = Twist([0, 0, 1, 0, 0, 0], of="b", wrt="s", frame="b")
    >>> V.to(Pose(se3.translation([1, 0, 0]), of="b", wrt="s"))
    V_b^{s,s} = [ 0.  0.  1.  0. -1.  0.]
    """

    of: str
    wrt: str
    frame: str
    letter = ("V", r"\mathcal{V}")

    def _indices(self) -> tuple[str | None, tuple[str, ...]]:
        return self.of, (self.frame, self.wrt)

    def _moved(self, H: Array) -> Array:
        return se3.Ad(H) @ self.values

    def __neg__(self) -> Self:
        """Antisymmetry: the twist of `wrt` relative to `of`."""
        return self._with(-self.values, of=self.wrt, wrt=self.of)

    def _labels_of_sum(self, other: Any) -> dict[str, str]:
        """Additivity: i relative to m, plus m relative to k, is i relative to k."""
        if self.wrt == other.of:
            return {"wrt": other.wrt}
        if other.wrt == self.of:
            return {"of": other.of}
        shared = self.of == other.of or self.wrt == other.wrt
        raise FrameError(
            f"{self.symbol} + {other.symbol} does not chain. Twists add as (i relative to m) +"
            f" (m relative to k), but these are {{{self.of}}} relative to {{{self.wrt}}} and"
            f" {{{other.of}}} relative to {{{other.wrt}}}. "
            + (
                "Reverse one of them with a minus sign."
                if shared
                else f"The twist of {{{self.wrt}}} relative to {{{other.of}}} is missing."
            )
        )

    def __matmul__(self, other: Any) -> Any:
        if not isinstance(other, (Wrench, Momentum)):
            raise self._meaningless("@", other)
        return other @ self


@dataclass(frozen=True, eq=False, repr=False)
class Wrench(Expressed):
    """W^{frame,on} = (τ, f): a wrench on the body `on`, expressed in `frame`. `W @ V` is power.

    >>> Wrench([0, 0, 2, 1, 0, 0], on="b", frame="b") @ Twist([0, 0, 3, 4, 0, 0], "b", "s", "b")
    10.0
    """

    on: str
    frame: str
    letter = ("W", r"\mathcal{W}")

    def _labels_of_sum(self, other: Any) -> dict[str, str]:
        if self.on != other.on:
            raise FrameError(
                f"{self.symbol} + {other.symbol} mixes bodies: the first acts on {{{self.on}}} and"
                f" the second on {{{other.on}}}. Only wrenches on one body add. If the two are one"
                " rigid body, give both the same on=."
            )
        return {}


@dataclass(frozen=True, eq=False, repr=False)
class Momentum(Expressed):
    """P^{frame,of} = (L, p): the momentum of `of`, expressed in `frame`. `P @ V` is 2 E_k."""

    of: str
    frame: str
    letter = ("P", "P")


@dataclass(frozen=True, eq=False, repr=False)
class Inertia(Expressed):
    """I^{frame,of}: the generalized inertia of `of`, expressed in `frame`.

    >>> Inertia(inertia.point(2), of="b", frame="b") @ Twist([0, 0, 0, 3, 0, 0], "b", "s", "b")
    P^{b,b} = [0. 0. 0. 6. 0. 0.]
    """

    of: str
    frame: str
    letter = ("I", r"\mathcal{I}")

    def _checked(self, values: ArrayLike) -> Array:
        return inertia.checked(values)

    def _moved(self, H: Array) -> Array:
        return inertia.transform(H, self.values)

    def __matmul__(self, V: Any) -> Momentum:
        return Momentum(tidy(self._paired(V)), of=self.of, frame=self.frame)
