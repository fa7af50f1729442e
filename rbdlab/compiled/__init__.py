"""Records a function of numbers and turns it into machine code. Knows no mechanics.

    graph       numbers that write down what is done with them
    recording   runs a function on them; `standin` and `structure` help it
    program     the finished recording
    lowering    the processor's operations; `twins` and `pairing` do two at a time
    codegen     those as LLVM's text
    machine     LLVM's text as machine code, for this processor; `kernel` keeps it
    function    what `rb.compile` returns
    single, batch, loop, sine       the machine code that all programs share
    counting, derivative            what else a recording tells
    memory, eager                   for `simulate`, which compiles unasked

LLVM is loaded only when the first machine code is needed.
"""
