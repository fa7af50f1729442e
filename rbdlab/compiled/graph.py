"""Numbers that write down what is done with them.

Arithmetic on a `Recorded` number computes nothing: it appends one node to a `Graph`. Sums and
products with 0 and 1 are never written, no node is written twice, and y (x / y) is x. That alone
turns a product of dense 6x6 matrices into the few terms that matter.

>>> graph = Graph()
>>> x, y = graph.input(), graph.input()
>>> z = (0 * x + 1 * y) * x + x * y
>>> graph.nodes[1:]
[('input', 0), ('input', 1), ('mul', 1, 2), ('add', 3, 3)]

A node is named by its position. A negative position stands for minus that node, so a change of
sign costs nothing either. A condition is a number too: 1 where it holds and 0 elsewhere.
"""

from __future__ import annotations

import gc
import math
import numbers
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from rbdlab.compiled.errors import CompileError, TooLargeError

MAX_OPERATIONS = 300_000

Node = tuple[Any, ...]  # (operation, *positions), ("input", index) or ("constant", value)

#: Functions of the C library by their names there, and NumPy's equivalents.
LIBRARY: dict[str, np.ufunc] = {
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "pow": np.power,
    "floor": np.floor,
    "fmod": np.fmod,
}


@contextmanager
def no_collection() -> Iterator[None]:
    """Python would look for cycles among all the new nodes, again and again, and find none."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class Graph:
    """Everything done so far to the numbers of one recording."""

    def __init__(self) -> None:
        self.nodes: list[Node] = [("unused",)]  # position 0 could carry no sign
        self.positions: dict[Node, int] = {}
        self.divisors: dict[int, int] = {}  # the position of y, by that of 1/y
        self.quotients: dict[tuple[int, int], int] = {}  # x by (y, x/y), with 0 standing for 1
        self.n_inputs = 0
        self.requirements: list[tuple[int, Exception]] = []
        self.symbols: dict[str, Any] = {}  # what stands in for SymPy symbols, by name
        self.refusal: CompileError | None = None  # kept in case the function swallows it

    def input(self) -> Recorded:
        """A new number whose value is given only when the recording is run."""
        self.n_inputs += 1
        return self.write(("input", self.n_inputs - 1))

    def position(self, node: Node) -> int:
        """Where this node is, after appending it if it is new."""
        position = self.positions.get(node)
        if position is None:
            position = self.positions[node] = len(self.nodes)
            self.nodes.append(node)
            if position > MAX_OPERATIONS:
                self.refuse_size("takes more than {:,} operations")
        return position

    def refuse_size(self, what: str) -> NoReturn:
        reason = f"it {what.format(MAX_OPERATIONS)}, the most that can be compiled."
        self.refuse(TooLargeError(f"{reason} Call the plain function instead."))

    def write(self, node: Node) -> Recorded:
        return Recorded(self, self.position(node))

    def locate_all(self, values: Iterable[Any]) -> list[int]:
        """The signed positions of a function's results. To store each is an operation too."""
        results = list(islice(values, MAX_OPERATIONS + 1))
        if len(results) > MAX_OPERATIONS:
            self.refuse_size("returns more than {:,} numbers")
        return list(map(self.locate, results))

    def constant(self, value: float) -> int:
        position = self.position(("constant", abs(value)))
        return -position if value < 0 else position

    def locate(self, x: Any) -> int:
        """The signed position of any kind of number."""
        x = self.adopt(x)
        if x is NotImplemented:
            raise CompileError("only real numbers can be computed with.")
        return x.position if type(x) is Recorded else self.constant(x)

    def apply(self, operation: str, *operands: Any) -> Recorded:
        return self.write((operation, *map(self.locate, operands)))

    def adopt(self, x: Any) -> Any:
        """`x` as a float or as a number of this graph; NotImplemented if it is no number."""
        if type(x) is Recorded:
            if x.graph is not self:
                self.refuse(CompileError(LEFT_OVER))
            return x
        if isinstance(x, float | int | np.bool_ | numbers.Real):
            return float(x)
        if hasattr(x, "free_symbols") and not hasattr(x, "shape"):
            return self._substitute(x)
        return NotImplemented

    def _substitute(self, expression: Any) -> Any:
        """The value of a SymPy expression, with this graph's numbers for its symbols."""
        if expression.is_number:
            return float(expression)
        if expression.is_Symbol:
            if expression.name not in self.symbols:
                raise CompileError(
                    f"the symbol {expression} has no value. Give it one with "
                    f"parameters={{{expression.name!r}: ...}}."
                )
            return self.symbols[expression.name]
        operands = [self._substitute(operand) for operand in expression.args]
        if expression.is_Add or expression.is_Mul:
            return sum(operands) if expression.is_Add else math.prod(operands)
        name = type(expression).__name__.lower()
        if name not in (*LIBRARY, "sin", "cos", "abs"):
            raise CompileError(f"the expression {expression} has no machine code.")
        return operands[0] ** operands[1] if name == "pow" else self.apply(name, *operands)

    def refuse(self, error: CompileError) -> NoReturn:
        self.refusal = error
        raise error


