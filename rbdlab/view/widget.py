"""The widget that runs a drawing function and keeps the browser up to date.

The whole scene is widget state, so it outlives a reload and reaches a static export. While a
slider moves, that state is changed in place at both ends, and only the difference travels. The
browser has one request under way at a time, so that stale slider values never reach the kernel.
"""

import base64
import hashlib
import importlib.util
import threading
import time
import traceback
import types
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython import get_ipython
from IPython.display import display
from numpy.typing import ArrayLike

from rbdlab.view.controls import Control
from rbdlab.view.drawing import Item, pack
from rbdlab.view.scene import Scene
from rbdlab.view.text import rich

_JS = Path(__file__).parent / "js"
_PARTS = ("common", "glyphs", "labels", "stage", "plot", "panel", "controls", "player", "scene")
_CAMERA = {"center": pack([[0, 0, 0]]), "extent": 1.0, "azimuth": -60, "elevation": 22, "grid": 0}
_open: list["SceneWidget"] = []


class _Runtime(anywidget.AnyWidget):
    """Never shown: it carries the JavaScript, once for all the scenes of a kernel."""

    _esm = "export default {}"
    script = traitlets.Unicode().tag(sync=True)
    style = traitlets.Unicode().tag(sync=True)
    bundle = traitlets.Unicode().tag(sync=True)
    font = traitlets.Unicode().tag(sync=True)
    digest = traitlets.Unicode().tag(sync=True)


def runtime_files() -> dict[str, str]:
    """What a page needs to show scenes: our script and style, meshcat's bundle and a font."""
    font = _shipped("matplotlib", "mpl-data/fonts/ttf/cmsy10.ttf")
    return {
        "script": "\n".join((_JS / f"{part}.js").read_text("utf-8") for part in _PARTS),
        "style": (_JS / "style.css").read_text("utf-8"),
        "bundle": _shipped("meshcat", "viewer/dist/main.min.js").decode(),
        "font": base64.b64encode(font).decode(),
    }


@cache
def _runtime() -> _Runtime:
    files = runtime_files()
    digest = hashlib.sha256((files["script"] + files["style"]).encode()).hexdigest()
    if shell := get_ipython():
        shell.events.register("post_execute", _after_callback)
        shell.events.register("post_run_cell", _after_cell)
    return _Runtime(**files, digest=digest)


def _shipped(package: str, file: str) -> bytes:
    """A file of an installed package, read without the cost of importing that."""
    spec: Any = importlib.util.find_spec(package)
    return (Path(spec.origin).parent / file).read_bytes()


def _after_callback() -> None:
    for widget in scenes():
        if widget._unsent:
            with widget._lock:
                widget._send_changes()


def _after_cell(result: Any) -> None:
    for widget in scenes():
        widget._save()
        widget._shown = False


class SceneWidget(anywidget.AnyWidget):
    """A scene in a notebook. `view.interact` makes one."""

    _esm = (_JS / "loader.js").read_text("utf-8")
    runtime = traitlets.Instance(_Runtime).tag(sync=True, **ipywidgets.widget_serialization)
    page = traitlets.Dict().tag(sync=True)  # what never changes: the controls and the caption
    content = traitlets.Dict().tag(sync=True)  # version, items, settings

    def __init__(
        self,
        draw: Callable[..., Any],
        controls: dict[str, Control],
        caption: str,
        camera: dict[str, Any],
        height: int,
    ) -> None:
        self.controls, self.caption = controls, caption
        self.settings = {name: control.start for name, control in controls.items()}
        self._draw, self._camera = draw, camera
        self._fit: Item | None = None
        self._window: Any = None
        self._drawn: dict[str, Item] = {}
        self._lock = threading.RLock()  # JupyterLab runs sliders in a thread beside the cells
        self._drawing = self._unsent = self._unsaved = self._shown = False
        self._sent_at = 0.0
        self._cell = _running_cell()

        scene = self._run(self.settings)
        self._drawn = scene.items | {key: make() for key, make in scene.deferred.items()}
        described = [
            {"name": name, "label": rich(name if c.label is None else c.label), **c.describe()}
            for name, c in controls.items()
        ]
        if _runtime().comm is None:  # all widgets have been closed
            _runtime.cache_clear()
        super().__init__(
            runtime=_runtime(),
            page={"controls": described, "caption": rich(caption), "height": height},
            content={"version": 0, "items": self._items(), "settings": self.settings},
        )
        self.on_msg(self._on_request)

    def __repr__(self) -> str:
        return f"<Scene: {self.caption}>"

    def _ipython_display_(self) -> None:
        """Once in a cell: a scene shows itself when it is made, and may be the cell's value too."""
        if not self._shown:
            self._shown = True
            data, metadata = self._repr_mimebundle_() or ({}, {})
            display(data, metadata=metadata, raw=True)

    def set(self, **settings: Any) -> None:
        """Move controls as the reader would: angles in degrees, options by their names."""
        if unknown := settings.keys() - self.controls.keys():
            raise ValueError(f"no control is named {min(unknown)!r}: use {list(self.controls)}")
        self._redraw(self.settings | settings)
        self._unsaved = True

    @property
    def meshcat(self) -> Any:
        """A `meshcat.Visualizer` that draws into this scene."""
        from meshcat import Visualizer

        from rbdlab.view.meshcat_window import Window

        self._window = self._window or Window(self._on_meshcat)
        return Visualizer(window=self._window)

    def close(self) -> None:
        if self in _open:
            _open.remove(self)
        super().close()

    def _run(self, settings: dict[str, Any]) -> Scene:
        scene = Scene(self)
        scene.camera(**self._camera)
        self._drawing = True
        try:
            self._draw(
                scene, **{name: self.controls[name].value(s) for name, s in settings.items()}
            )
        finally:
            self._drawing = False
        self._fit = self._fit or scene.fit()  # once, so that the picture holds still
        if self._fit or self._window:
            scene.items["camera"] = {
                "kind": "camera",
                **_CAMERA,
                **(self._fit or {}),
                **scene._camera,
            }
        return scene

    def _redraw(self, settings: dict[str, Any]) -> None:
        with self._lock:
            scene = self._run(settings)
            self.settings = settings
            before = {key: self._drawn[key] for key in scene.deferred if key in self._drawn}
            meshes = {key: item for key, item in self._drawn.items() if item.get("keep")}
            self._drawn = meshes | scene.items | before
            if scene.deferred:
                self._send_changes(done=False)
                self._drawn |= {key: make() for key, make in scene.deferred.items()}
            self._send_changes()

    def _items(self) -> dict[str, Item]:
        return self._drawn | (self._window.items if self._window else {})

    def _send_changes(self, done: bool = True) -> None:
        old, new = self.content["items"], self._items()
        state = {"version": self.content["version"] + 1, "settings": self.settings}
        changed = {key: item for key, item in new.items() if old.get(key) != item}
        self.content.update(state, items=new)
        self.send({**state, "changed": changed, "gone": [*old.keys() - new.keys()], "done": done})
        self._unsent, self._sent_at = False, time.monotonic()

    def _on_request(self, _: Any, request: dict[str, Any], buffers: Any) -> None:
        if "settings" not in request:  # the browser has missed a message
            self.send_state("content")
            return
        try:
            self._redraw(request["settings"])
        except (Exception, KeyboardInterrupt) as error:
            with self._lock:
                self.settings = request["settings"]
                self._drawn["error"] = {"kind": "error", "text": _explain(error)}
                self._send_changes()

    def _on_meshcat(self) -> None:
        if not self._drawing:
            with self._lock:
                self._unsent = self._unsaved = True
                self._drawn.setdefault("camera", {"kind": "camera", **_CAMERA})
                if time.monotonic() - self._sent_at > 0.03:  # the server drops faster messages
                    self._send_changes()

    def _save(self) -> None:
        """Write the whole state after a cell has changed it: exports know nothing of changes."""
        if self._unsaved:
            with self._lock:
                self._unsaved = False
                self.content.update(items=self._items(), version=self.content["version"] + 1)
                self.send_state("content")


