"""Exact derivatives: the chain rule, applied to each operation of a recording."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rbdlab.compiled.graph import Graph, Node, Recorded
from rbdlab.compiled.program import ancestors, operands, perform, pick, require
from rbdlab.compiled.recording import RECORDING, name_of, run, with_help
from rbdlab.compiled.structure import Layout
from rbdlab.numerics.anynumber import array, is_symbolic

Slopes = dict[int, Any]  # by input or by output; a missing entry is 0


def _inverse(x: Any) -> Any:
    return perform("reciprocal", x)


#: The partial derivatives of z = operation(x, ...) by each operand. Others are piecewise constant.
_PARTIALS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "add": lambda z, x, y: (1.0, 1.0),
    "mul": lambda z, x, y: (y, x),
    "reciprocal": lambda z, x: (-(z * z),),
    "sqrt": lambda z, x: (_inverse(2 * z),),
    "abs": lambda z, x: ((x > 0) * 1.0 - (x < 0) * 1.0,),
    "sin": lambda z, x: (perform("cos", x),),
    "cos": lambda z, x: (-perform("sin", x),),
    "tan": lambda z, x: (1 + z * z,),
    "asin": lambda z, x: (_inverse(perform("sqrt", 1 - x * x)),),
    "acos": lambda z, x: (-_inverse(perform("sqrt", 1 - x * x)),),
    "atan": lambda z, x: (_inverse(1 + x * x),),
    "atan2": lambda z, y, x: (x * _inverse(x * x + y * y), -y * _inverse(x * x + y * y)),
    "sinh": lambda z, x: (perform("cosh", x),),
    "cosh": lambda z, x: (perform("sinh", x),),
    "tanh": lambda z, x: (1 - z * z,),
    "exp": lambda z, x: (z,),
    "log": lambda z, x: (_inverse(x),),
    "pow": lambda z, x, y: (y * perform("pow", x, y - 1), z * perform("log", x)),
    "fmod": lambda z, x, y: (1.0, (z - x) * _inverse(y)),
}


def derivative(function: Callable[..., Any], wrt: str | Sequence[str]) -> Callable[..., Any]:
    """The function that gives the derivative of `function` by its argument named `wrt`.

    It takes the same arguments. Its result has the axes of the function's, then those of `wrt`;
    several names give a tuple. It can be compiled, and differentiated again.

    >>> def f(x, y):
    ...     return np.array([x[0] * x[1], y * np.sin(x[0])])
    >>> derivative(f, "x")([0, 2], 3)
    array([[2., 0.],
           [3., 0.]])
    >>> derivative(derivative(lambda x: x**3, "x"), "x")(2)
    12.0
    """
    signature, names = inspect.signature(function), [wrt] if isinstance(wrt, str) else list(wrt)
    if not names or not signature.parameters.keys() >= set(names) or len(set(names)) < len(names):
        raise ValueError(f"wrt must name some of {list(signature.parameters)}, got {wrt!r}")

    def derived(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        points = [_point(bound.arguments[name], name) for name in names]

        def of_points(*points: Any) -> Any:
            bound.arguments.update(zip(names, points, strict=True))
            return function(*bound.args, **bound.kwargs)

        heading = f"{name_of(function)} cannot be differentiated"
        found = with_help(functools.partial(_jacobians, points), of_points, heading)
        return found[0] if isinstance(wrt, str) else tuple(found)

    derived.__name__ = derived.__qualname__ = f"d_{name_of(function)}".replace("the ", "")
    derived.__doc__ = f"The derivative of {name_of(function)} by {' and '.join(names)}."
    derived.__signature__ = signature  # type: ignore[attr-defined]
    return derived


def _point(x: Any, name: str) -> np.ndarray:
    point = array(x)
    if is_symbolic(point) or not all(hasattr(entry, "__neg__") for entry in point.flat):
        raise TypeError(f"{name} must be numbers (for symbols, use SymPy's diff), got {x!r:.80}")
    return point


def _jacobians(points: list[np.ndarray], function: Callable[..., Any]) -> list[Any]:
    """The derivatives of `function` by each argument, at points of floats or recorded numbers."""
    graph = RECORDING.get() or Graph()
    start, n_required = len(graph.nodes), len(graph.requirements)
    entries = [entry for point in points for entry in point.ravel().tolist()]
    variables = [graph.write(("input", -start - k)) for k in range(len(entries))]
    ends = np.cumsum([point.size for point in points])[:-1]
    pieces = zip(np.split(np.array(variables, dtype=object), ends), points, strict=True)
    try:
        result, layout = run(function, [x.reshape(p.shape)[()] for x, p in pieces], graph)
    finally:
        required, graph.requirements[n_required:] = graph.requirements[n_required:], []
    outputs = list(map(graph.locate, result))

    # Do it all again with the points in place of the variables, which leaves no trace of those.
    values, moving = dict(enumerate(entries, start)), set(range(start, start + len(entries)))
    for position in ancestors(graph.nodes, outputs + [condition for condition, _ in required]):
        node = graph.nodes[position]
        if not moving.isdisjoint(map(abs, operands(node))):
            values[position] = perform(node[0], *pick(values, node[1:]))
            moving.add(position)
        elif position not in moving:
            values[position] = node[1] if node[0] == "constant" else Recorded(graph, position)
    for condition, error in required:
        require(values[abs(condition)], error)

    steps = [
        k for k in ancestors(graph.nodes, outputs) if k in moving and k >= start + len(entries)
    ]
    matrix = np.zeros((len(outputs), len(entries)), dtype=object)
    # Going backwards is cheaper for few outputs, but would let an unchosen branch's NaN through.
    backwards = len(outputs) < len(entries) and all(graph.nodes[k][0] != "where" for k in steps)
    if backwards:
        slopes = _backwards(graph.nodes, values, steps, moving, outputs)
        for column in range(len(entries)):
            for row, slope in slopes.get(start + column, {}).items():
                matrix[row, column] = slope
    else:
        slopes = _forwards(graph.nodes, values, steps, range(start, start + len(entries)))
        for row, output in enumerate(outputs):
            for column, slope in _signed(slopes, output).items():
                matrix[row, column] = slope
    blocks = zip(np.hsplit(array(matrix), ends), points, strict=True)
    return [_arranged(block, layout, point.shape) for block, point in blocks]


def _signed(slopes: dict[int, Slopes], position: int) -> Slopes:
    found = slopes.get(abs(position), {})
    return found if position > 0 else {key: -slope for key, slope in found.items()}


def _partials(node: Node, z: Any, values: dict[int, Any]) -> list[tuple[int, Any]]:
    """Each node that this one is computed from, and the derivative by it."""
    if node[0] not in _PARTIALS:
        return []
    partials = zip(node[1:], _PARTIALS[node[0]](z, *pick(values, node[1:])), strict=True)
    return [(abs(k), partial if k > 0 else -partial) for k, partial in partials]


def _accumulate(total: Slopes, slopes: Slopes, factor: Any) -> None:
    for key, slope in slopes.items():
        total[key] = total[key] + slope * factor if key in total else slope * factor


def _forwards(
    nodes: list[Node], values: dict[int, Any], steps: list[int], variables: range
) -> dict[int, Slopes]:
    """For each node, its derivative by every variable."""
    slopes: dict[int, Slopes] = {position: {k: 1.0} for k, position in enumerate(variables)}
    for position in steps:
        node, mine = nodes[position], slopes.setdefault(position, {})
        if node[0] == "where":
            condition, a, b = values[abs(node[1])], *(_signed(slopes, k) for k in node[2:])
            for key in a | b:
                mine[key] = perform("where", condition, a.get(key, 0.0), b.get(key, 0.0))
        for operand, partial in _partials(node, values[position], values):
            _accumulate(mine, slopes.get(operand, {}), partial)
    return slopes


def _backwards(
    nodes: list[Node],
    values: dict[int, Any],
    steps: list[int],
    moving: set[int],
    outputs: list[int],
) -> dict[int, Slopes]:
    """For each variable, the derivative of every output by it."""
    slopes: dict[int, Slopes] = {}
    for k, output in enumerate(outputs):
        slopes.setdefault(abs(output), {})[k] = math.copysign(1, output)
    for position in reversed(steps):
        mine = slopes.pop(position, {})
        for operand, partial in _partials(nodes[position], values[position], values):
            if operand in moving:
                _accumulate(slopes.setdefault(operand, {}), mine, partial)
    return slopes


def _arranged(block: np.ndarray, layout: Layout, shape: tuple[int, ...]) -> Any:
    return layout.rebuild(
        block[place].reshape(own + shape) if own + shape else block[place].item()
        for place, own in zip(layout.places, layout.shapes, strict=True)
    )
