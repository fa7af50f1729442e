"""Pieces of LLVM's text that the generated code and the runtime share."""

import struct

HEADER = object.__basicsize__  # of every Python object; its last word is the object's type

_INTRINSICS = {"fma": ("fmuladd", 3), "sqrt": ("sqrt", 1), "abs": ("fabs", 1)}


class Vectors:
    """How to write operations on `width` numbers at once. A width of 1 means plain numbers."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.type, self.mask, self.integers = map(self.of, ("double", "i1", "i64"))
        self.suffix = "f64" if width == 1 else f"v{width}f64"
        self.declarations = "\n".join(
            f"declare {self.type} @llvm.{name}.{self.suffix}({', '.join([self.type] * count)})"
            for name, count in _INTRINSICS.values()
        )

    def of(self, element: str) -> str:
        return element if self.width == 1 else f"<{self.width} x {element}>"

    def literal(self, x: float) -> str:
        exact = "0x" + struct.pack(">d", x).hex()
        return exact if self.width == 1 else f"splat (double {exact})"

    def spread(self, name: str, element: str, x: str) -> str:
        """`name` is the number `x` in every lane."""
        T = self.of(element)
        return (
            f"{name}.first = insertelement {T} poison, {element} {x}, i32 0\n"
            f"{name} = shufflevector {T} {name}.first, {T} poison, {self.of('i32')} zeroinitializer"
        )

    def broadcast(self, name: str, address: str) -> str:
        """`name` is the one number at `address`, in every lane."""
        spread = self.spread(name, "double", f"{name}.one")
        return f"{name}.one = load double, ptr {address}\n{spread}"

    def call(self, operation: str, *x: str) -> str:
        """A call of one of the processor's own operations, or of a `lanewise` function."""
        intrinsic = _INTRINSICS.get(operation)
        name = f"llvm.{intrinsic[0]}.{self.suffix}" if intrinsic else f"each.{operation}"
        return f"call {self.type} @{name}({', '.join(f'{self.type} {a}' for a in x)})"

    def lanewise(self, name: str, count: int) -> str:
        """Defines a function that applies one of the C library's to each lane."""
        T, arguments = self.type, "xy"[:count]
        lines, result = [], "poison"
        if self.width == 1:
            result = "%z"
            lines.append(f"%z = call double @{name}({', '.join(f'{T} %{a}' for a in arguments)})")
        else:
            for k in range(self.width):
                lines += [f"%{a}{k} = extractelement {T} %{a}, i32 {k}" for a in arguments]
                lane = ", ".join(f"double %{a}{k}" for a in arguments)
                lines.append(f"%z{k} = call double @{name}({lane})")
                lines.append(f"%all{k} = insertelement {T} {result}, double %z{k}, i32 {k}")
                result = f"%all{k}"
        return (
            f"declare double @{name}({', '.join(['double'] * count)})\n"
            f"define internal {T} @each.{name}({', '.join(f'{T} %{a}' for a in arguments)}) "
            "nounwind {\n" + "\n".join(lines) + f"\nret {T} {result}\n}}"
        )


def loop(counter: str, end: str, body: str, step: int = 1) -> str:
    """`for counter in range(0, end, step): body`. The counter is `%counter`, and outlives it."""
    return f"""
        br label %{counter}.start
    {counter}.start:
        br label %{counter}.test
    {counter}.test:
        %{counter} = phi i64 [0, %{counter}.start], [%{counter}.next, %{counter}.step]
        %{counter}.more = icmp slt i64 %{counter}, {end}
        br i1 %{counter}.more, label %{counter}.body, label %{counter}.end
    {counter}.body:
        {body}
        br label %{counter}.step
    {counter}.step:
        %{counter}.next = add i64 %{counter}, {step}
        br label %{counter}.test
    {counter}.end:
    """


def fields(record: str, **types: str) -> str:
    """Loads the consecutive 8-byte fields at `record` into variables of these names and types."""
    return "\n".join(
        f"%{name}.at = getelementptr i64, ptr {record}, i64 {k}\n"
        f"%{name} = load {kind}, ptr %{name}.at"
        for k, (name, kind) in enumerate(types.items())
    )


def array_data(name: str, array: str) -> str:
    """Loads the address of the numbers of a NumPy array, which is its first field."""
    return (
        f"%{name}.at = getelementptr i8, ptr {array}, i64 {HEADER}\n"
        f"%{name} = load ptr, ptr %{name}.at"
    )


def unless(condition: str, label: str) -> str:
    """Go on if the comparison `condition` holds, and else jump to `label`."""
    name = "ok." + "".join(letter for letter in condition if letter.isalnum())
    return f"%{name} = {condition}\nbr i1 %{name}, label %{name}.then, label %{label}\n{name}.then:"
