"""Writes a program as LLVM's text, for one state or for several side by side.

Every program becomes a function of the same four pointers:

    main(table, inputs, outputs, scratch)

`table` has the addresses of what the program calls, then its constants, alone and in
pairs. The other three are rows
of slots, each one number wide for every state. The first slot of `scratch` receives the status:
0, NaN if an input was NaN, or else the number of the first condition that failed.

LLVM's time grows faster than the length of a function, so `main` calls short parts in turn, which
hand values on through `scratch`.
"""

from collections import defaultdict
from dataclasses import dataclass

from rbdlab.compiled.graph import LIBRARY, Node
from rbdlab.compiled.lowering import lower
from rbdlab.compiled.program import Program, ancestors, operands
from rbdlab.compiled.text import Vectors

PART_LENGTH = 1000
MOST_ZEROS = 100  # of the outputs; with more, all outputs are cleared at once
MOST_STORES = 4  # of one node; further ones are nodes of their own
PADDING = 8  # numbers: the sine routine works on whole vectors, and none is wider

_POINTERS = "ptr noalias %table, ptr noalias %inputs, ptr noalias %outputs, ptr noalias %scratch"
_ARGUMENTS = _POINTERS.replace(" noalias", "")
_COMPARISONS = {"less": "olt", "at_most": "ole", "equal": "oeq"}
_IN_MEMORY = {"input", "constant", "sin", "cos", "result"}

Place = tuple[str, int]  # one of the four pointers, and a slot


@dataclass(frozen=True)
class Code:
    text: str
    scratch: int  # slots that `main` needs, apart from those of the programs it calls
    pairs: list[int]  # the constants that end the table, as `Paired` names them


def generate(program: Program, width: int) -> Code:
    """The text of `program` for `width` states at a time."""
    return _Writer(program, width).code()


def _angles_by_depth(nodes: list[Node]) -> list[list[int]]:
    """The positions of sines and cosines, in groups that do not depend on their own members."""
    depth, groups = [0] * len(nodes), defaultdict(list)
    for position, node in enumerate(nodes):
        for k in operands(node):
            if depth[abs(k)] > depth[position]:
                depth[position] = depth[abs(k)]
        if node[0] in ("sin", "cos"):
            depth[position] += 1
            groups[depth[position]].append(position)
    return [groups[level] for level in sorted(groups)]


