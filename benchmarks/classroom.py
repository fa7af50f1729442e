"""What a student costs on a real JupyterHub: memory, and processor time for a slider's move.

Students are played by threads that send what JupyterLab sends, through the hub's proxy.
"""

import itertools
import json
import random
import shutil
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import hub_server
import lecture_run
import nbformat
import psutil
import requests
import websocket
from jupyter_server.services.kernels.connection import base

RATE = 20  # moves a second, of a student who drags


class Slider(NamedTuple):
    scene: str  # the widget's id
    settings: dict[str, Any]  # of all the scene's controls, at the start
    control: dict[str, Any]


class Student:
    """A user's server, with one lecture open at a time."""

    def __init__(self, hub: hub_server.Hub, name: str) -> None:
        self.hub, self.name, self.kernel = hub, name, None
        self.socket = websocket.WebSocket()
        self.login = {"Authorization": f"token {hub.secret}"}
        home = shutil.copytree(lecture_run.LECTURES[0].parent, hub.folder / name)
        self.call("POST", f"hub/api/users/{name}")
        self.call("POST", f"hub/api/users/{name}/server")
        self.call("GET", f"hub/api/users/{name}/server/progress")  # ends when it has started
        self.call("GET", f"user/{name}/lab")
        (self.server,) = (
            child
            for child in psutil.Process(hub.process.pid).children()
            if home.samefile(child.cwd())
        )

    def call(self, method: str, path: str) -> requests.Response:
        response = requests.request(method, self.hub.url + path, headers=self.login, timeout=400)
        response.raise_for_status()
        return response

    def processes(self) -> list[psutil.Process]:
        return [self.server, *self.server.children(recursive=True)]

    def connect(self) -> None:
        """A server drops a connection whose pings go unanswered, as they do between our turns."""
        self.socket.close()
        kernel = f"user/{self.name}/api/kernels/{self.kernel}"
        self.socket = websocket.create_connection(
            f"ws{self.hub.url[4:]}{kernel}/channels?session_id={uuid.uuid4()}",
            header=self.login,
            subprotocols=["v1.kernel.websocket.jupyter.org"],
            timeout=600,
        )

    def send(self, kind: str, content: Any, channel: str = "shell", **header: str) -> None:
        header |= {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": "1", "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        packed = base.serialize_msg_to_ws_v1(message, channel, lambda x: json.dumps(x).encode())
        self.socket.send_binary(packed)

    def receive(self) -> tuple[str, Any]:
        _, (header, _, _, content, *_) = base.deserialize_msg_from_ws_v1(self.socket.recv())
        return json.loads(header)["msg_type"], json.loads(content)

    def run_all(self, lecture: Path) -> list[Slider]:
        kernels = f"user/{self.name}/api/kernels"
        if self.kernel:
            self.call("DELETE", f"{kernels}/{self.kernel}")
        self.kernel = self.call("POST", kernels).json()["id"]
        self.connect()
        self.send("create_subshell_request", {}, "control")  # JupyterLab's widgets use one
        while (message := self.receive())[0] != "create_subshell_reply":
            pass
        self.subshell, sliders = message[1]["subshell_id"], []
        cells = [c.source for c in nbformat.read(lecture, 4).cells if c.cell_type == "code"]
        for code in [*cells, "print('The end.')"]:
            self.send("execute_request", {"code": code, "silent": False})
        while (message := self.receive())[1].get("text") != "The end.\n":
            kind, content = message
            if kind == "error":
                raise RuntimeError(f"{lecture.name} fails: {content['evalue']}")
            if kind == "comm_open" and "page" in (state := content["data"]["state"]):
                sliders += [
                    Slider(content["comm_id"], state["content"]["settings"], control)
                    for control in state["page"]["controls"]
                    if control["kind"] == "slider"
                ]
        return sliders

    def move(self, slider: Slider, fraction: float) -> float:
        """The seconds until the whole answer is here."""
        start, control = time.perf_counter(), slider.control
        value = control["low"] + fraction * (control["high"] - control["low"])
        settings = slider.settings | {control["name"]: round(value) if control["whole"] else value}
        data = {"method": "custom", "content": {"settings": settings}}
        self.send("comm_msg", {"comm_id": slider.scene, "data": data}, subshell_id=self.subshell)
        while not self.receive()[1].get("data", {}).get("content", {}).get("done"):
            pass
        return time.perf_counter() - start

    def drag(self, slider: Slider, seconds: float) -> list[float]:
        """As in the browser, a move waits for the answer to the one before it."""
        chance, waits, end = random.Random(self.name), [], time.monotonic() + seconds
        time.sleep(chance.random() / RATE)
        while time.monotonic() < end:
            waits.append(self.move(slider, chance.random()))
            time.sleep(max(0, 1 / RATE - waits[-1]))
        return waits


def processor_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def megabytes(processes: list[psutil.Process], kind: str) -> float:
    return sum(getattr(process.memory_full_info(), kind) for process in processes) / 1e6


def each_lecture(student: Student, shared: list[psutil.Process]) -> tuple[Path, int]:
    """Prints each lecture's costs. Returns the lecture and the slider whose cost is the median."""
    print("| Lecture | Memory (MB) | Run All (CPU s) | A move, mean (CPU ms) | Dearest slider |")
    print("| --- | --- | --- | --- | --- |")
    costs, stops = {}, [0.1, 0.7, 0.3, 0.9, 0.5, 0.2, 0.8, 0.4]
    for lecture in lecture_run.LECTURES:
        sliders = student.run_all(lecture)
        own = student.processes()
        run_all, moves = processor_seconds(own[1:]), []
        for k, slider in enumerate(sliders):
            before = processor_seconds(own + shared)
            for stop in stops:
                student.move(slider, stop)
            moves.append(1e3 * (processor_seconds(own + shared) - before) / len(stops))
            costs[lecture, k] = moves[-1]
        row = f"{megabytes(own, 'uss'):.0f} | {run_all:.1f} | {statistics.mean(moves):.0f}"
        print(f"| {lecture.stem} | {row} | {max(moves):.0f} |", flush=True)
    ranked = sorted(costs, key=costs.__getitem__)
    typical, dear = ranked[len(ranked) // 2], ranked[len(ranked) * 9 // 10]
    print(
        f"\nOf {len(costs)} sliders, the median costs {costs[typical]:.0f} ms a move, the mean "
        f"{statistics.mean(costs.values()):.0f} and the 90th percentile {costs[dear]:.0f}. "
        f"A server alone takes {megabytes(own[:1], 'uss'):.0f} MB, and the hub with its proxy "
        f"{megabytes(shared, 'rss'):.0f} MB. Below, all drag the median, in {typical[0].stem}.\n"
    )
    return typical


def main(crowds: tuple[int, ...] = (1, 4, 8, 16), seconds: float = 8) -> None:
    if not (find_spec("jupyterhub") and shutil.which(hub_server.PROXY)):
        print(f"A class is not measured: it needs the group `hub`, and {hub_server.PROXY} on PATH.")
        return
    with tempfile.TemporaryDirectory() as folder, hub_server.running(Path(folder)) as hub:
        parent = psutil.Process(hub.process.pid)
        shared = [parent, *parent.children(recursive=True)]
        students = [Student(hub, "s001"), Student(hub, "s002")]
        students[1].run_all(lecture_run.LECTURES[0])  # so that shared libraries count as shared
        lecture, k = each_lecture(students[0], shared)

        print("| Dragging | Moves/s each | Median wait (ms) | 90th percentile | CPU ms a move |")
        print("| --- | --- | --- | --- | --- |")
        sliders: list[Slider] = []
        for n in crowds:
            students += [Student(hub, f"s{i + 1:03}") for i in range(len(students), n)]
            sliders += [student.run_all(lecture)[k] for student in students[len(sliders) : n]]
            for student, slider in zip(students, sliders, strict=False):
                student.connect()
                student.move(slider, 0.5)
            everyone = [parent, *parent.children(recursive=True)]
            before = processor_seconds(everyone)
            with ThreadPoolExecutor(n) as pool:
                waits = [
                    *itertools.chain(*pool.map(Student.drag, students, sliders, [seconds] * n))
                ]
            cost = 1e3 * (processor_seconds(everyone) - before) / len(waits)
            deciles = statistics.quantiles(waits, n=10)
            row = (
                f"{len(waits) / seconds / n:.0f} | {1e3 * deciles[4]:.0f} | {1e3 * deciles[8]:.0f}"
            )
            print(f"| {n} | {row} | {cost:.0f} |", flush=True)
        print(f"\nWith {n} students, everything takes {megabytes(everyone, 'pss'):.0f} MB.")
