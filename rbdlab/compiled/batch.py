"""Runs a kernel over many states: one in each lane of a vector, and a share on each core."""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rbdlab.compiled.kernel import Kernel, aligned_zeros, as_function, routine, words
from rbdlab.compiled.recording import Shape
from rbdlab.compiled.text import Vectors, array_data, fields, loop

_WORK_PER_PIECE = 2**27  # operations, some milliseconds: Ctrl-C is heard between pieces
_NUMBERS_PER_PIECE = 2**20  # bounds the copies made of arguments that need converting
_WORK_PER_THREAD = 2**23  # less than this is done before a thread has started


def _transpose(v: Vectors, name: str, rows: list[str]) -> tuple[str, list[str]]:
    """Transposes a square of vectors, by swapping ever smaller blocks across the diagonal."""
    lines, block = [], v.width // 2
    while block:
        swapped = [f"%{name}.{block}.{k}" for k in range(v.width)]
        for k, row in enumerate(swapped):
            lanes = [(j & ~block) + (k & block) + v.width * bool(j & block) for j in range(v.width)]
            lines.append(
                f"{row} = shufflevector {v.type} {rows[k & ~block]}, {v.type} {rows[k | block]}, "
                f"{v.of('i32')} <{', '.join(f'i32 {lane}' for lane in lanes)}>"
            )
        rows, block = swapped, block // 2
    return "\n".join(lines), rows


def _mover(v: Vectors, name: str) -> str:
    """Defines "gather", from rows of an array to slots, or "scatter", which goes back.

    Lanes past the last row repeat that row, and no number past a row's end is touched.
    """
    T, lanes = v.type, range(v.width)
    rows = "\n".join(
        f"""%wanted{k} = add i64 %first, {k}
        %row{k} = call i64 @llvm.smin.i64(i64 %wanted{k}, i64 %last)
        %bytes{k} = mul i64 %row{k}, %stride
        %start{k} = getelementptr i8, ptr %data, i64 %bytes{k}"""
        for k in lanes
    )

    def square(tag: str, column: str, mask: str | None) -> str:
        lines = [f"%{tag}.slots = getelementptr {T}, ptr %slots, i64 {column}"]
        for k in lanes:
            row, slot, x = f"%{tag}.row{k}", f"%{tag}.slot{k}", f"%{tag}{k}"
            lines += [
                f"{row} = getelementptr double, ptr %start{k}, i64 {column}",
                f"{slot} = getelementptr {T}, ptr %{tag}.slots, i64 {k}",
                f"{row}.next = getelementptr i8, ptr {row}, i64 %ahead",
                f"call void @llvm.prefetch.p0(ptr {row}.next, i32 0, i32 2, i32 1)",
            ]
            if name == "gather" and mask:
                load = f"@llvm.masked.load.{v.suffix}.p0(ptr {row}, i32 8, {mask}, {T} poison)"
                lines.append(f"{x} = call {T} {load}")
            else:
                lines.append(f"{x} = load {T}, ptr {row if name == 'gather' else slot}, align 8")
        shuffles, columns = _transpose(v, tag, [f"%{tag}{k}" for k in lanes])
        lines.append(shuffles)
        for k, x in enumerate(columns):
            if name == "scatter" and mask:
                store = (
                    f"@llvm.masked.store.{v.suffix}.p0({T} {x}, ptr %{tag}.row{k}, i32 8, {mask})"
                )
                lines.append(f"call void {store}")
            else:
                to = "slot" if name == "gather" else "row"
                lines.append(f"store {T} {x}, ptr %{tag}.{to}{k}, align 8")
        return "\n".join(lines)

    return f"""
    define internal void @{name}(ptr %array, ptr %work, i64 %first, i64 %last) nounwind {{
        {fields("%array", object="ptr", stride="i64", size="i64", offset="i64")}
        {array_data("data", "%object")}
        %slots = getelementptr {T}, ptr %work, i64 %offset
        %ahead = mul i64 %stride, {v.width}
        {rows}
        %rest = and i64 %size, {v.width - 1}
        %whole = sub i64 %size, %rest
        {loop("j", "%whole", square("full", "%j", None), v.width)}
        %ragged = icmp ne i64 %rest, 0
        br i1 %ragged, label %edge, label %done
    edge:
        {v.spread("%rests", "i64", "%rest")}
        %mask = icmp sgt {v.integers} %rests, <{", ".join(f"i64 {k}" for k in lanes)}>
        {square("part", "%whole", f"{v.mask} %mask")}
        br label %done
    done:
        ret void
    }}"""