class _Writer:
    def __init__(self, program: Program, width: int) -> None:
        self.program, self.width, self.vectors = program, width, Vectors(width)
        self.paired = lower(program, width)
        self.nodes, self.roots, self.twos = self.paired.nodes, self.paired.roots, Vectors(2)
        *outputs, status = self.roots
        self.slots = 1
        self.places: dict[int, Place] = {}  # where a node's value can be loaded from
        self.stores: dict[int, list[tuple[int, Place]]] = defaultdict(list)
        zeros = {k for k, p in enumerate(outputs) if self.nodes[abs(p)] == ("literal", 0)}
        self.cleared = zeros if len(zeros) > MOST_ZEROS else set()
        for k, position in enumerate(outputs):
            if k not in self.cleared:
                if len(self.stores[abs(position)]) >= MOST_STORES:  # they would fill a long part
                    self.nodes.append(("copy", position))
                    position = len(self.nodes) - 1
                    self.roots.append(position)
                self.store(position, ("outputs", k))
        self.store(status, ("scratch", 0))
        self.parts: list[list[int]] = [[]]
        self.after: dict[int, str] = {}  # the call that follows a part
        self.planned: set[int] = set()

    def store(self, position: int, place: Place) -> None:
        self.stores[abs(position)].append((position, place))

    def reserve(self, count: int) -> int:
        self.slots += count + self.slots % 2 * (count == 2)  # a pair lies within one cache line
        return self.slots - count

    def code(self) -> Code:
        calls = self.plan()
        self.hand_on()
        self.slots += self.slots % 2
        size = 8 * self.width * len(self.program.outputs) * bool(self.cleared)
        main = [f"call void @llvm.memset.p0.i64(ptr %outputs, i8 0, i64 {size}, i1 false)"]
        for k in range(len(self.parts)):
            main.append(f"call void @part{k}({_ARGUMENTS})")
            if k in calls:
                main.append(calls[k].replace("$END", str(self.slots)))
        functions = [
            f"define internal void @part{k}({_POINTERS}) noinline nounwind {{\n{self.body(part)}\n"
            "ret void\n}"
            for k, part in enumerate(self.parts)
        ]
        functions.append(
            f"define void @main({_ARGUMENTS}) nounwind {{\n" + "\n".join(main) + "\nret void\n}"
        )
        functions.append("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)")
        used = {node[0] for node in self.nodes}
        functions += [
            self.vectors.lanewise(name, LIBRARY[name].nin) for name in LIBRARY if name in used
        ]
        functions += [self.vectors.declarations, self.twos.declarations * (self.width == 1)]
        return Code("\n".join(functions), self.slots, self.paired.constants)

    def plan(self) -> dict[int, str]:
        """Share the nodes out among parts, and fix the calls that come between them."""
        for group in _angles_by_depth(self.nodes):
            angles = {x: k for k, x in enumerate({self.nodes[p][1]: 0 for p in group})}
            self.schedule(list(angles))
            size = len(angles) + -len(angles) % -(-PADDING // self.width)
            first = self.reserve(2 * size)  # angles, which become their sines, then cosines
            for angle, k in angles.items():
                self.pass_on(angle, first + k)
            for position in group:
                name, angle = self.nodes[position]
                self.places[position] = ("scratch", first + angles[angle] + size * (name == "cos"))
            self.call(0, [first, first + size], f"i64 {len(angles) * self.width}")
        self.schedule(self.roots)
        for position in self.stores:  # what is only copied has no turn of its own
            if position not in self.planned:
                self.append(position)
        return self.after

    def schedule(self, roots: list[int]) -> None:
        for position in ancestors(self.nodes, roots):
            node = self.nodes[position]
            if position in self.planned or position in self.places:
                continue
            if node[0] == "input":
                self.places[position] = ("inputs", node[1])
            elif node[0] == "constant":
                self.places[position] = ("table", 2 + 2 * len(self.program.callees) + node[1])
            elif node[0] == "constants":
                first = 1 + len(self.program.callees) + (len(self.program.constants) + 1) // 2
                self.places[position] = ("table", 2 * (first + node[1]))
            elif node[0] == "result":
                self.places[position] = ("scratch", self.places[node[2]][1] + node[1])
            elif node[0] == "call":
                self.call_program(position)
            else:
                self.append(position)

    def append(self, position: int) -> None:
        if len(self.parts[-1]) >= PART_LENGTH:
            self.parts.append([])
        self.parts[-1].append(position)
        self.planned.add(position)

    def pass_on(self, position: int, slot: int) -> None:
        """Put a value where the next call expects it."""
        self.nodes.append(("copy", position))
        self.store(len(self.nodes) - 1, ("scratch", slot))
        self.append(len(self.nodes) - 1)

    def call_program(self, position: int) -> None:
        _, index, *arguments = self.nodes[position]
        count = len(self.program.callees[index].outputs)
        inputs, outputs = self.reserve(len(arguments)), self.reserve(count + 1)
        for k, argument in enumerate(arguments):
            self.pass_on(argument, inputs + k)
        self.places[position] = ("scratch", outputs)
        T, k = self.vectors.type, len(self.parts) - 1
        self.call(2 + 2 * index, [inputs, outputs, "$END"], "")
        self.after[k] += (  # the callee's status joins its outputs
            f"\n%status{k} = load {T}, ptr %at{k}.2, align 8"
            f"\n%last{k} = getelementptr {T}, ptr %scratch, i64 {outputs + count}"
            f"\nstore {T} %status{k}, ptr %last{k}, align 8"
        )

    def call(self, entry: int, slots: list[int | str], count: str) -> None:
        """End the part with a call of `table[entry]`: the sine routine if 0, else a program."""
        k = len(self.parts) - 1
        lines, arguments = [], []
        for name, word in (("function", entry), ("data", entry + 1))[: 2 if entry else 1]:
            lines.append(f"%{name}{k}.at = getelementptr i64, ptr %table, i64 {word}")
            lines.append(f"%{name}{k} = load ptr, ptr %{name}{k}.at")
        for n, slot in enumerate(slots):
            lines.append(
                f"%at{k}.{n} = getelementptr {self.vectors.type}, ptr %scratch, i64 {slot}"
            )
            arguments.append(f"ptr %at{k}.{n}")
        arguments = [f"ptr %data{k}", *arguments] if entry else [*arguments, count]
        self.after[k] = "\n".join([*lines, f"call void %function{k}({', '.join(arguments)})"])
        self.parts.append([])

    def hand_on(self) -> None:
        """Give a slot to each value that a later part needs, and reuse it after the last one."""
        last_use = {
            abs(operand): k
            for k, part in enumerate(self.parts)
            for position in part
            for operand in operands(self.nodes[position])
        }
        free: dict[int, list[int]] = {1: [], 2: []}  # by size
        expiring = defaultdict(list)
        for k, part in enumerate(self.parts):
            for position in part:
                if last_use.get(position, k) > k and self.nodes[position][0] not in _IN_MEMORY:
                    size = 1 + (position in self.paired.vectors)
                    slot = free[size].pop() if free[size] else self.reserve(size)
                    self.places[position] = ("scratch", slot)
                    self.store(position, ("scratch", slot))
                    expiring[last_use[position]].append((size, slot))
            for size, slot in expiring.pop(k, []):
                free[size].append(slot)

    def body(self, part: list[int]) -> str:
        slot_type, lines = self.vectors.type, []
        names: dict[int, str] = {}

        def value(position: int) -> str:
            if position in names:
                return names[position]
            T = self.kind(position).type
            if position < 0:
                lines.append(f"%n{-position} = fneg {T} {value(-position)}")
                return names.setdefault(position, f"%n{-position}")
            (base, slot), name = self.places[position], f"%v{position}"
            if base == "table":
                lines.append(f"{name}.at = getelementptr double, ptr %table, i64 {slot}")
            else:
                lines.append(f"{name}.at = getelementptr {slot_type}, ptr %{base}, i64 {slot}")
            if base == "table" and self.width > 1:
                lines.append(self.vectors.broadcast(name, f"{name}.at"))
            else:
                lines.append(f"{name} = load {T}, ptr {name}.at, align 8")
            return names.setdefault(position, name)

        for position in part:
            node = self.nodes[position]
            if node[0] == "literal":
                names[position] = self.vectors.literal(node[1])
            elif node[0] == "copy":
                names[position] = value(node[1])
            elif node[0] not in _IN_MEMORY:
                lines.append(self.instruction(position, [*map(value, operands(node))]))
                names[position] = f"%v{position}"
            for signed, (base, slot) in self.stores.get(position, ()):
                stored = value(signed)
                lines.append(f"%{base}{slot} = getelementptr {slot_type}, ptr %{base}, i64 {slot}")
                T = self.kind(position).type
                lines.append(f"store {T} {stored}, ptr %{base}{slot}, align 8")
        return "\n".join(lines)

    def kind(self, position: int) -> Vectors:
        return self.twos if abs(position) in self.paired.vectors else self.vectors

    def instruction(self, position: int, x: list[str]) -> str:
        name, operation, vectors = f"%v{position}", self.nodes[position][0], self.kind(position)
        T, B = vectors.type, vectors.mask
        if operation == "lane":
            return f"{name} = extractelement {self.twos.type} {x[0]}, i32 {self.nodes[position][1]}"
        if operation == "pair":
            return (
                f"{name}.half = insertelement {T} poison, double {x[0]}, i32 0\n"
                f"{name} = insertelement {T} {name}.half, double {x[1]}, i32 1"
            )
        if operation == "flip":
            return f"{name} = fmul contract {T} {x[0]}, <double 1.0, double -1.0>"
        if operation in ("add", "mul"):
            return f"{name} = f{operation} contract {T} {x[0]}, {x[1]}"
        if operation == "reciprocal":
            return f"{name} = fdiv {T} {vectors.literal(1)}, {x[0]}"
        if operation in _COMPARISONS:
            return (
                f"{name}.if = fcmp {_COMPARISONS[operation]} {T} {x[0]}, {x[1]}\n"
                f"{name} = uitofp {B} {name}.if to {T}"
            )
        if operation == "where":
            return (
                f"{name}.if = fcmp une {T} {x[0]}, zeroinitializer\n"
                f"{name} = select {B} {name}.if, {T} {x[1]}, {T} {x[2]}"
            )
        return f"{name} = {vectors.call(operation, *x)}"
