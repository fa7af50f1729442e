"""Drives real JupyterLab in Chromium, for tests and benchmarks."""

import json
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from lab_server import running

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Emulate a GPU for WebGL alone: painting the whole page that way takes 200 ms a frame.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-accelerated-2d-canvas",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
RBDLAB_LAB = [sys.executable, "-m", "rbdlab", "lab"]


def require_browser(*modules, programs=()):
    """Skip the calling test without Chromium and these, or fail it where they must be present."""
    import pytest

    missing = ["Chromium on PATH"] * (CHROMIUM is None)
    missing += [f"package {name}" for name in modules if not find_spec(name)]
    missing += [f"{name} on PATH" for name in programs if not shutil.which(name)]
    if missing:
        stop = pytest.fail if os.environ.get("RBDLAB_REQUIRE_BROWSER") else pytest.skip
        stop(f"there is no {missing[0]}")


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@contextmanager
def server(folder, base_url="/", settings=None):
    """`rbdlab lab` with a home of its own. Yields its address and its token."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for plugin, values in (settings or {}).items():
            file = home / "settings" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        options = [f"--ServerApp.base_url={base_url}", "--expose-app-in-browser"]
        env = {
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        }
        with running([*RBDLAB_LAB, folder, *options], folder, home, **env) as started:
            yield started.info["url"], started.info["token"]


@contextmanager
def chromium(width=1280, height=800):
    """A new browser's first page."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        try:
            yield new_page(browser, width, height)
        finally:
            browser.close()


def new_page(browser, width=1280, height=800):
    """A page with its own cookies, on which nothing autoplays. It notes `.requests`, `.errors`."""
    page = browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
    page.set_default_timeout(90_000)
    page.requests, page.errors = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("websocket", lambda connection: page.requests.append(connection.url))
    page.on("pageerror", lambda error: page.errors.append(error.stack or str(error)))
    return page


def hosts(page):
    """Every host that the page has asked for something."""
    asked = map(urlsplit, page.requests)
    return {request.netloc for request in asked if request.scheme not in ("blob", "data")}


class Notebook:
    """A notebook that is open in the page."""

    PANEL = "window.jupyterapp.shell.currentWidget"

    def __init__(self, page, address, name, route="lab/tree"):
        """With no `address`, the page is already on its way to the notebook."""
        self.page = page
        if address:
            url, token = address
            page.goto(f"{url}{route}/{name}?reset&token={token}")
        self._wait_for_kernel(name)
        self.name = name

    def _wait_for_kernel(self, name):
        self.page.wait_for_function(
            f"""name => window.jupyterapp && {self.PANEL}?.context?.path === name
                && {self.PANEL}.sessionContext.session?.kernel?.status === "idle" """,
            arg=name,
            polling=200,
        )

    def command(self, name):
        self.page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)

    def run_all(self):
        self.command("notebook:run-all-cells")

    def shut_down(self):
        self.page.evaluate(f"{self.PANEL}.sessionContext.shutdown()")

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self._wait_for_kernel(self.name)

    def outputs(self):
        """Each cell's outputs, in the notebook file's format."""
        cells = self.page.evaluate(f"{self.PANEL}.content.model.toJSON().cells")
        return [cell.get("outputs", []) for cell in cells]

    def errors(self):
        failed = (o for outputs in self.outputs() for o in outputs if o["output_type"] == "error")
        return [f"{o['ename']}: {o['evalue']}" for o in failed]

    def answering_scene(self):
        """The first 3D scene, after a drag of its first slider has been seen to redraw it."""
        scene = next(s for s in self.scenes() if s.root.query_selector("canvas"))
        before = scene.picture()
        scene.drag(".rbd-slider input", 0.5, 0.07)
        assert scene.painted() > 100 and scene.picture() != before
        assert scene.text(".rbd-error") == ""
        return scene

    def scenes(self):
        """Scrolls to each scene in turn, and yields it once it is drawn."""
        for index, outputs in enumerate(self.outputs()):
            shown = [
                o for o in outputs if "<Scene" in "".join(o.get("data", {}).get("text/plain", ""))
            ]
            for k in range(len(shown)):
                cell = self.page.evaluate_handle(
                    f"""async index => {{
                        const notebook = {self.PANEL}.content;
                        await notebook.scrollToItem(index, "end");
                        return notebook.widgets[index].node;
                    }}""",
                    index,
                )
                root = self.page.wait_for_function(
                    "([cell, k]) => cell.querySelectorAll('.rbd-scene')[k]", arg=[cell, k]
                )
                yield Scene(self.page, root.as_element())


class Scene:
    """A scene on the page."""

    def __init__(self, page, root):
        self.page, self.root = page, root
        self.settle()

    def settle(self):
        """Scroll here, and wait until the kernel has answered and the answer is drawn."""
        self.page.wait_for_function(
            """root => {
                root.scrollIntoView({block: "center", behavior: "instant"});
                return root.ariaBusy === "false";
            }""",
            arg=self.root,
        )
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )

    def slide(self, fraction, selector=".rbd-controls input[type=range]"):
        """Move the sliders that `selector` finds to a fraction of their range."""
        self.root.eval_on_selector_all(
            selector,
            """(inputs, fraction) => inputs.forEach(input => {
                input.value = Math.round(fraction * input.max);
                input.dispatchEvent(new Event("input", {bubbles: true}));
            })""",
            fraction,
        )
        self.settle()

    def drag(self, selector, start, end):
        """Drag the mouse across an element, from one fraction of its width to another."""
        box, mouse = self.root.query_selector(selector).bounding_box(), self.page.mouse
        mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
        mouse.down()
        mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=5)
        mouse.up()
        self.settle()

    def seek(self, fraction):
        self.slide(fraction, ".rbd-player:not([hidden]) input")

    def picture(self):
        return self.root.eval_on_selector("canvas", "canvas => canvas.toDataURL()")

    def painted(self, alpha=255):
        """How many pixels of the 3D picture are covered by something at least that opaque."""
        return self.root.eval_on_selector(
            "canvas",
            """(c, alpha) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data
                .filter((value, i) => i % 4 === 3 && value >= alpha).length""",
            alpha,
        )

    def text(self, selector):
        return self.root.eval_on_selector_all(selector, "all => all.map(e => e.textContent).join()")
