"""`rb.compile` and `rb.count_operations`: what recording needs to know about a model."""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from rbdlab.compiled.counting import Operations, count
from rbdlab.compiled.errors import CompileError
from rbdlab.compiled.function import Compiled
from rbdlab.compiled.recording import RECORDING, Recording, Shape, name_of, record
from rbdlab.compiled.standin import is_users
from rbdlab.numerics.anynumber import array, is_symbolic
from rbdlab.tree.model import Model

Source: TypeAlias = Model | Callable[..., Model] | None
Shapes: TypeAlias = Mapping[str, int | Shape] | None
Parameters: TypeAlias = Mapping[Any, Any] | Iterable[Any]


def compile(
    function: Callable[..., Any],
    model: Source = None,
    *,
    shapes: Shapes = None,
    parameters: Parameters = (),
    threads: int | None = None,
    **fixed: Any,
) -> Compiled:
    """`function(model, q, ...)` as machine code that takes `(q, ...)`, for one state or a batch.

    >>> import rbdlab as rb
    >>> fast = rb.compile(rb.gravity_torque, rb.models.pendulum(mass=2))
    >>> fast([np.pi / 2])
    array([19.62])
    >>> fast(np.zeros((1000, 1))).shape
    (1000, 1)

    The first argument has nq entries, `t` is one number and the others have nv, unless `shapes`
    says otherwise, as in `shapes={"W": 6}`. Further keywords, such as `link="tool"`, are passed to
    the function and built in. Without a model, `shapes` gives every argument's shape.

    `parameters` stay inputs: they are arguments of a function that builds the model, or SymPy
    symbols in it. A dictionary gives their default values.

    >>> fast = rb.compile(rb.gravity_torque, rb.models.pendulum, parameters={"length": 1.0})
    >>> fast([np.pi / 2], length=[1, 2])
    array([[ 9.81],
           [19.62]])

    Large batches use every core allowed, or at most `threads`.
    """
    if threads is not None and not (isinstance(threads, int | np.integer) and threads > 0):
        raise ValueError(f"threads must be a positive whole number, got {threads!r}")
    parameters = list(parameters) if isinstance(parameters, Iterator) else parameters
    recording, defaults = _record(function, model, shapes, parameters, fixed)
    if is_users(getattr(getattr(function, "func", function), "__module__", None)):
        again, _ = _record(function, model, shapes, parameters, fixed)
        if not recording.program.same_as(again.program):
            raise CompileError(
                f"{recording.name} cannot be compiled: it computes something else at each call, as "
                "with random numbers, a clock or a counter. Machine code would repeat the first "
                "call for ever. Pass what changes as an argument."
            )
    return Compiled(recording, defaults, threads)


def count_operations(
    function: Callable[..., Any],
    model: Source = None,
    *,
    shapes: Shapes = None,
    parameters: Parameters = (),
    **fixed: Any,
) -> Operations:
    """What one call of the compiled `function` computes. The arguments are those of `compile`.

    >>> import rbdlab as rb
    >>> rb.count_operations(lambda a, b: np.cross(a, b), shapes={"a": 3, "b": 3})
    Operations(total=9, multiplications=6, additions=3, divisions=0, sines=0, others=0)
    """
    return count(_record(function, model, shapes, parameters, fixed)[0].program)


def _record(
    function: Callable[..., Any],
    model: Source,
    shapes: Shapes,
    parameters: Parameters,
    fixed: dict[str, Any],
) -> tuple[Recording, dict[str, Any]]:
    """The recording, whose arguments end with the parameters, and their default values."""
    if not callable(function) or not (model is None or callable(model) or isinstance(model, Model)):
        raise TypeError(
            "expected a function and then an rb.Model, as in rb.compile(rb.inverse_dynamics, "
            f"model), got {function!r:.60} and {model!r:.60}"
        )
    names, defaults = _parameters(model, parameters)
    example = model(**defaults) if callable(model) else model
    inputs, by_position = _inputs(function, example, shapes or {}, fixed)
    if twice := inputs.keys() & names:
        raise ValueError(f"{twice.pop()!r} names both a parameter and an argument of the function")

    def call(*arguments: Any) -> Any:
        given = dict(zip([*inputs, *names], arguments, strict=True))
        chosen = {name: given.pop(name) for name in names}
        first = [] if model is None else [_with_parameters(model, chosen)]
        first += [given.pop(name) for name in by_position]
        return function(*first, **given, **fixed)

    all_shapes = inputs | {name: np.shape(defaults.get(name, 0.0)) for name in names}
    return record(call, all_shapes, name_of(function)), defaults


