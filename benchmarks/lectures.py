"""Run All of each lecture, its kernel's memory, and the kernel's time for every control.

`python -m benchmarks.lectures 06 09` measures those lectures alone.
"""

import sys
from datetime import datetime

from tests import lecture_run


def main(numbers: tuple[str, ...] = ()) -> None:
    lectures, controls = [], []
    for path in lecture_run.LECTURES:
        if numbers and not path.name.startswith(numbers):
            continue
        cells, _, measured = lecture_run.run(path, False, lecture_run.time_scenes)
        stamps = [
            datetime.fromisoformat(stamp)
            for cell in cells
            for stamp in cell.metadata.get("execution", {}).values()
        ]
        seconds = (max(stamps) - min(stamps)).total_seconds()
        lectures.append(f"| {path.stem} | {seconds:.1f} | {measured['memory'] / 1e6:.0f} |")
        controls += [
            f"| {path.name[:2]} | {scene} | {name} | {1e3 * median:.0f} | {1e3 * worst:.0f} "
            f"| {100 if heavy else 30} |"
            for scene, name, heavy, median, worst in measured["controls"]
        ]
    print("| Lecture | Run All (s), target 10 | Kernel memory (MB), target 400 |")
    print("| --- | --- | --- |", *lectures, sep="\n")
    print("\n| Lecture | Scene | Control | Kernel, median (ms) | Worst (ms) | Target (ms) |")
    print("| --- | --- | --- | --- | --- | --- |", *controls, sep="\n")


if __name__ == "__main__":
    main(tuple(sys.argv[1:]))