LEFT_OVER = (
    "it uses a number left over from an earlier call. A compiled function has no memory: pass in "
    "what it needs to remember, and return the new value."
)
_BRANCH = (
    "it branches on a value (as with if, while, and, or), but one piece of machine code must "
    "serve every value. Compute both cases and choose with np.where(x > 0, a, b), "
    "np.maximum or np.clip."
)
_NO_VALUE = (
    "it needs the value of a number that has none yet, as in float(x), math.sin(x) or storing x "
    "in an array of floats. Build arrays from lists, np.array([a, b, c]), or with dtype=object, "
    "and use NumPy's functions."
)


def _function(operation: str) -> Callable[..., Recorded]:
    return lambda self, *others: self.graph.apply(operation, self, *others)


def _operator(rule: Callable[[Any, Any], Any]) -> Callable[[Recorded, Any], Any]:
    """A binary operator that leaves arrays to NumPy, which calls it again for each element."""

    def method(self: Recorded, other: Any) -> Any:
        other = self.graph.adopt(other)
        return other if other is NotImplemented else rule(self, other)

    return method


def _power(x: Recorded, exponent: Any) -> Any:
    if type(exponent) is Recorded or not (2 * exponent).is_integer() or abs(exponent) > 16:
        return x.graph.apply("pow", x, exponent)
    if exponent < 0:
        return 1.0 / _power(x, -exponent)
    return math.prod([x] * int(exponent), start=1.0 if exponent.is_integer() else x.sqrt())


def _divide(x: Any, y: Any) -> Any:
    """A product with 1/y, so that all divisions by y share the one slow operation."""
    if type(y) is not Recorded:
        return x * (1.0 / y if y else math.inf)
    inverse = y.graph.position(("reciprocal", abs(y.position)))
    y.graph.divisors[inverse] = abs(y.position)
    y.graph.quotients[abs(y.position), inverse] = 0
    return x * Recorded(y.graph, inverse if y.position > 0 else -inverse)


def _modulo(x: Recorded, y: Any) -> Any:
    rest = x.graph.apply("fmod", x, y)  # has the sign of x, where Python's has that of y
    return (rest * y < 0).where(rest + y, rest)


