"""A problem's picture as a list of drawing calls, which can be handed out without its code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rbdlab.learn.problem import Problem, Question, call


@dataclass(frozen=True)
class Picture:
    """Stands in for a scene, and notes what is drawn into it."""

    caption: str
    calls: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = field(default_factory=list)

    def __getattr__(self, glyph: str) -> Callable[..., None]:
        if glyph.startswith("_"):
            raise AttributeError(glyph)
        return lambda *args, **options: self.calls.append((glyph, args, options))

    def replay(self, scene: Any) -> None:
        for glyph, args, options in self.calls:
            getattr(scene, glyph)(*args, **options)

    def show(self) -> None:
        from rbdlab import view

        view.interact(caption=self.caption, height=420)(lambda scene: self.replay(scene))


def picture_of(problem: Problem, question: Question) -> Picture | None:
    if problem.picture is None:
        return None
    picture = Picture(problem.caption)
    call(problem.picture, question.given | {"scene": picture})
    return picture
