"""Prints Markdown tables of speed. Each part is one module of this package, with a `main()`."""

import argparse
import os
import platform
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path

FOLDER = Path(__file__).parent
PARTS = sorted(
    path.stem
    for path in FOLDER.glob("[!_]*.py")
    if "\ndef main(" in path.read_text(encoding="utf-8")
)


def describe_machine() -> str:
    from rbdlab.compiled.batch import cores
    from rbdlab.compiled.machine import host

    wanted = ("numpy", "llvmlite", "pin", "mujoco", "modern-robotics")
    found = [f"{d.name} {d.version}" for name in wanted for d in metadata.distributions(name=name)]
    return (
        f"{platform.system()} on {platform.machine()} ({host().name}, {host().width} floats wide, "
        f"{cores()} cores), Python {platform.python_version()}, {', '.join(found)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    if len(parts) == 1:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        sys.path.append(str(FOLDER.parent / "tests"))  # the peers' models are the tests'
        import_module(f"benchmarks.{parts[0]}").main()
        return
    print(describe_machine(), end="\n\n", flush=True)
    # A process each, so that no part finds another's machine code ready.
    runs = [subprocess.run([sys.executable, "-m", "benchmarks", part]) for part in parts]
    sys.exit(any(run.returncode for run in runs))


if __name__ == "__main__":
    main()
