"""Nothing assumes this machine's processor."""

import platform
import subprocess
import sys
from dataclasses import replace

import llvmlite.binding as llvm
import pytest

import rbdlab as rb
from rbdlab.compiled import batch, codegen, loop, machine, sine, single
from rbdlab.compiled.recording import record

SCRIPT = """
import sys, dataclasses, numpy as np
from rbdlab.compiled import machine
other = dataclasses.replace(machine.host(), name=sys.argv[1], features=sys.argv[2])
machine.host = lambda: other
import rbdlab as rb
from rbdlab.compiled import single
single.SMALL_BATCH = 0
model = rb.models.chain(6, branches=2)
x = np.random.default_rng(0).normal(size=(3, 11, 6))
x[0, 5] *= 1e6
fast = rb.compile(rb.forward_dynamics, model)
assert fast._wide.width == int(sys.argv[3])
expected = np.array([rb.forward_dynamics(model, *state) for state in zip(*x)])
for found in fast(*x), [fast(*state) for state in zip(*x)]:
    assert abs(found - expected).max() < 1e-11 * abs(expected).max()
assert abs(rb.simulate(rb.models.pendulum(), [np.pi / 2], [0], [0, 2.3678419476]).qd).max() < 1e-7
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86 processor")
@pytest.mark.parametrize(("name", "features", "width"), [("x86-64", "", 2), ("x86-64", "+avx", 4)])
def test_an_older_processor_gets_the_same_results(name, features, width):
    if width > machine.host().width:
        pytest.skip("this processor is older still")
    command = [sys.executable, "-c", SCRIPT, name, features, str(width)]
    subprocess.run(command, check=True)


@pytest.mark.parametrize("triple", ["aarch64-unknown-linux-gnu", "arm64-apple-darwin"])
def test_all_code_can_be_made_for_arm(triple):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    arm = replace(machine.host(), triple=triple, name="generic", features="+neon")
    model = rb.models.chain(6, branches=2)
    program = record(lambda q: rb.forward_dynamics(model, q, q, q), {"q": (6,)}).program

    def assembly(text):
        module = llvm.parse_assembly(text)
        module.triple = triple
        module.verify()
        return arm.target().emit_assembly(module)

    for text in single.text(), loop.text(), batch.text(arm.width):
        assert "blr" in assembly(text)  # each calls a kernel through a pointer
    for text in sine.text(arm.width), *(codegen.generate(program, w).text for w in (1, arm.width)):
        assert "fmla" in assembly(text)  # a multiply-add of vectors
