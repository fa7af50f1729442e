"""A program as machine code, with the table of constants that it reads."""

import ctypes
import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from rbdlab.compiled import codegen, sine
from rbdlab.compiled.graph import no_collection
from rbdlab.compiled.machine import MachineCode, host
from rbdlab.compiled.program import Program

CACHED_PROGRAMS = 256
CACHED_NODES = 500_000  # about 100 MB


class _Entry(NamedTuple):
    code: MachineCode
    scratch: int
    pairs: np.ndarray
    nodes: int


_cache: OrderedDict[tuple[bytes, int], _Entry] = OrderedDict()
_lock = threading.Lock()


def _machine_code(program: Program, width: int) -> _Entry:
    """The code of any program of this shape."""
    key = program.shape, width
    with _lock:
        found = _cache.pop(key, None)
        if found is None:
            with no_collection():
                code = codegen.generate(program, width)
            pairs = np.array(code.pairs, dtype=int)
            found = _Entry(MachineCode(code.text), code.scratch, pairs, len(program.nodes))
        while _cache and (
            len(_cache) >= CACHED_PROGRAMS
            or sum(old.nodes for old in _cache.values()) > CACHED_NODES
        ):
            _cache.popitem(last=False)
        _cache[key] = found
    return found


@cache
def routine(text: Callable[..., str], *arguments: int) -> MachineCode:
    """Machine code that all programs share, made when first needed and kept for good."""
    return MachineCode(text(*arguments))


@cache
def as_function(code: MachineCode) -> Callable[[int], int]:
    """A routine that takes one address and returns a count. Other threads run while it does."""
    return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(code.address)


def words(*values: int) -> np.ndarray:
    """Addresses and counts, laid out for machine code to read."""
    return np.array(values, dtype=np.int64)


def aligned_zeros(count: int) -> tuple[np.ndarray, int]:
    """Floats, and where `count` of them start at a cache line, so that no vector straddles two."""
    memory = np.zeros(count + 8)
    return memory, (memory.ctypes.data + 63) // 64 * 64


class Kernel:
    """`program` for `width` states at a time. `codegen` describes how it is called."""

    def __init__(self, program: Program, width: int) -> None:
        self.program, self.width = program, width
        self.code, self.scratch, pairs, _ = _machine_code(program, width)
        self.callees = [Kernel(callee, width) for callee in program.callees]
        self.scratch += max((callee.scratch for callee in self.callees), default=0)
        self.sine = routine(sine.text, host().width)
        addresses = [address for callee in self.callees for address in callee.addresses]
        alone = np.array([*program.constants, *[0] * (len(program.constants) % 2)], dtype=float)
        constants = np.concatenate((alone, alone[abs(pairs) - 1] * np.sign(pairs))).view(np.int64)
        self.table = np.concatenate((words(self.sine.address, 0, *addresses), constants))
        self.addresses: tuple[int, int] = self.code.address, self.table.ctypes.data
