"""The ways in which recording a function can fail."""


class CompileError(TypeError):
    """A function cannot be turned into machine code. The message has the line and the reason."""


class TooLargeError(CompileError):
    """A function makes more operations than can be compiled in reasonable time."""
