"""Rewrites a program so that twin operations become one, on a vector of two numbers.

Every 64-bit processor has such vectors. The new kinds of node are ("pair", x, y), which builds one,
("constants", k), the pair number k of the table, and ("lane", k, vector), which takes one apart.

Changing the sign of a whole vector is free, and of one lane is not. So the second lane of a vector
may hold minus its twin. Which of them do is a system of linear equations in bits.
"""

from dataclasses import dataclass, field

from rbdlab.compiled.graph import Node
from rbdlab.compiled.program import ancestors, operands, with_operands
from rbdlab.compiled.twins import Twins, find_twins

_WORTHWHILE = 0.85  # the largest share of operations that may remain: building vectors costs too


@dataclass
class Paired:
    nodes: list[Node]
    roots: list[int]
    vectors: set[int] = field(default_factory=set)  # the positions that hold two numbers
    constants: list[int] = field(default_factory=list)  # lane by lane: ±(1 + the constant's index)


def _sign(x: int) -> int:
    return 1 if x > 0 else -1


def _flips(nodes: list[Node], order: list[tuple[int, ...]]) -> dict[Twins, int]:
    """For each two twins, -1 if the second lane had better hold minus the second twin, else 1."""
    # A sum of bits is an integer. Its lowest bit is the constant 1, and the others are unknowns.
    sums: dict[Twins, int] = {}
    equations: dict[int, int] = {}  # sums that must be 0, by their highest unknown
    unknowns = 0

    def flip(x: int, y: int) -> int | None:
        """Whether this operand has its second lane flipped. A constant can be had both ways."""
        if nodes[abs(x)][0] == nodes[abs(y)][0] == "constant":
            return None
        return sums.get((abs(x), abs(y)), 0) ^ (x * y < 0)

    for twins in order:
        if len(twins) == 2:
            kind, *left = nodes[twins[0]]
            terms = list(map(flip, left, nodes[twins[1]][1:]))
            if kind in ("mul", "fma"):
                a, b = terms[:2]
                terms[:2] = [None if a is None or b is None else a ^ b]
            known = [term for term in terms if term is not None]
            if not known:
                unknowns += 1
                known = [1 << unknowns]
            clash = known[0] ^ known[-1]
            while clash.bit_length() in equations:
                clash ^= equations[clash.bit_length()]
            if clash > 1:
                equations[clash.bit_length()] = clash
            sums[twins] = known[-1]
    solution = 1
    for length in sorted(equations):
        solution |= (equations[length] & solution).bit_count() % 2 << length - 1
    return {twins: (-1) ** (bits & solution).bit_count() for twins, bits in sums.items()}


class _Rewriter:
    def __init__(self, old: list[Node], flips: dict[Twins, int]) -> None:
        self.old, self.flips, self.new = old, flips, Paired([("unused",)], [])
        self.singles: dict[int, int] = {}  # new signed positions, by old position
        self.lanes: dict[int, tuple[int, int, int]] = {}  # lane, vector and sign, by old position
        self.pairs: dict[Twins, int] = {}  # by the old signed positions in the two lanes

    def write(self, *node: object, vector: bool = False) -> int:
        self.new.nodes.append(node)
        if vector:
            self.new.vectors.add(len(self.new.nodes) - 1)
        return len(self.new.nodes) - 1

    def single(self, x: int) -> int:
        if abs(x) not in self.singles:
            lane, vector, sign = self.lanes[abs(x)]
            self.singles[abs(x)] = sign * self.write("lane", lane, vector)
        return _sign(x) * self.singles[abs(x)]

    def are_constants(self, x: int, y: int) -> bool:
        return self.old[abs(x)][0] == self.old[abs(y)][0] == "constant"

    def pair(self, x: int, y: int) -> int:
        if x < 0:
            return -self.pair(-x, -y)
        if (x, y) not in self.pairs:
            node: Node
            if self.are_constants(x, y):
                node = "constants", len(self.new.constants) // 2
                self.new.constants += [_sign(k) * (1 + self.old[abs(k)][1]) for k in (x, y)]
            elif (x, -y) in self.pairs or y < 0:
                node = "flip", self.pair(x, -y)
            else:
                node = "pair", self.single(x), self.single(y)
            self.pairs[x, y] = self.write(*node, vector=True)
        return self.pairs[x, y]

    def alone(self, position: int) -> None:
        node = self.old[position]
        self.singles[position] = self.write(*with_operands(node, map(self.single, operands(node))))

    def together(self, twins: Twins) -> None:
        (kind, *left), (_, *right), flip = *(self.old[k] for k in twins), self.flips[twins]
        signs = [flip] * len(left)
        if kind in ("mul", "fma"):  # one factor is taken as it comes, and the other must suit it
            k = int(self.are_constants(left[0], right[0]))
            given = self.flips.get((abs(left[k]), abs(right[k])), 1) * _sign(left[k] * right[k])
            signs[k], signs[1 - k] = given, given * flip
        vectors = [self.pair(x, y * sign) for x, y, sign in zip(left, right, signs, strict=True)]
        vector = self.pairs[twins[0], twins[1] * flip] = self.write(kind, *vectors, vector=True)
        self.lanes[twins[0]], self.lanes[twins[1]] = (0, vector, 1), (1, vector, flip)


def pair_up(nodes: list[Node], roots: list[int]) -> Paired:
    """The same results from fewer nodes, or else the nodes as they are."""
    order = find_twins(nodes, ancestors(nodes, roots))
    before = sum(map(len, order))
    if len(order) > _WORTHWHILE * before:
        return Paired(nodes, roots)
    rewriter = _Rewriter(nodes, _flips(nodes, order))
    for positions in order:
        if len(positions) == 2:
            rewriter.together(positions)
        else:
            rewriter.alone(*positions)
    paired = rewriter.new
    paired.roots = list(map(rewriter.single, roots))
    after = len(paired.nodes) - len(paired.constants) // 2
    return paired if after < before else Paired(nodes, roots)
