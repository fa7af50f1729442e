"""Finding the file that a URDF means by `package://arm/meshes/hand.stl`. Nothing is downloaded."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote


class Finder:
    """Looks for meshes around one URDF's `folder`, and in the further folders `packages`."""

    def __init__(self, folder: Path, packages: Sequence[Path] = ()) -> None:
        ros, ament = (
            [Path(entry) for entry in os.environ.get(name, "").split(os.pathsep) if entry]
            for name in ("ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH")
        )
        self.folder, self.packages = folder, packages
        self.above = [folder, *folder.parents]
        self.installed = [*ros, *(prefix / "share" for prefix in ament)]
        self._entries: dict[Path, dict[str, str]] = {}

    def find(self, address: str) -> Path | None:
        """The file at `address`, or None."""
        for root, parts in self._places(unquote(address).replace("\\", "/")):
            if found := self._walk(root, parts):
                return found
        return None

    def _places(self, address: str) -> Iterator[tuple[Path, list[str]]]:
        """Where to look, from the most literal reading to the least."""
        scheme, _, path = address.rpartition("://")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if scheme.lower() in ("package", "model"):
            for root in [*self.packages, *self.above, *self.installed]:
                yield root, parts
            for root in [*self.packages, *self.above]:  # the package's folder has another name
                yield root, parts[1:]
        elif scheme.lower() in ("", "file"):
            if parts and parts[0].endswith(":"):  # a drive of Windows
                yield Path(f"{parts[0]}/"), parts[1:]
            for root in [Path("/")] if path.startswith("/") else [*self.packages, *self.above]:
                yield root, parts
        # The robot has been copied out of its package, or from another computer. A folder's name
        # must still match, or visual/hand.stl would be taken for collision/hand.stl.
        for k in range(max(1, len(parts) - 8), len(parts) - 1):
            for root in [*self.packages, *self.above[:2]]:
                yield root, parts[k:]
        for root in [*self.packages, self.folder]:
            yield root, parts[-1:]

    def _walk(self, place: Path, parts: list[str]) -> Path | None:
        """`place` joined with `parts`. As on Windows, letter case need not match."""
        for part in parts:
            names = self._names(place)
            name = names.get(part) or names.get(part.lower())
            if name is None and not os.path.lexists(os.path.join(place, part)):
                return None
            place = place / (name or part)
        return place if os.path.isfile(place) else None

    def _names(self, folder: Path) -> dict[str, str]:
        if folder not in self._entries:
            names: list[str] = []
            with suppress(OSError):
                names = sorted(os.listdir(folder))
            self._entries[folder] = {n.lower(): n for n in names} | {n: n for n in names}
        return self._entries[folder]