def _parameters(model: Source, parameters: Parameters) -> tuple[list[str], dict[str, Any]]:
    names = [parameters] if isinstance(parameters, str) else list(map(str, parameters))
    defaults = {}
    if callable(model):
        own = inspect.signature(model).parameters
        defaults = {n: own[n].default for n in names if n in own and own[n].default is not _EMPTY}
    if isinstance(parameters, Mapping):
        defaults |= {str(name): value for name, value in parameters.items()}
    return names, {name: array(value).copy()[()] for name, value in defaults.items()}


_EMPTY = inspect.Parameter.empty


def _inputs(
    function: Callable[..., Any], model: Model | None, shapes: Mapping[str, Any], fixed: Mapping
) -> tuple[dict[str, Shape], list[str]]:
    """The shapes of the arguments that stay inputs, and which of them go by position."""
    own = list(inspect.signature(function).parameters.values())
    if model is not None and own and own[0].kind != own[0].VAR_POSITIONAL:
        own = own[1:]
    names: list[str] = []
    by_position: list[str] = []
    for p in own:
        if p.kind == p.VAR_POSITIONAL:
            more = [name for name in shapes if name not in {other.name for other in own}]
            names += more or ([] if names else ["q", "qd", "qdd"])
            by_position = list(names)
        elif p.name in shapes or (p.default is _EMPTY and p.kind != p.VAR_KEYWORD):
            names += [p.name] * (p.name not in fixed)
            if p.kind == p.POSITIONAL_ONLY:
                by_position = list(names)
    if unknown := shapes.keys() - set(names):
        raise ValueError(f"shapes names {unknown.pop()!r}, but the arguments are {names}")
    inputs = {}
    for name in names:
        if name in shapes:
            inputs[name] = np.empty(shapes[name], dtype=[]).shape  # whatever NumPy takes as one
        elif name == "t":
            inputs[name] = ()
        elif name == "qdd_joints" and model is not None:
            inputs[name] = (model.nv - 6 * model.floating,)
        elif model is None or name in ("link", "frame", "prescribed"):
            raise CompileError(
                f"{name_of(function)} needs {name!r}. To build it in, pass {name}=...; to keep it "
                f"an input, give its shape, as in shapes={{{name!r}: 3}}."
            )
        else:
            position = not any(inputs.values()) or re.fullmatch(r"q(\d*|_(des|goal|ref)\w*)", name)
            rate = re.fullmatch(r"(qdd?|tau)(\d*|_\w*)", name)
            inputs[name] = (model.nq if position and not rate else model.nv,)
    return inputs, by_position


def _with_parameters(model: Any, chosen: dict[str, Any]) -> Model:
    if callable(model):
        return model(**chosen)
    numbers = [model.gravity, *(x for b in model.bodies for x in (b.I, b.origin, b.joint.S))]
    if not chosen and not any(map(is_symbolic, numbers)):
        return model
    graph: Any = RECORDING.get()
    used: set[str] = set()

    def substituted(x: Any) -> Any:
        if dataclasses.is_dataclass(x) and not isinstance(x, type):
            fields = (field.name for field in dataclasses.fields(x) if field.name != "shapes")
            return dataclasses.replace(x, **{f: substituted(getattr(x, f)) for f in fields})
        if isinstance(x, tuple):
            return tuple(map(substituted, x))
        if isinstance(x, np.ndarray) and is_symbolic(x):
            return array(np.frompyfunc(substituted, 1, 1)(x))
        used.update(map(str, getattr(x, "free_symbols", ())))
        return graph.adopt(x) if hasattr(x, "free_symbols") else x

    links, gravity = substituted((tuple(model.links.values()), model.gravity))
    if unused := chosen.keys() - used:
        raise ValueError(
            f"the model has no symbol {unused.pop()!r}. A parameter is a SymPy symbol in the model,"
            " or an argument of a function that builds the model and is passed in its place."
        )
    return model.changed(links=links, gravity=gravity)
