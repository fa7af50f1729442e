"""The door from Python for one state or a few: a built-in function made of generated code.

A robot's dynamics takes less time than `ctypes` needs to pass one array. So this function looks
into its arguments directly, as a C extension would. It relies on the C interfaces of CPython
and NumPy, and on the leading fields of `PyArrayObject`, as every compiled extension does.
"""

import ctypes
import math
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from rbdlab.compiled.kernel import Kernel, routine, words
from rbdlab.compiled.recording import Recording, Shape
from rbdlab.compiled.text import HEADER, array_data, fields, loop, unless

SMALL_BATCH = 2**17  # operations, which are done before Python has set up a wide batch
_WORK_PER_STATE = 150

_METH_FASTCALL_KEYWORDS = 0x80 | 0x2
_PYARRAY_NEW = 93
_C_CONTIGUOUS = 0x1


def _python(name: str) -> str:
    return _pointer(ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0)


def _pointer(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def _numpy(index: int) -> str:
    """A function of NumPy's C interface, found as its `import_array` finds it."""
    table = import_module("numpy._core._multiarray_umath")._ARRAY_API
    signature = ctypes.PYFUNCTYPE(
        ctypes.POINTER(ctypes.c_size_t), ctypes.py_object, ctypes.c_char_p
    )
    return _pointer(signature(("PyCapsule_GetPointer", ctypes.pythonapi))(table, None)[index])


def _reading() -> str:
    """Finds the numbers of argument `%i`, and how far apart its states are."""
    same_length = f"""
        %length.at = getelementptr i64, ptr %own_shape, i64 %axis
        %length = load i64, ptr %length.at
        %wanted.at = getelementptr i64, ptr %wanted_shape, i64 %axis
        %wanted = load i64, ptr %wanted.at
        {unless("icmp eq i64 %length, %wanted", "pass_on")}
    """
    return f"""
        %description = getelementptr [4 x i64], ptr %descriptions, i64 %i
        {fields("%description", offset="i64", size="i64", wanted_ndim="i64", wanted_shape="ptr")}
        %source = getelementptr [2 x i64], ptr %sources, i64 %i
        %source.stride = getelementptr i64, ptr %source, i64 1
        store i64 0, ptr %source.stride
        %argument.at = getelementptr ptr, ptr %arguments, i64 %i
        %argument = load ptr, ptr %argument.at
        %type.at = getelementptr i8, ptr %argument, i64 {HEADER - 8}
        %type = load ptr, ptr %type.at
        {unless(f"icmp eq ptr %type, {_pointer(id(np.ndarray))}", "no_array")}
        %array = getelementptr i8, ptr %argument, i64 {HEADER}
        {fields("%array", data="ptr", nd="i32", shape="ptr", strides="ptr", base="ptr",
                dtype="ptr", flags="i32")}
        store ptr %data, ptr %source
        %ndim = zext i32 %nd to i64
        %contiguous = and i32 %flags, {_C_CONTIGUOUS}
        {unless(f"icmp eq ptr %dtype, {_pointer(id(np.dtype(float)))}", "pass_on")}
        {unless("icmp ne i32 %contiguous, 0", "pass_on")}
        %leading = sub i64 %ndim, %wanted_ndim
        {unless("icmp ule i64 %leading, 1", "pass_on")}
        %own_shape = getelementptr i64, ptr %shape, i64 %leading
        {loop("axis", "%wanted_ndim", same_length)}
        {unless("icmp eq i64 %leading, 1", "i.step")}
        %n = load i64, ptr %shape
        %so_far = load i64, ptr %states.at
        %is_first = icmp eq i64 %so_far, 0
        %agrees = icmp eq i64 %so_far, %n
        {unless("or i1 %is_first, %agrees", "pass_on")}
        {unless("icmp sgt i64 %n, 0", "pass_on")}
        {unless("icmp sle i64 %n, %most_states", "pass_on")}
        store i64 %n, ptr %states.at
        store i64 %size, ptr %source.stride
        br label %i.step
    no_array:
        %is_float = icmp eq ptr %type, {_pointer(id(float))}
        %is_float64 = icmp eq ptr %type, {_pointer(id(np.float64))}
        {unless("or i1 %is_float, %is_float64", "pass_on")}
        {unless("icmp eq i64 %wanted_ndim, 0", "pass_on")}
        %float = call double {_python("PyFloat_AsDouble")}(ptr %argument)
        %float.at = getelementptr double, ptr %floats, i64 %i
        store double %float, ptr %float.at
        store ptr %float.at, ptr %source
    """  # fmt: skip


def _computing() -> str:
    """Runs the kernel on state number `%row`."""
    copy_one = """
        %from = getelementptr double, ptr %start, i64 %k
        %to = getelementptr double, ptr %place, i64 %k
        %number = load double, ptr %from, align 1
        store double %number, ptr %to
    """
    copy_argument = f"""
        %its_source = getelementptr [2 x i64], ptr %sources, i64 %j
        {fields("%its_source", numbers="ptr", stride="i64")}
        %its_description = getelementptr [4 x i64], ptr %descriptions, i64 %j
        {fields("%its_description", slot="i64", slots="i64")}
        %skipped = mul i64 %row, %stride
        %start = getelementptr double, ptr %numbers, i64 %skipped
        %place = getelementptr double, ptr %work, i64 %slot
        {loop("k", "%slots", copy_one)}
    """
    return f"""
        {loop("j", "%count", copy_argument)}
        %filled = mul i64 %row, %n_outputs
        %its_outputs = getelementptr double, ptr %outputs, i64 %filled
        call void %kernel(ptr %table, ptr %work, ptr %its_outputs, ptr %scratch)
        %status = load double, ptr %scratch
        {unless("fcmp oeq double %status, 0.0", "failed")}
    """


def _result() -> str:
    """Defines what makes a float or an array of some outputs. 0 states means no leading axis."""
    copy_row = """
        %skipped = mul i64 %row, %n_outputs
        %filled = mul i64 %row, %size
        %from = getelementptr double, ptr %place, i64 %skipped
        %to = getelementptr double, ptr %data, i64 %filled
        call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
    """
    return f"""
    define internal ptr @result(ptr %description, ptr %outputs, i64 %n_outputs, i64 %states)
            nounwind {{
        {fields("%description", offset="i64", size="i64", ndim="i64", shape="ptr")}
        %place = getelementptr double, ptr %outputs, i64 %offset
        %batched = icmp ne i64 %states, 0
        %leading = zext i1 %batched to i64
        %rows = select i1 %batched, i64 %states, i64 1
        %axes = add i64 %ndim, %leading
        {unless("icmp ne i64 %axes, 0", "number")}
        %lengths = alloca i64, i64 %axes
        store i64 %states, ptr %lengths
        %own = getelementptr i64, ptr %lengths, i64 %leading
        %own_bytes = shl i64 %ndim, 3
        call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %shape, i64 %own_bytes, i1 false)
        %nd = trunc i64 %axes to i32
        %array = call ptr {_numpy(_PYARRAY_NEW)}(ptr {_pointer(id(np.ndarray))}, i32 %nd,
            ptr %lengths, i32 {np.dtype(float).num}, ptr null, ptr null, i32 0, i32 0, ptr null)
        {unless("icmp ne ptr %array, null", "done")}
        {array_data("data", "%array")}
        %bytes = shl i64 %size, 3
        {loop("row", "%rows", copy_row)}
        br label %done
    done:
        ret ptr %array
    number:
        %x = load double, ptr %place
        %float = call ptr {_python("PyFloat_FromDouble")}(double %x)
        ret ptr %float
    }}"""


def text() -> str:
    """`main(self, arguments, count, keywords)`, where `self[0]` has the words that `door` fills."""
    vectorcall, layout = _python("PyObject_Vectorcall"), "ptr %outputs, i64 %n_outputs, i64 %states"
    free = f"call void {_python('PyMem_Free')}(ptr %work)"
    one_of_many = f"""
        %each = getelementptr [4 x i64], ptr %results, i64 %r
        %item = call ptr @result(ptr %each, {layout})
        {unless("icmp ne ptr %item, null", "abandon")}
        call i32 {_python("PyTuple_SetItem")}(ptr %tuple, i64 %r, ptr %item)
    """
    return f"""
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
    {_result()}

    ; function(argument), which lets go of the argument. Null is an error, and is passed on.
    define internal ptr @apply(ptr %function, ptr %argument) nounwind {{
        %list = alloca ptr
        {unless("icmp ne ptr %argument, null", "error")}
        store ptr %argument, ptr %list
        %result = call ptr {vectorcall}(ptr %function, ptr %list, i64 1, ptr null)
        call void {_python("Py_DecRef")}(ptr %argument)
        ret ptr %result
    error:
        ret ptr null
    }}

    define ptr @main(ptr %self, ptr %arguments, i64 %count, ptr %keywords) nounwind {{
        %states.at = alloca i64
        store i64 0, ptr %states.at
        %words = call ptr {_python("PyTuple_GetItem")}(ptr %self, i64 0)
        {array_data("job", "%words")}
        {fields("%job", kernel="ptr", table="ptr", to_scratch="i64", to_outputs="i64",
                n_outputs="i64", most_states="i64", n_arguments="i64", descriptions="ptr",
                n_results="i64", results="ptr", rebuild="ptr", otherwise="ptr", on_status="ptr")}
        {unless("icmp eq ptr %keywords, null", "pass_on")}
        {unless("icmp eq i64 %count, %n_arguments", "pass_on")}
        %sources = alloca [2 x i64], i64 %count
        %floats = alloca double, i64 %count
        {loop("i", "%count", _reading())}
        %states = load i64, ptr %states.at
        %batched = icmp ne i64 %states, 0
        %rows = select i1 %batched, i64 %states, i64 1
        %all_outputs = mul i64 %rows, %n_outputs
        %all_slots = add i64 %to_outputs, %all_outputs
        %bytes = shl i64 %all_slots, 3
        %work = call ptr {_python("PyMem_Malloc")}(i64 %bytes)
        {unless("icmp ne ptr %work, null", "no_memory")}
        %scratch = getelementptr double, ptr %work, i64 %to_scratch
        %outputs = getelementptr double, ptr %work, i64 %to_outputs
        {loop("row", "%rows", _computing())}
        {unless(f"icmp eq ptr %rebuild, {_pointer(id(next))}", "many")}
        %lone = call ptr @result(ptr %results, {layout})
        {free}
        ret ptr %lone
    many:
        %tuple = call ptr {_python("PyTuple_New")}(i64 %n_results)
        {unless("icmp ne ptr %tuple, null", "abandon")}
        {loop("r", "%n_results", one_of_many)}
        {free}
        %iterator = call ptr @apply(ptr {_pointer(id(iter))}, ptr %tuple)
        %whole = call ptr @apply(ptr %rebuild, ptr %iterator)
        ret ptr %whole
    abandon:
        {free}
        call void {_python("Py_DecRef")}(ptr %tuple)
        ret ptr null
    failed:
        {free}
        {unless("icmp eq i64 %states, 0", "pass_on")}
        %boxed = call ptr {_python("PyFloat_FromDouble")}(double %status)
        %instead = call ptr @apply(ptr %on_status, ptr %boxed)
        ret ptr %instead
    pass_on:
        %answer = call ptr {vectorcall}(ptr %otherwise, ptr %arguments, i64 %count, ptr %keywords)
        ret ptr %answer
    no_memory:
        %null = call ptr {_python("PyErr_NoMemory")}()
        ret ptr %null
    }}
    """  # fmt: skip


class _PyMethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def _definition() -> _PyMethodDef:
    code = routine(text)
    definition = _PyMethodDef(b"machine_code", code.address, _METH_FASTCALL_KEYWORDS, None)
    # Python reads the definition when it frees a function, which may be after this module is gone.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((definition, code)))
    return definition


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_PyMethodDef), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def _described(shapes: Iterable[Shape]) -> list[np.ndarray]:
    """Four words for each of these arrays in a flat vector, and then what the words point to."""
    lengths, described, offset = [words(*shape) for shape in shapes], [], 0
    for shape in lengths:
        size = math.prod(shape.tolist())
        described += [offset, size, len(shape), shape.ctypes.data]
        offset += size
    return [words(*described), *lengths]


def door(
    kernel: Kernel,
    recording: Recording,
    otherwise: Callable[..., Any],
    on_status: Callable[[float], Any],
) -> Callable[..., Any]:
    """The recorded function, of floats and contiguous float arrays of one state or of a few.

    Any other call is passed on to `otherwise`, and one state's status, unless 0, to `on_status`.
    """
    program, layout = kernel.program, recording.layout
    arguments, results = _described(recording.shapes.values()), _described(layout.shapes)
    functions = layout.rebuild, otherwise, on_status
    inputs = program.n_inputs + program.n_inputs % 2  # scratch holds pairs of numbers
    cost = len(program.nodes) + program.n_inputs + len(program.outputs) + _WORK_PER_STATE
    job = words(
        *kernel.addresses,
        *(inputs, inputs + kernel.scratch, len(program.outputs), SMALL_BATCH // cost),
        *(len(recording.shapes), arguments[0].ctypes.data),
        *(len(layout.shapes), results[0].ctypes.data),
        *map(id, functions),
    )
    kept_alive = (job, kernel, arguments, results, functions)
    return _new_function(_definition(), kept_alive, None)
