"""The command line, and the server that `rbdlab lab` starts."""

import json
import signal
import socket
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError

import psutil
import pytest
from lab_server import OPTIONS, isolated, running

from rbdlab.cli import main
from rbdlab.course.command import DEFAULT_FOLDER, split_folder
from rbdlab.course.folder import course_files, first_lecture, shipped

LAB = [sys.executable, "-m", "rbdlab", "lab"]
unix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals or users")


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"rbdlab {version('rbdlab')}\n"


@pytest.mark.parametrize("words", [[], ["--help"], ["lab", "--help"]])
def test_help_loads_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", "-m", "rbdlab", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "usage: rbdlab" in done.stdout
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not loaded & {"jupyterlab", "scipy", "sympy", "matplotlib", "nbformat"}


def test_a_subcommand_gets_its_arguments_and_gives_the_status(monkeypatch):
    module = SimpleNamespace(
        add_arguments=lambda parser: parser.add_argument("n", type=int), run=lambda args: args.n
    )
    monkeypatch.setitem(sys.modules, "rbdlab.learn.command", module)
    assert main(["grade", "7"]) == 7
    with pytest.raises(SystemExit, match="2"):
        main(["grade", "7", "--port", "9000"])


@pytest.mark.parametrize(
    ("line", "folder", "options"),
    [
        ("", None, ""),
        ("work", "work", ""),
        ("--port 9000", None, "--port 9000"),
        ("--ServerApp.base_url /a --no-browser", None, "--ServerApp.base_url /a --no-browser"),
        ("work --port=9000", "work", "--port=9000"),
        ("--no-browser work", "work", "--no-browser"),
        ("--port 9000 work -y", "work", "--port 9000 -y"),
        ("9000 --port 9000 -y", "9000", "--port 9000 -y"),
        ("-y 9000 --port 9000", "9000", "-y --port 9000"),
        ("--port 9000 -y 9000", "9000", "--port 9000 -y"),
    ],
)
def test_the_folder_is_told_from_an_options_value(line, folder, options):
    assert split_folder(line.split()) == (folder, options.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["a", "b"], "one folder"), (["file"], "is a file"), (["--notebook-dir", "a"], "lab FOLDER")],
)
def test_bad_folders_are_explained(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert main(["lab", *words]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_default_folder_is_ignored_by_git_and_not_nested(tmp_path, monkeypatch):
    assert f"{DEFAULT_FOLDER}/" in (Path(__file__).parents[2] / ".gitignore").read_text().split()
    source, work = tmp_path / "lectures", tmp_path / DEFAULT_FOLDER
    (source / "homework").mkdir(parents=True)
    (source / "homework/a.txt").touch()
    monkeypatch.setattr("rbdlab.course.folder.shipped", lambda: source)
    for place in (tmp_path, work, work / "homework"):
        monkeypatch.chdir(place)
        assert main(["lab", "--copy-only"]) == 0
        assert course_files(work) == ["homework/a.txt"]


def test_the_server_despite_a_users_own_jupyter_setup(tmp_path):
    home, work = tmp_path / "home", tmp_path / DEFAULT_FOLDER
    kernel, config = home / "data/kernels/python3", home / "JUPYTER_CONFIG_DIR"
    kernel.mkdir(parents=True)
    config.mkdir()
    spec = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    own = {"ServerApp": {"ip": "127.0.0.1", "root_dir": str(home)}}
    for name in ("jupyter_server_config.json", "jupyter_lab_config.json"):
        (config / name).write_text(json.dumps(own))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    with running([*LAB, "--port", port], tmp_path, home, JUPYTER_PATH=str(home / "data")) as server:
        assert (server.info["hostname"], server.info["port"]) == ("localhost", port)
        assert Path(server.info["root_dir"]).samefile(work)
        assert course_files(work) == course_files(shipped())
        with server.open("") as page:
            assert page.url.endswith(f"/lab/tree/{first_lecture(shipped())}".rstrip("/"))
            html = page.read().decode()
        assert '"news": {"disabled": true}' in html
        assert '"can_install": false' in html
        assert server.json("lab/api/update")["notification"] is None
        page_settings = server.json("lab/api/settings/@jupyterlab/apputils-extension:notification")
        assert page_settings["schema"]["properties"]["fetchNews"]["default"] == "false"
        with pytest.raises(HTTPError, match="403"):
            server.open("api/contents", token="wrong")
        assert server.evaluate("__import__('sys').prefix") == repr(sys.prefix)
        assert server.evaluate("bool(get_ipython().kernel.parent.curve_secretkey)") == "True"


@unix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_and_its_kernels(tmp_path, number):
    with running(LAB, tmp_path, tmp_path / "home") as server:
        kernel = int(server.evaluate("__import__('os').getpid()"))
        server.process.send_signal(number)
        assert server.process.wait(60) == 0
        assert not psutil.pid_exists(kernel)


@unix
def test_root_needs_jupyters_own_permission(tmp_path):
    as_root = "import os; os.geteuid = lambda: 0; from rbdlab.cli import main; main()"
    command = [sys.executable, "-c", as_root, "lab", OPTIONS[0]]
    done = subprocess.run(
        command, cwd=tmp_path, env=isolated(tmp_path), capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 1
    assert "--allow-root" in done.stderr
