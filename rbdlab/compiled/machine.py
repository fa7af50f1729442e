"""Turns LLVM's text into machine code for this processor."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

_LOCK = threading.RLock()


@dataclass(frozen=True)
class Processor:
    triple: str
    name: str
    features: str  # as LLVM lists them: "+avx,-avx512f,..."

    @property
    def width(self) -> int:
        """How many floats one of its vector registers holds."""
        features = self.features.split(",")
        return 8 if "+avx512f" in features else 4 if "+avx" in features else 2

    def target(self) -> Any:
        return (
            _llvm()
            .Target.from_triple(self.triple)
            .create_target_machine(self.name, self.features, opt=1, jit=True)
        )


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def host() -> Processor:
    llvm = _llvm()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system; the name then implies them
        features = ""
    return Processor(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


class MachineCode:
    """The function `main` of a text, at `address` for as long as this object lives."""

    def __init__(self, text: str) -> None:
        llvm, processor = _llvm(), host()
        with _LOCK:
            context = llvm.create_context()  # its own, so that all its memory goes with it
            module = llvm.parse_assembly(text, context)
            module.triple = processor.triple
            self._engine = llvm.create_mcjit_compiler(module, processor.target())
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address("main")
            self._engine.remove_module(module)
            module.close()
            context.close()
