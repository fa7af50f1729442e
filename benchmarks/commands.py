"""Start-up of each command, beside that of Python itself and of plain JupyterLab."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count

from rbdlab.cli import COMMANDS

REPEATS = 5


def finish(*arguments: str) -> float:
    """Seconds until Python, given these arguments, has ended."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def serve(*arguments: str) -> float:
    """Seconds until the server that these arguments start gives its address."""
    command = [sys.executable, *arguments, "--no-browser", "--allow-root"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        try:
            if not any(b"is running at" in line for line in server.stdout or ()):
                raise RuntimeError(f"{command} did not start")
            return time.perf_counter() - start
        finally:
            server.terminate()


def row(label: str, measure: Callable[[], float]) -> None:
    print(f"| {label} | {1000 * min(measure() for _ in range(REPEATS)):.0f} |", flush=True)


def main() -> None:
    print(f"| Command | Best of {REPEATS} (ms) |\n| --- | ---: |")
    row("`python -c pass`", lambda: finish("-c", "pass"))
    row("`import numpy`", lambda: finish("-c", "import numpy"))
    row("`import rbdlab`", lambda: finish("-c", "import rbdlab"))
    for words in ("--version", "--help", *(f"{name} --help" for name in COMMANDS)):
        row(f"`rbdlab {words}`", lambda words=words: finish("-m", "rbdlab", *words.split()))
    with tempfile.TemporaryDirectory() as folder:
        lab, fresh = ("-m", "rbdlab", "lab"), (f"{folder}/{n}" for n in count())
        row("`rbdlab lab --copy-only`, new", lambda: finish(*lab, next(fresh), "--copy-only"))
        row("`rbdlab lab --copy-only`, again", lambda: finish(*lab, f"{folder}/0", "--copy-only"))
        row("`rbdlab lab`, until it serves", lambda: serve(*lab, f"{folder}/0"))
        row("`jupyter lab`, until it serves", lambda: serve("-m", "jupyterlab", f"{folder}/0"))


if __name__ == "__main__":
    main()
