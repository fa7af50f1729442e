"""Numbers that carry their own derivatives, so that a function's derivatives are exact."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from rbdlab.numerics.anynumber import Number, atan2, cos, exp, log, sin, sqrt, where


def _binary(rule: Callable[["Taylor", "Taylor"], "Taylor"]) -> Callable[..., "Taylor"]:
    """An operator that leaves arrays to NumPy, which calls it again for each element."""
    return lambda x, y: NotImplemented if isinstance(y, np.ndarray) else rule(x, lift(y))


@dataclass(eq=False, slots=True)
class Taylor:
    """A quantity's value and first two time derivatives, and its gradient as {index: partial}.

    >>> x = Taylor(3.0, rate=1.0, gradient={0: 1})
    >>> x * x + 1
    Taylor(value=10.0, rate=6.0, second=2.0, gradient={0: 6.0})
    """

    value: Number
    rate: Number = 0
    second: Number = 0
    gradient: dict[int, Number] = field(default_factory=dict)

    def _chain(self, f: Number, df: Number, ddf: Number) -> "Taylor":
        """The chain rule for a function with this value and these two derivatives."""
        second = df * self.second + ddf * self.rate * self.rate
        return Taylor(f, df * self.rate, second, {k: df * x for k, x in self.gradient.items()})

    def _mixed(self, a: Number, other: "Taylor", b: Number) -> dict[int, Number]:
        """a times this gradient, plus b times the other."""
        mine, its = self.gradient, other.gradient
        return {k: a * mine.get(k, 0) + b * its.get(k, 0) for k in mine | its}

    def _add(self, y: "Taylor") -> "Taylor":
        gradient = self._mixed(1, y, 1)
        return Taylor(self.value + y.value, self.rate + y.rate, self.second + y.second, gradient)

    def _multiply(self, y: "Taylor") -> "Taylor":
        rate = self.rate * y.value + self.value * y.rate
        second = self.second * y.value + 2 * self.rate * y.rate + self.value * y.second
        return Taylor(self.value * y.value, rate, second, self._mixed(y.value, y, self.value))

    def _atan2(self, x: "Taylor") -> "Taylor":
        turned = (self * x.value - x * self.value) / (x * x.value + self * self.value)
        return turned._chain(atan2(self.value, x.value), 1, 0)  # the tangent of the change

    def __pow__(self, n: Any) -> "Taylor":
        if isinstance(n, Taylor):
            return (n * self.log()).exp()
        x = self.value
        if n in (0, 1):
            return self if n else Taylor(1)
        return self._chain(x**n, n * x ** (n - 1), n * (n - 1) * x ** (n - 2))

    def __neg__(self) -> "Taylor":
        return self._chain(-self.value, -1, 0)

    def __pos__(self) -> "Taylor":
        return self

    def __abs__(self) -> "Taylor":
        return self * where(self.value < 0, -1, 1)

    __add__ = __radd__ = _binary(_add)
    __mul__ = __rmul__ = _binary(_multiply)
    __sub__ = _binary(lambda x, y: x + -y)
    __rsub__ = _binary(lambda x, y: y + -x)
    __truediv__ = _binary(lambda x, y: x * y**-1)
    __rtruediv__ = _binary(lambda x, y: y * x**-1)
    __rpow__ = _binary(lambda x, y: y**x)

    # NumPy looks for a method of its function's name on each element of an object array.
    arctan2 = atan2 = _binary(_atan2)
    ratan2 = _binary(lambda x, y: y.atan2(x))
    hypot = _binary(lambda x, y: (x * x + y * y).sqrt())
    conjugate = __pos__

    def sqrt(self) -> "Taylor":
        root = sqrt(self.value)
        return self._chain(root, 1 / (2 * root), -1 / (4 * root * self.value))

    def sin(self) -> "Taylor":
        return self._chain(sin(self.value), cos(self.value), -sin(self.value))

    def cos(self) -> "Taylor":
        return self._chain(cos(self.value), -sin(self.value), -cos(self.value))

    def exp(self) -> "Taylor":
        return self._chain(*[exp(self.value)] * 3)

    def log(self) -> "Taylor":
        return self._chain(log(self.value), 1 / self.value, -1 / self.value**2)

    def tan(self) -> "Taylor":
        return self.sin() / self.cos()

    def arctan(self) -> "Taylor":
        return self.atan2(1)

    def arcsin(self) -> "Taylor":
        return self.atan2((1 - self * self).sqrt())

    def arccos(self) -> "Taylor":
        return (1 - self * self).sqrt().atan2(self)

    def sinh(self) -> "Taylor":
        return (self.exp() - (-self).exp()) / 2

    def cosh(self) -> "Taylor":
        return (self.exp() + (-self).exp()) / 2

    def tanh(self) -> "Taylor":
        return self.sinh() / self.cosh()

    def _refuse(self, *other: Any) -> NoReturn:
        raise TypeError(
            "a function that is differentiated must be one smooth formula: use NumPy's functions"
            " (np.sin, not math.sin), build arrays from lists, and make no comparisons"
        )

    __float__ = __bool__ = __lt__ = __gt__ = __le__ = __ge__ = _refuse

    def __eq__(self, other: Any) -> NoReturn:
        raise TypeError("an equation is given by what must be zero: write a - b, not a == b")


def lift(x: Any) -> Taylor:
    """`x` itself, or a constant with the value `x`."""
    return x if isinstance(x, Taylor) else Taylor(x)