class Recorded:
    """A number with no value yet: the node at `position` of `graph`, or minus it."""

    __slots__ = ("graph", "position")

    def __init__(self, graph: Graph, position: int) -> None:
        self.graph = graph
        self.position = position

    def __repr__(self) -> str:
        sign = "-" if self.position < 0 else ""
        return f"{sign}<{self.graph.nodes[abs(self.position)][0]} #{abs(self.position)}>"

    def __add__(self, other: Any) -> Any:
        graph, kind = self.graph, type(other)
        if kind is not float and (kind is not Recorded or other.graph is not graph):
            other = graph.adopt(other)
            return other if other is NotImplemented else self + other
        if kind is float and other == 0:
            return self
        a, b = self.position, graph.constant(other) if kind is float else other.position
        if a == -b:
            return 0.0
        if abs(a) > abs(b):
            a, b = b, a
        if a < 0:
            return Recorded(graph, -graph.position(("add", -a, -b)))
        return Recorded(graph, graph.position(("add", a, b)))

    def __mul__(self, other: Any) -> Any:
        graph, kind = self.graph, type(other)
        if kind is float:
            if other == 0:
                return 0.0
            if other == 1:
                return self
            if other == -1:
                return -self
            a, b = self.position, graph.constant(other)
        elif kind is Recorded and other.graph is graph:
            a, b = self.position, other.position
        else:
            other = graph.adopt(other)
            return other if other is NotImplemented else self * other
        negative, a, b = (a < 0) != (b < 0), abs(a), abs(b)
        if a > b:
            a, b = b, a
        position = graph.quotients.get((a, b))
        if position == 0:
            return -1.0 if negative else 1.0
        if position is None:
            position = graph.position(("mul", a, b))
            if a in graph.divisors:
                graph.quotients[graph.divisors[a], position] = b
            if b in graph.divisors:
                graph.quotients[graph.divisors[b], position] = a
        elif graph.nodes[position][0] == "constant":
            return -graph.nodes[position][1] if negative else graph.nodes[position][1]
        return Recorded(graph, -position if negative else position)

    def __neg__(self) -> Recorded:
        return Recorded(self.graph, -self.position)

    def __pos__(self) -> Recorded:
        return self

    def __abs__(self) -> Recorded:
        return self.graph.write(("abs", abs(self.position)))

    __radd__ = __add__
    __rmul__ = __mul__
    __sub__ = _operator(lambda x, y: x + -y)
    __rsub__ = _operator(lambda x, y: -x + y)
    __truediv__ = _operator(_divide)
    __rtruediv__ = _operator(lambda x, y: _divide(y, x))
    __pow__ = _operator(_power)
    __rpow__ = _operator(lambda x, y: x.graph.apply("pow", y, x))
    __mod__ = _operator(_modulo)
    __floordiv__ = _operator(lambda x, y: math.floor((x - x % y) / y + 0.5))

    __lt__ = _operator(lambda x, y: x.graph.apply("less", x, y))
    __gt__ = _operator(lambda x, y: x.graph.apply("less", y, x))
    __le__ = _operator(lambda x, y: x.graph.apply("at_most", x, y))
    __ge__ = _operator(lambda x, y: x.graph.apply("at_most", y, x))
    __eq__ = _operator(lambda x, y: x.graph.apply("equal", x, y))  # type: ignore[assignment]
    __ne__ = _operator(lambda x, y: ~(x == y))  # type: ignore[assignment]
    __and__ = __rand__ = _operator(lambda x, y: x.where(y, 0.0))
    __or__ = __ror__ = _operator(lambda x, y: x.where(1.0, y))

    def __invert__(self) -> Any:
        return self.where(0.0, 1.0)

    def where(self, a: Any, b: Any) -> Any:
        """`a` where this condition holds and `b` elsewhere, for numbers or arrays of them."""
        if np.ndim(a) or np.ndim(b):
            return np.frompyfunc(self.where, 2, 1)(a, b)
        if self.graph.locate(a) == self.graph.locate(b):
            return a
        return self.graph.apply("where", self, a, b)

    def require(self, error: Exception) -> None:
        """Have the compiled function raise `error` whenever this condition does not hold."""
        self.graph.requirements.append((self.position, error))

    def sin(self) -> Recorded:
        sine = self.graph.write(("sin", abs(self.position)))
        return sine if self.position > 0 else -sine

    def cos(self) -> Recorded:
        return self.graph.write(("cos", abs(self.position)))

    def ratan2(self, y: Any) -> Recorded:
        return self.graph.apply("atan2", y, self)

    def __ceil__(self) -> Any:
        return -self.graph.apply("floor", -self)

    def hypot(self, other: Any) -> Any:
        return (self * self + other * other).sqrt()

    def radians(self) -> Any:
        return self * (math.pi / 180)

    def degrees(self) -> Any:
        return self * (180 / math.pi)

    # NumPy looks for a method of its function's name on each element of an object array.
    sqrt = _function("sqrt")
    tan = _function("tan")
    arcsin = _function("asin")
    arccos = _function("acos")
    arctan = _function("atan")
    arctan2 = atan2 = _function("atan2")
    sinh = _function("sinh")
    cosh = _function("cosh")
    tanh = _function("tanh")
    exp = _function("exp")
    log = _function("log")
    __floor__ = _function("floor")
    fabs = __abs__
    conjugate = __pos__
    deg2rad = radians
    rad2deg = degrees

    def __bool__(self) -> bool:
        self.graph.refuse(CompileError(_BRANCH))

    def __float__(self) -> float:
        raise CompileError(_NO_VALUE)

    def __int__(self) -> int:
        raise CompileError(_NO_VALUE)

    def __format__(self, specification: str) -> str:
        return repr(self)
