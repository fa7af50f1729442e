"""Records a function of numbers and turns it into machine code. Knows no mechanics.

    graph       numbers that write down what is done with them
    recording   runs a function on them; `standin` and `structure` help it
    program     the finished recording
    codegen     a program as LLVM's text
    runtime     the machine code around every program: sines, batches, the door from Python
    machine     LLVM's text as machine code, for this processor
    function    what `rb.compile` returns

LLVM is loaded only when the first machine code is needed.
"""
