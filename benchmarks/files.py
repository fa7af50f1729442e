"""Loading URDF files and their meshes, beside Pinocchio."""

import tempfile
import warnings
from functools import partial
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path

import rbdlab as rb
from benchmarks.timing import fastest
from rbdlab.files import meshes

ROBOTS = ("ur5_robot", "panda", "solo12", "talos_reduced", "tiago_dual", "go1")


def chain(n: int) -> str:
    link = (
        '<link name="l{0}"><inertial><origin xyz="0.1 0 0" rpy="0.1 0.2 0.3"/><mass value="1"/>'
        '<inertia ixx="2" ixy="0" ixz="0" iyy="3" iyz="0" izz="4"/></inertial></link>'
        '<joint name="j{0}" type="continuous"><parent link="l{1}"/><child link="l{0}"/>'
        '<origin xyz="0.2 0 0" rpy="0.3 0.2 0.1"/></joint>'
    )
    links = "\n".join(link.format(i, i - 1) for i in range(1, n))
    return f'<robot name="chain"><link name="l0"/>{links}</robot>'


def real_robots() -> None:
    import pinocchio as pin

    paths = {
        file.stem: Path(file.locate())
        for file in files("example-robot-data") or ()
        if file.suffix == ".urdf"
    }
    print(
        "| Robot | Links | `load_urdf` (ms) | Pinocchio (ms) | Triangles | Sent (MB) | Meshes (ms)"
        " | Pinocchio's meshes (ms) |\n| --- |" + " ---: |" * 7
    )
    for name in ROBOTS:
        path = paths[name]
        model, theirs = rb.load_urdf(path), pin.buildModelFromUrdf(str(path))
        shapes = {(s.file, s.size): s for k in model.links.values() for s in k.shapes if s.file}
        share = str(next(p for p in path.parents if p.name == "share"))

        def read(shapes: dict = shapes) -> list[meshes.Part]:
            meshes._read.cache_clear()
            return [part for shape in shapes.values() for part in meshes.load(shape)]

        parts = read()
        sent = sum(16 * (len(part.vertices) + len(part.faces)) for part in parts)  # as base64
        ours, peer, peer_meshes = (
            1000 * fastest(partial(job, *args))
            for job, *args in (
                (rb.load_urdf, path),
                (pin.buildModelFromUrdf, str(path)),
                (pin.buildGeomFromUrdf, theirs, str(path), pin.VISUAL, None, [share]),
            )
        )
        print(
            f"| {name} | {len(model.links)} | {ours:.1f} | {peer:.1f}"
            f" | {sum(len(part.faces) for part in parts):,} | {sent / 1e6:.1f}"
            f" | {1000 * fastest(read):.0f} | {peer_meshes:.0f} |",
            flush=True,
        )


def main() -> None:
    print("| Links in a chain | `load_urdf` (ms) | For each link (µs) |\n| ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.urdf")
        for n in (10, 100, 1000, 10_000):
            path.write_text(chain(n))
            time = 1000 * fastest(lambda: rb.load_urdf(path), 3 if n < 10_000 else 1)
            print(f"| {n:,} | {time:.1f} | {1000 * time / n:.0f} |", flush=True)
    print()
    try:
        with warnings.catch_warnings(action="ignore", category=rb.ModelWarning):
            real_robots()
    except (ModuleNotFoundError, PackageNotFoundError):
        print("Real robots need the dependency group `peers`.")


if __name__ == "__main__":
    main()
