"""The one definition of a problem, shared by the lectures' exercises and by homework."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache, partial, wraps
from typing import Any, Literal, TypeVar

import numpy as np

from rbdlab.learn.draw import Draw

Kind = Literal["value", "function", "expression", "choice", "written"]
Reread = tuple[int, str] | str
"""(lecture number, section heading), or free text for a source outside the course."""
T = TypeVar("T")
_PLACEHOLDER = re.compile(r"<<(\w+)>>")


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known way to go wrong, and what to tell someone who did."""

    name: str  # a few words, for the class report
    diagnosis: str  # plain text with `code`; it must not give the answer away
    answer: Any  # what the mistake leads to, written like the problem's answer
    _: KW_ONLY
    reread: Reread | None = None  # the problem's, unless given
    credit: float | None = None  # the share of the points kept; the set's, unless given


@dataclass(frozen=True, eq=False)
class Problem:
    """A statement, seeded inputs, the reference answer and the known mistakes.

    Every callable here names, as its parameters, those values of `given`, `inputs` and `symbols`
    that it needs. docs/exercises.md explains each field.
    """

    name: str
    statement: str | Callable[..., str]
    _: KW_ONLY
    answer: Any = None  # none: a derivation, marked by hand
    given: Callable[..., dict[str, Any]] | None = None  # drawn once: the student's own numbers
    inputs: Callable[..., dict[str, Any]] | None = None  # the arguments of a function to write
    symbols: Callable[..., dict[str, float]] | None = None  # values for an expression's symbols
    choices: Mapping[str, str] | Callable[..., Mapping[str, str]] | None = None
    mistakes: Sequence[Mistake] = ()
    terms: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # summands, by name
    reread: Reread | None = None
    what: str = "result"  # as in "Your result is transposed"
    unit: str = ""
    instead_of: Sequence[Callable[..., Any]] = ()  # library functions that it must not call
    tolerance: float | None = None
    trials: int = 4
    title: str = ""
    picture: Callable[..., Any] | None = None  # draws the given values into `scene`
    caption: str = "Your own mechanism. Drag to look at it from other sides."
    points: float = 1
    version: int = 1

    def __post_init__(self) -> None:
        if sum(x is not None for x in (self.inputs, self.symbols, self.choices)) > 1:
            raise ValueError(f"Problem {self.name!r} takes only one of inputs, symbols, choices.")
        if self.answer is None and (self.inputs or self.symbols or self.choices or self.mistakes):
            raise ValueError(f"Problem {self.name!r} needs an answer.")
        if self.trials < 1 or self.points < 0:
            raise ValueError(f"Problem {self.name!r} needs trials >= 1 and points >= 0.")

    @property
    def kind(self) -> Kind:
        if self.answer is None:
            return "written"
        if self.inputs:
            return "function"
        if self.symbols:
            return "expression"
        return "choice" if self.choices else "value"

    @property
    def heading(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    @property
    def is_personal(self) -> bool:
        """Whether the statement's own words differ from student to student."""
        return not isinstance(self.statement, str) or bool(_PLACEHOLDER.search(self.statement))

    def ask(self, *key: str) -> "Question":
        """This problem with the numbers that belong to `key`, such as a term, a set and an ID."""
        given = call(self.given, {"draw": Draw(*key, self.name, "given")}) or {}
        trials: list[dict[str, Any]] = [{}]
        if vary := self.inputs or self.symbols:
            draws = (Draw(*key, self.name, "trial", trial=n) for n in range(self.trials))
            trials = [call(vary, {**given, "draw": draw}) for draw in draws]
        choices = call(self.choices, given) or {}
        statement = inspect.cleandoc(call(self.statement, given))
        return Question(
            name=self.name,
            title=self.heading,
            kind=self.kind,
            statement=_PLACEHOLDER.sub(lambda name: _typed(given[name[1]]), statement),
            given=given,
            trials=trials,
            choices={str(label): text for label, text in choices.items()},
            instead_of=[f"{f.__module__}.{f.__qualname__}" for f in self.instead_of],
            points=self.points,
            version=self.version,
        )


@dataclass(frozen=True, eq=False)
class Question:
    """A problem as one student meets it: the statement and the inputs, and no answer."""

    name: str
    title: str
    kind: Kind
    statement: str
    given: dict[str, Any]  # a name that starts with "_" is kept from the student
    trials: list[dict[str, Any]]
    choices: dict[str, str]
    instead_of: list[str]
    points: float
    version: int

    @property
    def shown(self) -> dict[str, Any]:
        """The given values that the student may see."""
        return {name: value for name, value in self.given.items() if not name.startswith("_")}


def call(definition: Any, values: Mapping[str, Any]) -> Any:
    """Call one of a problem's functions with the values that it names. A constant is itself."""
    if not (inspect.isroutine(definition) or isinstance(definition, partial)):
        return definition
    code = getattr(definition, "__code__", None)  # spares `signature` the many passing lambdas
    takes_all = (
        code and code.co_flags & inspect.CO_VARKEYWORDS and not hasattr(definition, "__wrapped__")
    )
    names = None if takes_all else _parameters(definition)
    return definition(**{k: fresh(v) for k, v in values.items() if names is None or k in names})


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """For work that an answer and its mistakes share. The result must not be written into."""

    @lru_cache(8)
    def slot(*key: Any) -> list[T]:
        return []

    @wraps(function)
    def shared(*arguments: Any) -> T:
        kept = slot(*((x.shape, *x.flat) if isinstance(x, np.ndarray) else x for x in arguments))
        if not kept:
            kept.append(function(*arguments))
        return kept[0]

    return shared


@lru_cache(1024)
def _parameters(function: Callable[..., Any]) -> frozenset[str] | None:
    parameters = inspect.signature(function).parameters
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return None if takes_all else frozenset(parameters)


def fresh(value: Any) -> Any:
    """A copy that may be written into. Models and framed objects are immutable already."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is dict:
        return {key: fresh(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(fresh, value))
    return value


def _typed(value: Any) -> str:
    """A given value as it stands in a statement."""
    if isinstance(value, np.ndarray | list | tuple):
        return "(" + ", ".join(map(_typed, value)) + ")"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)
