"""How every part times things and prints them."""

import math
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from typing import Any

#: Processor time leaves out other programs' turns, but is too coarse on Windows.
CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time


def side_by_side(
    *calls: Sequence[Any], budget: float = 0.1, clock: Callable[[], float] = CLOCK
) -> list[float]:
    """Seconds for each call, a function and its arguments: the least of many short runs.

    Other work can only lengthen a run. The calls take turns, so that all meet the same machine.
    """
    timers = []
    for function, *args in calls:
        names = {f"a{k}": arg for k, arg in enumerate(args)}
        timers.append(timeit.Timer(f"f({', '.join(names)})", "", clock, {"f": function, **names}))
    least = [max(min(timer.repeat(2, 1)), 1e-6) for timer in timers]
    numbers = [max(1, int(5e-4 / seconds)) for seconds in least]
    least = [
        seconds if number == 1 else math.inf for seconds, number in zip(least, numbers, strict=True)
    ]
    end = time.perf_counter() + budget * len(calls)
    while time.perf_counter() < end:
        for k, (timer, number) in enumerate(zip(timers, numbers, strict=True)):
            least[k] = min(least[k], timer.timeit(number) / number)
    return least


def best(function: Callable[..., Any], *args: Any, budget: float = 0.1) -> float:
    """Seconds for one call."""
    return side_by_side((function, *args), budget=budget)[0]


def fastest(job: Callable[[], object], repeats: int = 3) -> float:
    """Seconds on the wall for a long job: the least of a few runs."""
    return min(timeit.repeat(job, number=1, repeat=repeats))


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
