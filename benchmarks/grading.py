"""`rbdlab grade` on whole classes, from the zip to the grades and all pages."""

import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
from homework.students import handed_in

from benchmarks.timing import duration, table
from rbdlab.learn.problem_set import SHIPPED, load

DERIVATION = r"""With $\omega' = R\omega$ and $v' = Rv + \xi \times R\omega$,
$$\omega' \cdot v' = \omega^T R^T R v + R\omega \cdot (\xi \times R\omega) = \omega \cdot v + N$$
because the triple product with $\xi_{N}$ vanishes."""


def export(path: Path, name: str, size: int) -> None:
    """Of the answers, 60 % are right, 25 % a known mistake, 10 % another's, and 5 % left open."""
    chance, problems = random.Random(size), load(name).problems[:-1]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(size):
            answers = {
                p.name: chance.choices([p, chance.choice(p.mistakes), ...], [70, 25, 5])[0]
                for p in problems
            }
            copied = [p.name for p in problems if answers[p.name] is p and chance.random() < 1 / 7]
            text = DERIVATION.replace("N", str(n))
            book = handed_in(name, f"s{n:04}", answers, derivation=text, copied=copied)
            archive.writestr(f"s{n:04}_homework.ipynb", book)


def measure(name: str, size: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        export(Path(folder) / "class.zip", name, size)
        command = [sys.executable, "-m", "rbdlab", "grade", "class.zip"]
        began, memory, processor = time.perf_counter(), 0, 0.0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
        while process.poll() is None:
            memory = max(memory, process.memory_info().rss)
            processor = sum(process.cpu_times()[:2])
            time.sleep(0.05)
        seconds = time.perf_counter() - began
        assert f"{size} graded" in process.communicate()[0]
    return [name, f"{size:,}", duration(seconds), duration(processor), f"{memory / 1e6:.0f} MB"]


def main() -> None:
    classes = [*((name, 300) for name in SHIPPED), ("trees", 3000)]
    table(
        "Grading a class",
        ["Set", "Submissions", "Time", "Processor time", "Memory"],
        (measure(*each) for each in classes),
        f"The whole command, from a zip. {export.__doc__}",
    )
