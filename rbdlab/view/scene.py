"""The `scene` that a drawing function receives."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbdlab.view.drawing import Item, pack
from rbdlab.view.mechanics import MechanicsGlyphs
from rbdlab.view.panel import Panel


class Scene(MechanicsGlyphs, Panel):
    """An empty picture and an empty panel. Whatever is not drawn into it again disappears."""

    def __init__(self, widget: Any = None) -> None:
        super().__init__()
        self._widget = widget
        self._camera: Item = {}

    @property
    def meshcat(self) -> Any:
        """A `meshcat.Visualizer` for this picture. What it draws stays until it is deleted."""
        return self._widget.meshcat

    def camera(
        self,
        extent: float | None = None,
        center: ArrayLike | None = None,
        *,
        azimuth: float | None = None,
        elevation: float | None = None,
        grid: bool | float | None = None,
    ) -> None:
        """Show the ball of radius `extent` about `center`, which may move with the time slider.

        The camera stands at `azimuth` degrees from the x axis and `elevation` degrees above the
        ground. `grid` is the height of the grid, or False for none.
        """
        if extent is not None and not 0 < extent < np.inf:
            raise ValueError(f"extent must be a positive length, not {extent}")
        numbers = {"extent": extent, "azimuth": azimuth, "elevation": elevation}
        self._camera |= {name: float(x) for name, x in numbers.items() if x is not None}
        if center is not None:
            self._camera["center"] = pack(self._track(center, (3,), "center"))
        if grid is not None:
            self._camera["grid"] = None if grid is False else 0.0 if grid is True else float(grid)

    def limit(self, name: str, high: float) -> None:
        """Let the slider `name` end at `high` for now, as when the number of steps varies."""
        self.items[f"limit/{name}"] = {"kind": "limit", "high": float(high)}

    def fit(self) -> Item | None:
        """The camera that sees all that has been drawn, or None if nothing is drawn in 3D."""
        if not self._reach:
            return None
        points = np.concatenate([p.reshape(-1, 3) for p in self._reach])
        points = points if len(points) else np.zeros((1, 3))
        center = (points.min(0) + points.max(0)) / 2
        radius = float(np.linalg.norm(points - center, axis=1).max())
        return {"center": pack([center]), "extent": 1.15 * radius if radius > 1e-9 else 1.0}
