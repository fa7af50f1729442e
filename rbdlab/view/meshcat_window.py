"""Lets `meshcat.Visualizer` draw into a scene, with no server and no port."""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np
import umsgpack

from rbdlab.view.drawing import Item


class Window:
    """A numbered log of meshcat's commands, without those that later ones have overridden."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self.items: dict[str, Item] = {}
        self._changed = changed
        self._count = 0

    def send(self, command: Any) -> None:
        fields = _plain(command.lower())
        kind, path = fields["type"], fields.get("path", "")
        if kind == "delete":
            self.items = {
                key: item
                for key, item in self.items.items()
                if not f"{item['path']}/".startswith(f"{path}/")
            }
        self._count += 1
        data = base64.b64encode(umsgpack.packb(fields)).decode()
        item = {"kind": "meshcat", "number": self._count, "path": path, "data": data}
        self.items[f"meshcat/{kind}/{fields.get('property', '')}/{path}"] = item
        self._changed()


def _plain(value: Any) -> Any:
    """`value` without NumPy's types, which msgpack refuses."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    if isinstance(value, float) and not np.isfinite(value):
        raise ValueError("a meshcat command holds NaN or infinity, which cannot be drawn")
    return value