def text(width: int) -> str:
    """`main(job)`, with the words that `run` lays out."""
    v = Vectors(width)

    def move(name: str, arrays: str, count: str) -> str:
        body = f"""
            %{name}.array = getelementptr [4 x i64], ptr {arrays}, i64 %{name}
            call void @{name}(ptr %{name}.array, ptr %work, i64 %row, i64 %last)
        """
        return loop(name, count, body)

    block = f"""
        {move("gather", "%arguments", "%n_arguments")}
        call void %kernel(ptr %table, ptr %work, ptr %outputs, ptr %scratch)
        {move("scatter", "%results", "%n_results")}
    """
    return f"""
    declare i64 @llvm.smin.i64(i64, i64)
    declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
    declare {v.type} @llvm.masked.load.{v.suffix}.p0(ptr, i32, {v.mask}, {v.type})
    declare void @llvm.masked.store.{v.suffix}.p0({v.type}, ptr, i32, {v.mask})
    {_mover(v, "gather")}
    {_mover(v, "scatter")}
    define i64 @main(ptr %job) nounwind {{
        {fields("%job", kernel="ptr", table="ptr", work="ptr", outputs="ptr", scratch="ptr",
                rows="i64", n_arguments="i64", n_results="i64")}
        %arguments = getelementptr i64, ptr %job, i64 8
        %results = getelementptr [4 x i64], ptr %arguments, i64 %n_arguments
        %last = sub i64 %rows, 1
        {loop("row", "%rows", block, width)}
        ret i64 0
    }}"""  # fmt: skip


def cores() -> int:
    """How many cores this process may use. OMP_NUM_THREADS lowers it, as it does for NumPy."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(allowed or 1, int(limit) if limit.isdecimal() else 2**16))


def run(
    kernel: Kernel,
    arguments: Sequence[np.ndarray],
    shapes: Sequence[Shape],
    threads: int | None = None,
    axes: int = 1,
) -> list[np.ndarray]:
    """The results, of these shapes for each state. The first `axes` axes number the states."""
    program, states = kernel.program, arguments[0].shape[:axes]
    n = math.prod(states)
    results = [np.empty((n, *shape)) for shape in shapes]
    numbers = program.n_inputs + len(program.outputs) + 1
    cost = program.cost + 4 * numbers
    threads = min(n * cost // _WORK_PER_THREAD, threads or 2**16)
    threads = min(threads, cores()) if threads > 1 else 1
    length = min(_WORK_PER_PIECE // cost, _NUMBERS_PER_PIECE // numbers, -(-n // threads))
    length += kernel.width - length % kernel.width

    def piece(first: int) -> None:
        stop = min(first + length, n)
        mine = [result[first:stop] for result in results]
        status = _run_piece(kernel, [_rows(x, axes, first, stop) for x in arguments], mine)
        if np.count_nonzero(status):
            for result in mine:
                result[np.isnan(status)] = np.nan
            for row in np.flatnonzero(status > 0)[:1]:
                error = program.error(status[row])
                error.add_note(f"The first state for which this happens is number {first + row}.")
                raise error

    if threads == 1:
        for first in range(0, n, length):
            piece(first)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(piece, range(0, n, length)))  # an error cancels the pieces to come
    return results if axes == 1 else [x.reshape(states + x.shape[1:]) for x in results]


def _between(x: np.ndarray, axes: int, first: int, stop: int) -> np.ndarray:
    """The states from `first` to `stop` along one axis. Only these are ever copied."""
    if axes == 1:
        return x[first:stop]
    inner = math.prod(x.shape[1:axes])
    if inner <= stop - first:
        some = x[first // inner : -(-stop // inner)]
        rows = some.reshape(len(some) * inner, *x.shape[axes:])
        return rows[first % inner :][: stop - first]
    pieces = [
        _between(x[k], axes - 1, max(first - k * inner, 0), min(stop - k * inner, inner))
        for k in range(first // inner, -(-stop // inner))
    ]
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _rows(x: np.ndarray, axes: int, first: int, stop: int) -> np.ndarray:
    """These states, each with its numbers side by side as floats. Rows may be any way apart."""
    x = _between(x, axes, first, stop)
    if x.dtype == float and x.flags.aligned and x[:1].flags.c_contiguous:
        return x
    return np.array(x, dtype=float, order="C")


def _run_piece(
    kernel: Kernel, arguments: list[np.ndarray], results: list[np.ndarray]
) -> np.ndarray:
    """Fills the results, and returns each state's status."""
    width, n_inputs, n = kernel.width, kernel.program.n_inputs, len(arguments[0])
    status, described, offset = np.empty(n), [], 0
    for array in (*arguments, *results, status):  # the order of their slots
        size = math.prod(array.shape[1:])
        described += [id(array), array.strides[0], size, offset]
        offset += size
    work, start = aligned_zeros((offset + kernel.scratch + width) * width)
    job = words(
        *kernel.addresses,
        *(start + 8 * width * slot for slot in (0, n_inputs, offset - 1)),
        *(n, len(arguments), len(results) + 1),
        *described,
    )
    as_function(routine(text, width))(job.ctypes.data)
    return status
