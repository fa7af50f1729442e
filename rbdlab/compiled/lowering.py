"""From a program's nodes to the operations that the processor will do."""

from collections import Counter

from rbdlab.compiled.graph import Node
from rbdlab.compiled.pairing import Paired, pair_up
from rbdlab.compiled.program import Program, operands


def lower(program: Program, width: int) -> Paired:
    """The nodes for `width` states at a time. Their roots are the outputs, and then the status."""
    nodes, status = _with_status(program)
    roots = [*program.outputs, status]
    _fuse(nodes, roots)
    return pair_up(nodes, roots) if width == 1 else Paired(nodes, roots)


def _with_status(program: Program) -> tuple[list[Node], int]:
    """The program's nodes, then those that compute the status, and the status's position."""
    nodes = list(program.nodes)

    def write(*node: object) -> int:
        nodes.append(node)
        return len(nodes) - 1

    status = write("literal", 0)
    for number, condition in reversed(list(enumerate(program.conditions, 1))):
        status = write("where", condition, status, write("literal", number))
    # A sum of squares is NaN only if a term is. Four sums need not wait for each other.
    sums = [write("literal", 0)] * 4
    for k in range(program.n_inputs):
        x = write("input", k)
        sums[k % 4] = write("fma", x, x, sums[k % 4])
    total = write("add", write("add", *sums[:2]), write("add", *sums[2:]))
    return nodes, write("where", write("equal", total, total), status, total)


def _fuse(nodes: list[Node], roots: list[int]) -> None:
    """Turn each sum with a product that nothing else uses into one multiply-add."""
    uses = Counter(map(abs, roots))
    uses.update(abs(k) for node in nodes for k in operands(node))
    for position, node in enumerate(nodes):
        if node[0] == "add":
            for product, term in ((node[2], node[1]), (node[1], node[2])):
                if nodes[abs(product)][0] == "mul" and uses[abs(product)] == 1:
                    _, a, b = nodes[abs(product)]
                    nodes[position] = ("fma", a if product > 0 else -a, b, term)
                    break
