"""The errors and warnings that are particular to mechanics. Each error is a `ValueError`."""

from typing import Any


class FrameError(ValueError):
    """Quantities were combined whose frames or bodies do not fit together."""


class ModelError(ValueError):
    """A model, or the file that describes it, cannot be right."""


class SingularError(ValueError):
    """There is no answer, because some `direction` has no inertia or cannot be moved in."""

    def __init__(self, message: str, direction: Any = None) -> None:
        super().__init__(message)
        self.direction = direction


class SimulationError(ValueError):
    """A simulation blew up at the time `t`."""

    def __init__(self, message: str, t: float | None = None) -> None:
        super().__init__(message)
        self.t = t


class ModelWarning(UserWarning):
    """A model can be used, but something in its file is doubtful or missing."""