def interact(
    *,
    caption: str,
    extent: float | Control | None = None,
    center: ArrayLike | Control | None = None,
    azimuth: float | Control | None = None,
    elevation: float | Control | None = None,
    grid: bool | float | Control | None = None,
    height: int | Control = 380,
    **controls: Control,
) -> Callable[[Callable[..., Any]], SceneWidget]:
    """Show what the decorated `draw(scene, **values)` draws, anew whenever a control moves.

    Every keyword that is given a slider, choice or toggle names a control. The camera's keywords
    are those of `Scene.camera`, and `height` is the picture's, in pixels.
    """
    camera = {"extent": extent, "center": center, "azimuth": azimuth, "elevation": elevation}
    options: dict[str, Any] = {**camera, "grid": grid, "height": height}
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(f"{name} must be a view.slider, angle, choice or toggle: {control!r}")
    controls = {name: c for name, c in options.items() if isinstance(c, Control)} | controls
    options = {name: option for name, option in options.items() if name not in controls}
    pixels = options.pop("height", 380)

    def show(draw: Callable[..., Any]) -> SceneWidget:
        cell, run = _running_cell()
        for old in scenes():
            if cell and old._cell[0] == cell and old._cell[1] != run:
                old.close()
        widget = SceneWidget(_with_present_globals(draw), controls, caption, options, pixels)
        _open.append(widget)
        if get_ipython():
            display(widget)
        return widget

    return show


def visualizer(caption: str, **options: Any) -> Any:
    """Show an empty scene and return its `meshcat.Visualizer`, for existing meshcat code."""
    return interact(caption=caption, **options)(lambda scene: scene.meshcat).meshcat


def scenes() -> list[SceneWidget]:
    """The scenes of this kernel, oldest first. Running a cell again closes its earlier ones."""
    return list(_open)


def _running_cell() -> tuple[str | None, str | None]:
    """The names of the notebook cell that is running, and of this run of it."""
    request = getattr(get_ipython(), "parent_header", None) or {}
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")


def _with_present_globals(draw: Callable[..., Any]) -> Callable[..., Any]:
    """`draw`, and the notebook's other functions, bound to the variables as they are now.

    Otherwise a later cell that reuses a name such as `t` would silently change an earlier scene.
    """
    live = getattr(draw, "__globals__", {})
    if live.get("__name__") != "__main__":
        return draw
    frozen: dict[str, Any] = {}

    def rebound(f: Any) -> Any:
        if not isinstance(f, types.FunctionType) or f.__globals__ is not live:
            return f
        copy = types.FunctionType(f.__code__, frozen, f.__name__, f.__defaults__, f.__closure__)
        copy.__kwdefaults__ = f.__kwdefaults__
        copy.__dict__.update(f.__dict__)
        return copy

    # Earlier scenes are left out, or each rerun would keep the one before it alive.
    frozen.update({k: rebound(v) for k, v in live.items() if not isinstance(v, SceneWidget)})
    return rebound(draw)


def _explain(error: BaseException) -> str:
    """The error, and the reader's own lines that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if Path(f.filename).parent != Path(__file__).parent]
    lines = [f"  in {frame.name}, line {frame.lineno}: {frame.line}" for frame in own[:6]]
    return "\n".join([f"{type(error).__name__}: {error}", *lines])
