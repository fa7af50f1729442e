import csv

import pytest

from rbdlab.cli import main


@pytest.fixture
def grade(tmp_path, monkeypatch):
    """Runs `rbdlab grade` in an empty folder that has an `in`, and returns the rows by file."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()

    def run(*options, source="in", out="grades.csv"):
        assert main(["grade", source, "--out", out, *options]) == 0
        with open(out, encoding="utf-8-sig", newline="") as file:
            return {row["file"] or row["student"]: row for row in csv.DictReader(file)}

    return run


@pytest.fixture
def hand_in(tmp_path, grade):
    def save(name, content):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def refusal(grade, capsys):
    """Runs a command that must stop, and returns its message."""

    def run(*arguments):
        assert main(list(arguments)) == 1
        return capsys.readouterr().err

    return run
