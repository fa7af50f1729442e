"""The door from Python for one state: a built-in function, itself made of generated code.

A robot's dynamics takes less time than `ctypes` needs to pass one array. So this function looks
into its arguments directly, as a C extension would. It relies on CPython's stable interface and on
the leading fields of NumPy's `PyArrayObject`, which every compiled extension relies on as well.
"""

import ctypes
import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from rbdlab.compiled.kernel import Kernel, routine, words
from rbdlab.compiled.recording import Shape
from rbdlab.compiled.text import fields, loop, unless

_HEADER = object.__basicsize__  # of every Python object; its last word is the object's type
_METH_FASTCALL = 0x80
_C_CONTIGUOUS = 0x1


def _python(name: str) -> str:
    return _pointer(ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0)


def _pointer(address: int) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def _data(name: str, array: str) -> str:
    return (
        f"%{name}.at = getelementptr i8, ptr {array}, i64 {_HEADER}\n"
        f"%{name} = load ptr, ptr %{name}.at"
    )


def text() -> str:
    """`main(self, arguments, count)`, where `self[0]` is the array of words that `door` fills."""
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
        %type.at = getelementptr i8, ptr %argument, i64 {_HEADER - 8}
        %type = load ptr, ptr %type.at
        {unless(f"icmp eq ptr %type, {_pointer(id(np.ndarray))}", "no_array")}
        %array = getelementptr i8, ptr %argument, i64 {_HEADER}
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
    return f"""
    define ptr @main(ptr %self, ptr %arguments, i64 %count) nounwind {{
        %words = call ptr {_python("PyTuple_GetItem")}(ptr %self, i64 0)
        {_data("job", "%words")}
        {fields("%job", kernel="ptr", table="ptr", bytes="i64", n_inputs="i64", n_arguments="i64",
                allocate="ptr", result_shape="ptr", descriptions="ptr")}
        %work = call ptr {_python("PyMem_Malloc")}(i64 %bytes)
        {unless("icmp ne ptr %work, null", "no_memory")}
        {unless("icmp eq i64 %count, %n_arguments", "refuse")}
        {loop("i", "%count", copy_argument)}
        %result = call ptr {_python("PyObject_CallObject")}(ptr %allocate, ptr %result_shape)
        {unless("icmp ne ptr %result, null", "done")}
        {_data("outputs", "%result")}
        %scratch = getelementptr double, ptr %work, i64 %n_inputs
        call void %kernel(ptr %table, ptr %work, ptr %outputs, ptr %scratch)
        %status = load double, ptr %scratch
        {unless("fcmp oeq double %status, 0.0", "failed")}
        br label %done
    done:
        call void {_python("PyMem_Free")}(ptr %work)
        ret ptr %result
    failed:
        call void {_python("PyMem_Free")}(ptr %work)
        call void {_python("Py_DecRef")}(ptr %result)
        %boxed = call ptr {_python("PyFloat_FromDouble")}(double %status)
        ret ptr %boxed
    refuse:
        call void {_python("PyMem_Free")}(ptr %work)
        call void {_python("Py_IncRef")}(ptr {_pointer(id(None))})
        ret ptr {_pointer(id(None))}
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
    definition = _PyMethodDef(b"machine_code", code.address, _METH_FASTCALL, None)
    # Python reads the definition when it frees a function, which may be after this module is gone.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((definition, code)))
    return definition


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_PyMethodDef), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def door(kernel: Kernel, shapes: Iterable[Shape], result_shape: Shape) -> Callable[..., Any]:
    """A function of floats and contiguous float arrays of exactly these shapes.

    It returns the outputs as one new array; or the status, if that is not 0; or None, having done
    nothing, if an argument is of any other kind.
    """
    lengths = [words(*shape) for shape in shapes]
    described, offset = [], 0
    for shape in lengths:
        size = math.prod(shape.tolist())
        described += [offset, size, len(shape), shape.ctypes.data]
        offset += size
    descriptions, allocation = words(*described), (result_shape,)
    job = words(
        *kernel.addresses,
        8 * (offset + kernel.scratch),
        offset,
        len(lengths),
        id(np.empty),
        id(allocation),
        descriptions.ctypes.data,
    )
    kept_alive = (job, kernel, lengths, descriptions, np.empty, allocation)
    return _new_function(_definition(), kept_alive, None)
