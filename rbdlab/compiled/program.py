"""A finished recording: straight-line code from a flat list of inputs to one of outputs."""

from __future__ import annotations

import copy
import hashlib
import marshal
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rbdlab.compiled.errors import CompileError
from rbdlab.compiled.graph import LEFT_OVER, LIBRARY, Graph, Node, Recorded

# In these, node[1] is no position.
_LABELLED = {"unused", "input", "constant", "constants", "literal", "call", "result", "lane"}


def operands(node: Node) -> tuple[int, ...]:
    """The signed positions of what a node is computed from."""
    return node[2:] if node[0] in _LABELLED else node[1:]


def with_operands(node: Node, positions: Iterable[int]) -> Node:
    """The same operation on other nodes."""
    return (*node[: 2 if node[0] in _LABELLED else 1], *positions)


def ancestors(nodes: Sequence[Node], roots: Iterable[int]) -> list[int]:
    """The positions of `roots` and of all that they are computed from, in order."""
    needed = set(map(abs, roots))
    for position in range(max(needed, default=0), 0, -1):
        if position in needed:
            needed.update(map(abs, operands(nodes[position])))
    return sorted(needed)


@dataclass(frozen=True, eq=False)
class Program:
    """Only the nodes that the outputs need, with the constants' values kept apart.

    Two robots that differ only in their masses and lengths thus have the same `shape`, and share
    one piece of machine code.
    """

    nodes: tuple[Node, ...]
    n_inputs: int
    outputs: tuple[int, ...]
    conditions: tuple[int, ...]  # each must hold, or else its entry of `errors` is raised
    errors: tuple[Exception, ...]
    constants: tuple[float, ...]  # node ("constant", k) is constants[k]
    callees: tuple[Program, ...]  # node ("call", k, *arguments) runs callees[k]

    @classmethod
    def of(cls, graph: Graph, values: Iterable[Any]) -> Program:
        """The part of `graph` that computes these numbers."""
        outputs = graph.locate_all(values)
        required = dict(reversed(graph.requirements))
        conditions = sorted(required)
        nodes: list[Node] = [("unused",)]
        constants: list[float] = []
        callees: dict[Program, int] = {}
        moved: dict[int, int] = {}
        for position in ancestors(graph.nodes, outputs + conditions):
            node = graph.nodes[position]
            if node == ("constant", 0):  # a sparse result has thousands, which need no code
                node = ("literal", 0)
            elif node[0] == "constant":
                constants.append(node[1])
                node = ("constant", len(constants) - 1)
            elif node[0] == "input" and node[1] < 0:  # a variable of a finished derivative
                raise CompileError(LEFT_OVER)
            elif node[0] == "call":
                node = ("call", callees.setdefault(node[1], len(callees)), *node[2:])
            moved[position], moved[-position] = len(nodes), -len(nodes)
            nodes.append(with_operands(node, map(moved.__getitem__, operands(node))))
        return cls(
            tuple(nodes),
            graph.n_inputs,
            tuple(moved[position] for position in outputs),
            tuple(moved[position] for position in conditions),
            tuple(required[position] for position in conditions),
            tuple(constants),
            tuple(callees),
        )

    @cached_property
    def shape(self) -> bytes:
        """A digest of all that the machine code depends on."""
        results = [len(callee.outputs) for callee in self.callees]
        parts = self.nodes, self.n_inputs, self.outputs, self.conditions, results
        return hashlib.sha256(marshal.dumps(parts, 2)).digest()  # version 2 ignores identities

    @cached_property
    def cost(self) -> int:
        """How many nodes one run goes through, with those of the programs that it calls."""
        calls = (self.callees[node[1]] for node in self.nodes if node[0] == "call")
        return len(self.nodes) + sum(callee.cost for callee in calls)

    def same_as(self, other: Program) -> bool:
        """Whether both do the same operations with the same constants."""
        return self.shape == other.shape and np.array_equal(self.constants, other.constants, True)

    def calling(self, callees: Sequence[Program]) -> Program:
        """The same program around other callees, which have as many outputs."""
        twin = replace(self, callees=tuple(callees))
        vars(twin)["shape"] = self.shape
        return twin

    def needed(self) -> list[int]:
        """The positions of the nodes that the outputs, and not just the conditions, depend on."""
        return ancestors(self.nodes, self.outputs)

    def error(self, status: float) -> Exception:
        """The error of a run whose status says that condition number `status` failed."""
        return copy.copy(self.errors[int(status) - 1])

    def call(self, graph: Graph, inputs: Iterable[Any]) -> list[Recorded]:
        """Write one call of this program into `graph`: its outputs, and then its status.

        However often it is called, the program's operations are compiled once.
        """
        call = graph.position(("call", self, *map(graph.locate, inputs)))
        return [graph.write(("result", k, call)) for k in range(len(self.outputs) + 1)]

    def values(self, inputs: Sequence[Any]) -> list[Any]:
        """Run in Python, on floats or recorded numbers: the value of every node."""
        values: list[Any] = [None]
        for node in self.nodes[1:]:
            if node[0] == "input":
                values.append(inputs[node[1]])
            elif node[0] == "constant":
                values.append(self.constants[node[1]])
            elif node[0] == "literal":
                values.append(float(node[1]))
            else:
                values.append(perform(node[0], *pick(values, node[1:])))
        for condition, error in zip(pick(values, self.conditions), self.errors, strict=True):
            require(condition, error)
        return values


def require(condition: Any, error: Exception) -> None:
    """Raise `error` unless `condition` holds: now, or when a recorded one gets its value."""
    if isinstance(condition, Recorded):
        condition.require(error)
    elif not condition:
        raise copy.copy(error)


def pick(values: Sequence[Any] | Mapping[int, Any], positions: Iterable[int]) -> list[Any]:
    """The values at these signed positions."""
    return [values[k] if k > 0 else -values[-k] for k in positions]


_OF_FLOATS: dict[str, Callable[..., Any]] = {
    **LIBRARY,
    "sin": np.sin,
    "cos": np.cos,
    "sqrt": np.sqrt,
    "abs": abs,
    "reciprocal": lambda x: 1 / x if x else math.inf,
    "less": np.less,
    "at_most": np.less_equal,
    "equal": np.equal,
}


def perform(operation: str, *x: Any) -> Any:
    """One operation, on floats or recorded numbers."""
    if operation == "add":
        return x[0] + x[1]
    if operation == "mul":
        return x[0] * x[1]
    if operation == "reciprocal" and isinstance(x[0], Recorded):
        return 1.0 / x[0]
    if operation == "where":
        return x[0].where(x[1], x[2]) if isinstance(x[0], Recorded) else x[1] if x[0] else x[2]
    for operand in x:
        if isinstance(operand, Recorded):
            return operand.graph.apply(operation, *x)
    with np.errstate(all="ignore"):  # as in machine code, a NaN may be computed and not chosen
        return float(_OF_FLOATS[operation](*x))
