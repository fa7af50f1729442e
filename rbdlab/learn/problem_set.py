"""A set of problems, and where sets are found: among the course's, or in an instructor's file."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rbdlab.learn.feedback import Result
from rbdlab.learn.problem import Problem, Question

SHIPPED = ("twists", "covectors", "dynamics", "trees", "robots")


class HomeworkError(ValueError):
    """Something that the user can put right. The message says what."""


def identity(student: object) -> str:
    """An ID without letter case and spaces. It seeds the numbers, so it must never change."""
    return "".join(unicodedata.normalize("NFKC", str(student)).casefold().split())


@dataclass(frozen=True, eq=False)
class ProblemSet:
    """One homework. `problems` may hold several versions of a problem; the highest is current."""

    name: str
    title: str
    problems: Sequence[Problem]
    _: KW_ONLY
    introduction: str = ""
    credit: float = 0.5  # the share of a problem's points that a named mistake keeps
    closed: bool = False  # whether students get only statements and inputs

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.name):
            raise HomeworkError(f"A set's name is letters, digits, _ and -, not {self.name!r}.")
        seen = set()
        for problem in self.problems:
            if not problem.name.isidentifier():
                raise HomeworkError(f"A problem's name is a Python name, not {problem.name!r}.")
            if (key := (problem.name.casefold(), problem.version)) in seen:
                raise HomeworkError(f"{problem.name!r} is in the set twice, with one version.")
            seen.add(key)

    @cached_property
    def current(self) -> dict[str, Problem]:
        """The newest version of each problem, in the set's order."""
        newest = {p.name: p for p in sorted(self.problems, key=lambda p: p.version)}
        return {p.name: newest[p.name] for p in self.problems}

    @property
    def out_of(self) -> float:
        return sum(problem.points for problem in self.current.values())

    def problem(self, name: str, version: int | None = None) -> Problem:
        if name not in self.current:
            raise HomeworkError(f"There is no problem {name!r}. This set has {list(self.current)}.")
        for problem in self.problems:
            if problem.name == name and problem.version == (version or self.current[name].version):
                return problem
        raise HomeworkError(f"This copy of the set has no version {version} of {name!r}.")

    def key(self, student: object, term: str) -> tuple[str, str, str]:
        """What seeds a student's numbers."""
        return identity(term), self.name, identity(student)

    def ask(self, problem: Problem, student: object, term: str) -> Question:
        return problem.ask(*self.key(student, term))

    def points(self, result: Result) -> float:
        """What a result earns, out of the current version's points."""
        share = float(result.passed)
        if result.mistake:
            share = self.credit if result.mistake.credit is None else result.mistake.credit
        return round(share * self.current[result.name].points, 4)


def load(source: str | Path | ProblemSet) -> ProblemSet:
    """A set of the course by its name, or the one that a Python file defines."""
    if isinstance(source, ProblemSet):
        return source
    if source in SHIPPED:
        return import_module(f"rbdlab.learn.sets.{source}").SET
    path = Path(source)
    if path.suffix != ".py" or not path.is_file():
        raise HomeworkError(f"{source} is neither a .py file nor one of {', '.join(SHIPPED)}.")
    return from_source(path.read_text(encoding="utf-8-sig"), str(path))


def from_source(code: str, filename: str) -> ProblemSet:
    """Run an instructor's file, and return the set that it defines."""
    module = sys.modules["rbdlab_own_set"] = ModuleType("rbdlab_own_set")
    module.__file__ = filename
    exec(compile(code, filename, "exec"), vars(module))
    sets = [value for value in vars(module).values() if isinstance(value, ProblemSet)]
    if not sets:
        raise HomeworkError(f"{filename} defines no ProblemSet.")
    return sets[-1]  # the others are those that it borrows from
