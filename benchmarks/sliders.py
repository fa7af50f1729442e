"""From a slider's move to the redrawn scene, in real JupyterLab; and memory while dragging."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import browser

SETUP = """
import gc
import numpy as np
import psutil
import rbdlab as rb
from rbdlab import se3, so3, view

arm, t = rb.models.arm(), np.linspace(0, 4, 201)
field = np.mgrid[-1:1:10j, -1:1:10j, -1:1:10j].reshape(3, -1).T
"""
FRAME = """
    H = se3.exp([x, 2 * x, 1, 0.5, x, 0.3])
    scene.frame(H, "b")
    scene.box([0.4, 0.3, 0.1], H)
    scene.arrow([0, 0, 0], H[:3, 3], r"$\\xi$")
    scene.readout("$H$", H)
"""
SCENES = {  # name: (target in milliseconds, the drawing function's body)
    "A frame, a box and a matrix": (30, FRAME),
    "A six-joint arm": (30, "    scene.robot(arm, x * np.ones(6))"),
    "A field of 1,000 arrows": (
        30,
        "    scene.arrows(field, np.cross([x, 0, 1], field), scale=0.2)",
    ),
    "With a plot": (
        100,
        FRAME + "    scene.plot('t', 'y', ylim=(-1, 1)).line(t, np.sin(9 * x * t))",
    ),
    "With a plot whose axes change": (100, FRAME + "    scene.plot('t', 'y').line((1 + x) * t, t)"),
    "With a free matplotlib figure": (
        100,
        FRAME + "    scene.figure(lambda ax: ax.plot(t, np.sin(9 * x * t)))",
    ),
    "With a new simulation and a plot": (
        100,
        """
    run = rb.simulate(arm, x * np.ones(6), np.zeros(6), t, dt=0.002)
    scene.play(t)
    scene.robot(arm, run.q)
    scene.plot("t", "q").line(t, run.q)
""",
    ),
}
MEMORY = """
@view.interact(x=view.toggle(), caption="The kernel's memory.")
def _(scene, x):
    gc.collect()
    scene.text(str(psutil.Process().memory_info().rss))
"""
# The scene stops being busy in the animation frame in which the whole answer has been drawn.
DRAG = """async (input, moves) => {
    const root = input.closest(".rbd-scene"), first = input.valueAsNumber, times = [];
    for (let i = 0; i < moves; i++) {
        await new Promise(resolve => setTimeout(resolve, 17 * Math.random()));
        const start = performance.now();
        const stops = Number(input.max) + 1;  // stride across them, and end at the first again
        const next = i < moves - 1 ? input.valueAsNumber + Math.ceil(0.382 * stops) : first;
        if (next === input.valueAsNumber) break;
        input.value = next % stops;
        input.dispatchEvent(new Event("input"));
        await new Promise(resolve => new MutationObserver((_, observer) => {
            if (root.ariaBusy === "false") resolve(observer.disconnect());
        }).observe(root, {attributeFilter: ["aria-busy"]}));
        root.querySelector("canvas")?.getContext("2d").getImageData(0, 0, 1, 1); // await pixels
        times.push(performance.now() - start);
    }
    return times;
}"""


def drag(slider: Any, moves: int) -> list[float]:
    """The milliseconds from each move of a slider on the page to its redrawn scene."""
    return slider.evaluate(DRAG, moves)


def main(moves: int = 60, long_drag: int = 300) -> None:
    if browser.CHROMIUM is None:
        print("Sliders are not measured: there is no Chromium on PATH.")
        return
    head = '@view.interact(x=view.slider(0, 1, step=0.001), caption="Timed.", extent=1.3)\n'
    cells = [f"{head}def _(scene, x):\n{body}" for _, body in SCENES.values()]
    with tempfile.TemporaryDirectory() as folder:
        browser.write_notebook(Path(folder) / "sliders.ipynb", SETUP, *cells, MEMORY)
        with browser.server(folder) as address, browser.chromium() as page:
            book = browser.Notebook(page, address, "sliders.ipynb")
            book.run_all()
            if book.errors():
                raise RuntimeError(book.errors())
            print("### Slider to redrawn scene\n")
            print("| Scene | Median (ms) | 90th percentile | Target |")
            print("| --- | --- | --- | --- |")
            for (name, (target, _)), scene in zip(SCENES.items(), book.scenes(), strict=False):
                times = drag(scene.root.query_selector("input"), moves)
                median, slow = statistics.median(times), statistics.quantiles(times, n=10)[-1]
                print(f"| {name} | {median:.0f} | {slow:.0f} | {target} |", flush=True)

            print("\n| Moves with a plot | Kernel (MB) | Browser's heap (MB) | Page's nodes |")
            print("| --- | --- | --- | --- |")
            tools = page.context.new_cdp_session(page)
            for done in range(3):
                for name, scene in zip([*SCENES, "memory"], book.scenes(), strict=True):
                    if name == "With a plot" and done:
                        drag(scene.root.query_selector("input"), long_drag)
                scene.root.query_selector("input").click()
                scene.settle()
                tools.send("HeapProfiler.collectGarbage")
                kernel, heap = int(scene.text(".rbd-text")), tools.send("Runtime.getHeapUsage")
                nodes = tools.send("Memory.getDOMCounters")["nodes"]
                sizes = f"{kernel / 1e6:.1f} | {heap['usedSize'] / 1e6:.1f}"
                print(f"| {done * long_drag} | {sizes} | {nodes} |", flush=True)
