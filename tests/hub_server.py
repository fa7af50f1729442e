"""A real JupyterHub on loopback, set up as docs/classroom.md says, for tests and benchmarks."""

import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab_server import isolated, stop

PROXY = "configurable-http-proxy"
GUIDE = Path(__file__).parents[1] / "docs/classroom.md"
# Stand-ins for a campus's login and its users' accounts.
LOOPBACK = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {secret!r}
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.cmd = [{python!r}, "-m", "jupyterhub.singleuser"]
c.Spawner.args += ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.Spawner.http_timeout = 300
c.JupyterHub.services = [dict(name="driver", api_token={secret!r})]
c.JupyterHub.load_roles = [
    dict(name="driver", services=["driver"], scopes=["admin:users", "servers", "access:servers"])
]
"""


@dataclass
class Hub:
    process: subprocess.Popen
    url: str
    secret: str  # every user's password, and a token for the API
    folder: Path  # holds hub.log, and each user's home


def recipe(language):
    """The guide's first block of code in that language."""
    return re.search(rf"```{language}\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1]


@contextmanager
def running(folder):
    with ExitStack() as held:
        free = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        ports = [listener.getsockname()[1] for listener in free]
    secret, homes, log = secrets.token_hex(16), f"{folder}/{{username}}", folder / "hub.log"
    config = LOOPBACK.format(ports=ports, secret=secret, homes=homes, python=sys.executable)
    (folder / "jupyterhub_config.py").write_text(recipe("python") + config)
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterhub"],
            cwd=folder,
            env=isolated(folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 180
        while b"JupyterHub is now running" not in log.read_bytes():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Hub(process, f"http://127.0.0.1:{ports[0]}/", secret, folder)
    finally:
        stop(process)
