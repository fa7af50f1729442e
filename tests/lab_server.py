"""Start a real Jupyter server for a test, and talk to it."""

import json
import os
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import websocket

OPTIONS = ["--no-browser", "--allow-root"]
PROMPT = "rbdlab: kernel messages are sent at once"  # in the log of a server with quick sliders


@dataclass
class Server:
    process: subprocess.Popen
    info: dict  # what the server wrote about itself: url, token, port, hostname, root_dir
    log: Path

    def open(self, path, data=None, token=None):
        headers = {"Authorization": f"token {token or self.info['token']}"}
        request = urllib.request.Request(self.info["url"] + path, data, headers)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(request, timeout=120)

    def json(self, path, data=None):
        with self.open(path, data) as response:
            return json.load(response)

    def evaluate(self, expression):
        """The repr of `expression` in a new `python3` kernel."""
        kernel = self.json("api/kernels", b'{"name": "python3"}')["id"]
        url = f"ws{self.info['url'][4:]}api/kernels/{kernel}/channels?token={self.info['token']}"
        channel = websocket.create_connection(url, timeout=120, http_no_proxy=["*"])
        header = {"msg_id": "1", "msg_type": "execute_request", "session": "1", "version": "5.3"}
        content = {"code": "", "silent": False, "user_expressions": {"value": expression}}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        channel.send(json.dumps({**message, "channel": "shell"}))
        while (reply := json.loads(channel.recv()))["msg_type"] != "execute_reply":
            pass
        channel.close()
        value = reply["content"]["user_expressions"]["value"]
        assert value["status"] == "ok", value
        return value["data"]["text/plain"]


def isolated(home):
    """An environment in which Jupyter keeps the user's files in `home`."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "PYTHONPATH"))}
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    return env | {name: str(home / name) for name in names}


@contextmanager
def running(command, cwd, home, **env):
    """Run `command`, which starts a server, until the block ends."""
    home.mkdir(exist_ok=True)
    log = home / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command), *OPTIONS],
            cwd=cwd,
            env=isolated(home) | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 180
        while b"Control-C" not in log.read_bytes():
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        (info,) = (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        server = Server(process, json.loads(info.read_bytes()), log)
        while True:  # Jupyter logs its address just before it listens
            with suppress(OSError):
                server.json("api/status")
                break
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        yield server
    finally:
        stop(process)


def stop(process):
    """End a process and all that it has started."""
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        family = [parent, *parent.children(recursive=True)]
        process.terminate()
        for survivor in psutil.wait_procs(family, timeout=15)[1]:
            survivor.kill()
