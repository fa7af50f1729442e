"""Every lecture in real JupyterLab: Run All, its kernel's memory, and each slider.

`python -m benchmarks lectures` takes all. `python -m benchmarks.lectures 06 09`, with `tests` on
PYTHONPATH, lists each slider of those lectures.
"""

import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import browser
import psutil
from lecture_run import LECTURES

from benchmarks.sliders import drag
from benchmarks.timing import table

MOVES = 9


@dataclass(frozen=True)
class Slider:
    scene: int
    label: str
    heavy: bool  # its scene has a plot or a simulation
    milliseconds: float


def sliders(book: browser.Notebook) -> list[Slider]:
    found = []
    for number, scene in enumerate(book.scenes(), 1):
        heavy = bool(scene.root.query_selector(".rbd-axes, img, .rbd-player:not([hidden])"))
        for handle in scene.root.query_selector_all(".rbd-controls input[type=range]"):
            median = statistics.median(drag(handle, MOVES))
            found.append(Slider(number, handle.get_attribute("aria-label"), heavy, median))
    return found


def kernel_memory() -> int:
    family = psutil.Process().children(recursive=True)
    kernels = [p for p in family if p.status() != "zombie" and "ipykernel_launcher" in p.cmdline()]
    return max(kernels, key=psutil.Process.create_time).memory_info().rss


def summary(found: list[Slider], heavy: bool) -> str:
    times = [slider.milliseconds for slider in found if slider.heavy == heavy]
    return f"{statistics.median(times):.0f}, {max(times):.0f} ({len(times)})" if times else ""


def measure(page: object, address: tuple[str, str], path: Path, each: bool) -> list[str]:
    book = browser.Notebook(page, address, path.name)
    start = page.evaluate("performance.now()")
    book.run_all()
    seconds = (page.evaluate("performance.now()") - start) / 1e3
    if book.errors():
        raise RuntimeError(book.errors())
    found, memory = sliders(book), kernel_memory()
    book.shut_down()
    for slider in found if each else ():
        print(slider, file=sys.stderr)
    sizes = [f"{seconds:.1f}", f"{memory / 1e6:.0f}"]
    return [path.name[:2], *sizes, summary(found, False), summary(found, True)]


def main(numbers: tuple[str, ...] = ()) -> None:
    if browser.CHROMIUM is None:
        print("Lectures are not measured: there is no Chromium on PATH.")
        return
    paths = [path for path in LECTURES if path.name.startswith(numbers or "")]
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.server(folder) as address,
        browser.chromium() as page,
    ):
        table(
            "Every lecture",
            ["Lecture", "Run All (s)", "Kernel (MB)", "Sliders (ms)"]
            + ["Sliders with a plot or a simulation (ms)"],
            (measure(page, address, path, bool(numbers)) for path in paths),
            f"Targets: 10 s, 400 MB, 30 ms and 100 ms. A slider's time is the median of {MOVES} "
            "moves across its range. Shown are the middle slider, the slowest, and their number.",
        )


if __name__ == "__main__":
    main(tuple(sys.argv[1:]))
