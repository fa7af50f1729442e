"""How time and memory grow with links, states and cores, and what `import rbdlab` costs."""

import contextlib
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np

import rbdlab as rb
from benchmarks.robots import robot
from benchmarks.timing import best, duration, figure, once, ratio, side_by_side, table
from rbdlab.compiled.batch import cores

LINKS = 10, 100, 1000


def links() -> Iterator[list[str]]:
    chains = [(rb.models.chain(n), np.ones(n)) for n in LINKS]
    for function in rb.inverse_dynamics, rb.forward_dynamics:
        plain, compiling, compiled = [], [], []
        for model, x in chains:
            plain.append(duration(best(function, model, x, x, x) / len(x)))
            seconds, fast = once(_compiled, function, model)
            compiling.append(
                duration(seconds / len(x)) if fast else f"refused in {duration(seconds)}"
            )
            compiled.append(duration(best(fast, x, x, x) / len(x)) if fast else "")
        for way, row in ("plain", plain), ("compiled", compiled), ("compiling", compiling):
            yield [f"`{function.__name__}`, {way}", *row]
    yield ["`rb.Model`", *(duration(best(rb.Model, m.links.values()) / m.nv) for m, _ in chains)]


def _compiled(function: Callable[..., object], model: rb.Model) -> Callable[..., object] | None:
    with contextlib.suppress(rb.CompileError):
        return rb.compile(function, model)


def states() -> Iterator[list[str]]:
    model = robot("UR5").model
    one, every = (rb.compile(rb.forward_dynamics, model, threads=k) for k in (1, None))
    for n in 10, 1000, 100_000, 10_000_000:
        x = np.resize(robot("UR5").batch(100)[0], (n, 6))
        every(*[x[:1000]] * 3)
        tracemalloc.start()
        size = every(x, x, x).nbytes
        extra = tracemalloc.get_traced_memory()[1] - size
        tracemalloc.stop()
        alone, shared = side_by_side((one, x, x, x), (every, x, x, x), clock=time.perf_counter)
        times = duration(alone / n), duration(shared / n), ratio(alone, shared)
        yield [f"{n:,}", *times, f"{figure(extra / 1e6)} MB"]


def importing() -> Iterator[list[str]]:
    def seconds(module: str) -> float:
        code = f"from time import *; t = perf_counter(); import {module}; print(perf_counter() - t)"
        return float(subprocess.check_output([sys.executable, "-c", code]))

    numpy, ours = np.min([(seconds("numpy"), seconds("rbdlab")) for _ in range(7)], axis=0)
    yield [duration(numpy), duration(ours), ratio(ours, numpy)]


def main() -> None:
    table(
        "Time per link of a chain",
        ["Links", *(f"{n:,}" for n in LINKS)],
        links(),
        "A row that stays level is linear growth.",
    )
    table(
        "Time per state of a batch",
        ["States", "One thread", f"{cores()} cores", "Gain", "Memory beyond the result"],
        states(),
        "Compiled `forward_dynamics` of the UR5.",
    )
    table("Importing", ["NumPy", "rbdlab, with NumPy", "As long (target 2x)"], importing())
