"""How much arithmetic a program does."""

from collections import Counter
from typing import NamedTuple

from rbdlab.compiled.program import Program


class Operations(NamedTuple):
    """Operations of one call. Changes of sign and whatever is known beforehand cost nothing."""

    total: int
    multiplications: int
    additions: int  # and subtractions
    divisions: int
    sines: int  # and cosines
    others: int  # square roots, other functions, comparisons and choices


def count(program: Program) -> Operations:
    """The operations behind the outputs. Checks, such as for a singular matrix, are left out."""
    kinds = Counter(program.nodes[position][0] for position in program.needed())
    total = kinds.total() - kinds["input"] - kinds["constant"] - kinds["literal"]
    named = kinds["mul"], kinds["add"], kinds["reciprocal"], kinds["sin"] + kinds["cos"]
    return Operations(total, *named, total - sum(named))
