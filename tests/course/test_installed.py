"""The course works away from the checkout: from a wheel, from a git URL and on Binder."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from lab_server import PROMPT, running
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from rbdlab.course.folder import course_files, first_lecture

ROOT = Path(__file__).parents[2]
BINDER_PYTHON = (ROOT / "binder/runtime.txt").read_text().strip().removeprefix("python-")
BIN = "Scripts" if sys.platform == "win32" else "bin"
RBDLAB_FILE = "__import__('rbdlab').__file__"


def call(*command, cwd, **env):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """The working tree as a git repository of its own, with a few more files among the lectures."""
    project = tmp_path / "project"
    for name in ("rbdlab", "lectures", "binder"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, project / name)
    for name in ("pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, project)
    (project / "lectures/homework/.ipynb_checkpoints").mkdir(parents=True, exist_ok=True)
    for name in ("99_last", "homework/extra", "homework/.ipynb_checkpoints/extra-checkpoint"):
        nbformat.write(nbformat.v4.new_notebook(), project / f"lectures/{name}.ipynb")
    (project / "lectures/extra.csv").write_bytes(b"t,q\r\n0,1\r\n")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    call("git", "init", cwd=project)
    call("git", "add", ".", cwd=project)
    call("git", *author, "commit", "--no-gpg-sign", "-m", "All", cwd=project)
    return project


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere(tmp_path, project, origin):
    if origin == "wheel":
        call("uv", "build", cwd=project)  # builds the sdist, and the wheel from that
        (requirement,) = project.glob("dist/*.whl")
    else:
        requirement = f"git+{project.as_uri()}"
    venv, work = tmp_path / "venv", tmp_path / "rbdlab-course"
    call("uv", "venv", "--python", sys.executable, venv, cwd=tmp_path)
    call("uv", "pip", "install", "--python", venv, requirement, cwd=tmp_path)
    lectures = (project / "lectures").rename(tmp_path / "expected")
    assert not list(venv.rglob("extra-checkpoint.ipynb"))
    assert (venv / "etc/jupyter/jupyter_server_config.d/rbdlab.json").is_file()

    with running([venv / BIN / "rbdlab", "lab"], tmp_path, tmp_path / "home") as server:
        assert course_files(work) == course_files(lectures)
        for name in course_files(work):
            assert (work / name).read_bytes() == (lectures / name).read_bytes()
        with server.open("") as page:
            assert f"/lab/tree/{first_lecture(lectures)}" in page.url
        assert "site-packages" in server.evaluate(RBDLAB_FILE)


def test_binders_pins_satisfy_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert BINDER_PYTHON in SpecifierSet(project["requires-python"])
    pins = dict(line.split("==") for line in (ROOT / "binder/requirements.txt").read_text().split())
    for wanted in map(Requirement, project["dependencies"]):
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"{wanted} is not pinned: run `bash binder/pin`"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Binder's images are Linux")
def test_binders_steps(tmp_path, project):
    venv = tmp_path / "venv"
    call("uv", "venv", "--seed", "--python", BINDER_PYTHON, venv, cwd=tmp_path)
    install = ["uv", "pip", "install", "--python", venv, "--no-deps"]
    call(*install, "-r", "binder/requirements.txt", cwd=project)
    call("binder/postBuild", cwd=project, PATH=f"{venv / BIN}:{os.environ['PATH']}")
    call("uv", "pip", "check", "--python", venv, cwd=project)  # the pins leave nothing out

    command = [venv / BIN / "jupyter-lab", "--ServerApp.base_url=/user/visitor/"]
    with running(command, project, tmp_path / "home") as server:
        first = f"lectures/{first_lecture(project / 'lectures')}"
        with server.open("") as page:
            assert f"/user/visitor/lab/tree/{first}" in page.url
        assert server.json(f"api/contents/{first}")["type"] == "notebook"
        assert PROMPT in server.log.read_text()
        assert server.evaluate(f"{RBDLAB_FILE} and __import__('sys').prefix") == repr(str(venv))
