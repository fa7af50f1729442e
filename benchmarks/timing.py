"""How every part times things and prints them."""

import math
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from typing import Any


def best(function: Callable[..., Any], *args: Any, budget: float = 0.1) -> float:
    """Seconds for one call: the least of many short runs, which other work can only lengthen."""
    names = {f"a{k}": arg for k, arg in enumerate(args)}
    timer = timeit.Timer(f"f({', '.join(names)})", globals={"f": function, **names})
    first = min(timer.repeat(2, 1))
    number = max(1, int(5e-4 / first))
    repeats = max(1, int(budget / (first * number)))
    return min(first, min(timer.repeat(repeats, number)) / number)


def once(function: Callable[..., Any], *args: Any, **options: Any) -> tuple[float, Any]:
    """Processor seconds for a call that is only slow the first time, and its result."""
    start = time.process_time()
    result = function(*args, **options)
    return time.process_time() - start, result


def figure(x: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{x:,.{max(0, 2 - math.floor(math.log10(x)))}f}" if x > 0 else "0"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    units = (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
    unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
    return f"{figure(seconds / size)} {unit}"


def ratio(theirs: float | None, ours: float) -> str:
    """How many times as fast we are."""
    return "" if theirs is None else f"{figure(theirs / ours)}x"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], note: str = "") -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"### {title}\n" + (f"\n{note}\n" if note else ""))
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
