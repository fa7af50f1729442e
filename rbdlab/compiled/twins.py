"""Finds operations that can be done two at a time, even for a single state.

A program often does the same arithmetic twice on other numbers, as for a left and a right leg.
Two operations that are computed alike become twins, those that are alike furthest back first.
Their operands then become twins as well, and so on for as long as the two sides agree.
"""

import heapq
from collections import defaultdict

import numpy as np

from rbdlab.compiled.graph import Node
from rbdlab.compiled.program import operands

PAIRABLE = {"add", "mul", "fma", "reciprocal"}
_DEPTHS = (1, 2, 3, 5, 8, 12, 20, 32, 50)  # to which ancestries are compared
_SHALLOWEST = 4  # the index of the least depth to which founding twins must agree
_MOST_CANDIDATES = 8
_LOOK_AHEAD = 12  # operations by which a candidate is judged

Twins = tuple[int, int]


def _likenesses(nodes: list[Node]) -> list[int]:
    """For each node, 64-bit hashes of how it is computed, to each depth. The deepest is lowest.

    Numbers and signs are ignored.
    """
    kinds: dict[str, int] = {}
    own = np.array([kinds.setdefault(node[0], len(kinds) + 1) for node in nodes], dtype=np.uint64)
    sources = [(*node[1:], 0, 0)[:3] if node[0] in PAIRABLE else (0, 0, 0) for node in nodes]
    a, b, c = np.abs(sources).T
    hashes, found = own, [own]
    for depth in range(1, _DEPTHS[-1] + 1):
        hashes = (own + 3 * (hashes[a] + hashes[b]) + 5 * hashes[c]) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> 29
        if depth in _DEPTHS:
            found.append(hashes)
    rows = np.ascontiguousarray(np.transpose(found), ">u8").view(f"V{8 * len(found)}")
    return list(map(int.from_bytes, rows.ravel().tolist()))


class _Matcher:
    def __init__(self, nodes: list[Node], sources: dict[int, list[int]]) -> None:
        self.nodes, self.sources, self.likeness = nodes, sources, _likenesses(nodes)
        self.twins: dict[int, Twins] = {}  # under both of their positions
        self.level = [0] * len(nodes)  # the length of the longest path to a node
        for position, own in sources.items():
            if own:
                self.level[position] = 1 + max(map(self.level.__getitem__, own))

    def agreement(self, x: int, y: int) -> int:
        if x == y or self.twins.get(x) == (x, y):
            return len(_DEPTHS) + 1
        return len(_DEPTHS) - ((self.likeness[x] ^ self.likeness[y]).bit_length() + 63) // 64

    def crossed(self, x: int, y: int) -> bool:
        """Whether the first two operands of x and y match better crosswise."""
        left, right, agreement = self.sources[x], self.sources[y], self.agreement
        return len(left) > 1 and (
            agreement(left[0], right[1]) + agreement(left[1], right[0])
            > agreement(left[0], right[0]) + agreement(left[1], right[1])
        )

    def may_join(self, x: int, y: int) -> bool:
        return (
            x != y
            and x not in self.twins
            and y not in self.twins
            and self.nodes[x][0] == self.nodes[y][0] in PAIRABLE
        )

    def promise(self, twins: Twins) -> int:
        """How many of the nearest operands would be at hand as vectors, less those that are not."""
        score, found = 0, [twins]
        for x, y in found:
            right = self.sources[y]
            right = [right[1], right[0], *right[2:]] if self.crossed(x, y) else right
            for a, b in zip(self.sources[x], right, strict=True):
                if self.twins.get(a) == (a, b):
                    score += 2
                elif self.may_join(a, b):
                    found += [(a, b)] * (len(found) < _LOOK_AHEAD)
                    score += 1
                elif a != b and self.nodes[a][0] in PAIRABLE:
                    score -= 2
        return score

    def join(self, first: Twins) -> None:
        waiting = [(0, 0, *first)]
        while waiting:
            *_, x, y = heapq.heappop(waiting)
            if self.may_join(x, y):
                self.twins[x] = self.twins[y] = x, y
                if self.crossed(x, y):
                    kind, a, b, *rest = self.nodes[y]
                    self.nodes[y] = (kind, b, a, *rest)
                    self.sources[y][:2] = abs(b), abs(a)
                for a, b in zip(self.sources[x], self.sources[y], strict=True):
                    if self.may_join(a, b):
                        heapq.heappush(waiting, (-self.agreement(a, b), -a, a, b))

    def match(self) -> dict[int, Twins]:
        single = [k for k in self.sources if self.nodes[k][0] in PAIRABLE]
        for index in reversed(range(_SHALLOWEST, len(_DEPTHS))):
            single, alike = [k for k in single if k not in self.twins], defaultdict(list)
            deep = [k for k in single if self.level[k] >= _DEPTHS[index]]
            deeper = 64 * (len(_DEPTHS) - 1 - index)
            for k in deep:
                alike[self.likeness[k] >> deeper].append(k)
            for x in reversed(deep):
                others = alike[self.likeness[x] >> deeper]
                others.pop()
                if others and x not in self.twins:
                    near = [y for y in others[-_MOST_CANDIDATES:] if self.may_join(x, y)]
                    rated = [(self.promise(t), t) for y in near for t in ((x, y), (y, x))]
                    if rated and max(rated)[0] > 0:
                        self.join(max(rated)[1])
        return self.twins


def _in_order(sources: dict[int, list[int]], twins: dict[int, Twins]) -> list[tuple[int, ...]]:
    """Every position as early as it can be computed. Twins that wait for each other are parted."""
    users, missing = defaultdict(list), {k: len(own) for k, own in sources.items()}
    for position, own in sources.items():
        for k in own:
            users[k].append(position)
    ready: list[tuple[int, tuple[int, ...]]] = [(k, (k,)) for k, own in sources.items() if not own]
    lonely: list[int] = []
    order = []
    while ready or lonely:
        if ready:
            _, positions = heapq.heappop(ready)
        else:
            positions = (heapq.heappop(lonely),)
            both: tuple[int, ...] = twins.get(positions[0], positions)
            if not any(map(missing.get, both)):
                continue
            del twins[both[0]], twins[both[1]]
        order.append(positions)
        for position in positions:
            for user in users[position]:
                missing[user] -= 1
                if not missing[user]:
                    both = twins.get(user, (user,))
                    if any(map(missing.get, both)):
                        heapq.heappush(lonely, user)
                    else:
                        heapq.heappush(ready, (min(both), both))
    return order


def find_twins(nodes: list[Node], needed: list[int]) -> list[tuple[int, ...]]:
    """The needed positions, alone or in twos, in an order in which they can be computed.

    Operands of a sum or product may be exchanged in `nodes`, so that those of twins line up.
    """
    sources = {k: list(map(abs, operands(nodes[k]))) for k in needed}
    return _in_order(sources, _Matcher(nodes, sources).match())
