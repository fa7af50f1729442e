"""The door from Python for one state: a built-in function, itself made of generated code.

A robot's dynamics takes less time than `ctypes` needs to pass one array. So this function looks
into its arguments directly, as a C extension would. It relies on the C interfaces of CPython
and NumPy, and on the leading fields of `PyArrayObject`, as every compiled extension does.
"""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from rbdlab.compiled.kernel import Kernel, routine, words
from rbdlab.compiled.recording import Recording
from rbdlab.compiled.text import HEADER, array_data, fields, loop, unless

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


def text() -> str:
    """`main(self, arguments, count, keywords)`, where `self[0]` has the words that `door` fills."""
    vectorcall = _python("PyObject_Vectorcall")
    free = f"call void {_python('PyMem_Free')}(ptr %work)"
    same_length = f"""
        %length.at = getelementptr i64, ptr %shape, i64 %axis
        %length = load i64, ptr %length.at
        %wanted.at = getelementptr i64, ptr %wanted_shape, i64 %axis
        %wanted = load i64, ptr %wanted.at
        {unless("icmp eq i64 %length, %wanted", "refuse")}
    """
    copy_one = """
        %from = getelementptr double, ptr %data, i64 %k
        %to = getelementptr double, ptr %place, i64 %k
        %number = load double, ptr %from, align 1
        store double %number, ptr %to
    """
    copy_argument = f"""
        %description = getelementptr [4 x i64], ptr %descriptions, i64 %i
        {fields("%description", offset="i64", size="i64", wanted_ndim="i64", wanted_shape="ptr")}
        %place = getelementptr double, ptr %work, i64 %offset
        %argument.at = getelementptr ptr, ptr %arguments, i64 %i
        %argument = load ptr, ptr %argument.at
        %type.at = getelementptr i8, ptr %argument, i64 {HEADER - 8}
        %type = load ptr, ptr %type.at
        {unless(f"icmp eq ptr %type, {_pointer(id(np.ndarray))}", "no_array")}
        %array = getelementptr i8, ptr %argument, i64 {HEADER}
        {fields("%array", data="ptr", nd="i32", shape="ptr", strides="ptr", base="ptr",
                dtype="ptr", flags="i32")}
        %ndim = zext i32 %nd to i64
        %contiguous = and i32 %flags, {_C_CONTIGUOUS}
        {unless(f"icmp eq ptr %dtype, {_pointer(id(np.dtype(float)))}", "refuse")}
        {unless("icmp ne i32 %contiguous, 0", "refuse")}
        {unless("icmp eq i64 %ndim, %wanted_ndim", "refuse")}
        {loop("axis", "%ndim", same_length)}
        {loop("k", "%size", copy_one)}
        br label %i.step
    no_array:
        %is_float = icmp eq ptr %type, {_pointer(id(float))}
        %is_float64 = icmp eq ptr %type, {_pointer(id(np.float64))}
        {unless("or i1 %is_float, %is_float64", "refuse")}
        {unless("icmp eq i64 %wanted_ndim, 0", "refuse")}
        %float = call double {_python("PyFloat_AsDouble")}(ptr %argument)
        store double %float, ptr %place
    """  # fmt: skip
    one_of_many = f"""
        %each = getelementptr [4 x i64], ptr %results, i64 %r
        %item = call ptr @result(ptr %each, ptr %work)
        {unless("icmp ne ptr %item, null", "abandon")}
        call i32 {_python("PyTuple_SetItem")}(ptr %tuple, i64 %r, ptr %item)
    """
    return f"""
    declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

    define internal ptr @result(ptr %description, ptr %work) nounwind {{
        {fields("%description", offset="i64", size="i64", ndim="i64", shape="ptr")}
        %place = getelementptr double, ptr %work, i64 %offset
        {unless("icmp ne i64 %ndim, 0", "number")}
        %nd = trunc i64 %ndim to i32
        %array = call ptr {_numpy(_PYARRAY_NEW)}(ptr {_pointer(id(np.ndarray))}, i32 %nd,
            ptr %shape, i32 {np.dtype(float).num}, ptr null, ptr null, i32 0, i32 0, ptr null)
        {unless("icmp ne ptr %array, null", "done")}
        {array_data("data", "%array")}
        %bytes = shl i64 %size, 3
        call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %place, i64 %bytes, i1 false)
        br label %done
    done:
        ret ptr %array
    number:
        %x = load double, ptr %place
        %float = call ptr {_python("PyFloat_FromDouble")}(double %x)
        ret ptr %float
    }}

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
        %words = call ptr {_python("PyTuple_GetItem")}(ptr %self, i64 0)
        {array_data("job", "%words")}
        {fields("%job", kernel="ptr", table="ptr", bytes="i64", n_inputs="i64", n_slots="i64",
                n_arguments="i64", descriptions="ptr", n_results="i64", results="ptr",
                rebuild="ptr", otherwise="ptr", on_status="ptr")}
        {unless("icmp eq ptr %keywords, null", "pass_on")}
        {unless("icmp eq i64 %count, %n_arguments", "pass_on")}
        %work = call ptr {_python("PyMem_Malloc")}(i64 %bytes)
        {unless("icmp ne ptr %work, null", "no_memory")}
        {loop("i", "%count", copy_argument)}
        %outputs = getelementptr double, ptr %work, i64 %n_inputs
        %scratch = getelementptr double, ptr %work, i64 %n_slots
        call void %kernel(ptr %table, ptr %work, ptr %outputs, ptr %scratch)
        %status = load double, ptr %scratch
        {unless("fcmp oeq double %status, 0.0", "failed")}
        {unless(f"icmp eq ptr %rebuild, {_pointer(id(next))}", "many")}
        %lone = call ptr @result(ptr %results, ptr %work)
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
        %boxed = call ptr {_python("PyFloat_FromDouble")}(double %status)
        %instead = call ptr @apply(ptr %on_status, ptr %boxed)
        ret ptr %instead
    refuse:
        {free}
        br label %pass_on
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


def door(
    kernel: Kernel,
    recording: Recording,
    otherwise: Callable[..., Any],
    on_status: Callable[[float], Any],
) -> Callable[..., Any]:
    """The recorded function, of floats and contiguous float arrays of exactly one state's shapes.

    Any other call is passed on to `otherwise`, and a status that is not 0 to `on_status`.
    """
    layout, described, offset = recording.layout, [], 0
    lengths = [words(*shape) for shape in (*recording.shapes.values(), *layout.shapes)]
    for shape in lengths:
        size = math.prod(shape.tolist())
        described += [offset, size, len(shape), shape.ctypes.data]
        offset += size
    offset += offset % 2  # scratch holds pairs of numbers
    descriptions, count = words(*described), len(recording.shapes)
    functions = layout.rebuild, otherwise, on_status
    job = words(
        *kernel.addresses,
        *(8 * (offset + kernel.scratch), kernel.program.n_inputs, offset),
        *(count, descriptions.ctypes.data),
        *(len(layout.shapes), descriptions[4 * count :].ctypes.data),
        *map(id, functions),
    )
    kept_alive = (job, kernel, lengths, descriptions, functions)
    return _new_function(_definition(), kept_alive, None)
