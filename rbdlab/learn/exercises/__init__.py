"""The lectures' exercises: every `Problem` at the top level of a module in this folder."""

from importlib import import_module
from pathlib import Path

from rbdlab.learn.problem import Problem


def _defined_in(file: Path) -> list[Problem]:
    module = import_module(f"{__name__}.{file.stem}")
    return [value for value in vars(module).values() if isinstance(value, Problem)]


def _files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("[!_]*.py"))


def everything() -> list[Problem]:
    """All exercises, each once."""
    return list(dict.fromkeys(problem for file in _files() for problem in _defined_in(file)))


def find(name: str) -> Problem:
    """The exercise of this name. Files that mention it come first, so one import is enough."""
    for file in sorted(_files(), key=lambda f: f'"{name}"' not in f.read_text(encoding="utf-8")):
        for problem in _defined_in(file):
            if problem.name == name:
                return problem
    from difflib import get_close_matches

    names = sorted(problem.name for problem in everything())
    near = get_close_matches(str(name), names)
    advice = f"Did you mean {' or '.join(map(repr, near))}?" if near else f"There are: {names}"
    raise ValueError(f"There is no exercise named {name!r}. {advice}")
