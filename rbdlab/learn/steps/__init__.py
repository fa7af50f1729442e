"""RNEA, CRBA and ABA told step by step, to draw them and to compare a student's work with them.

Every result comes from `rb.rnea`, `rb.crba` or `rb.aba`. A step only sets one of those results
beside the terms that it is the sum of.
"""

from rbdlab.learn.steps.aba import aba_steps
from rbdlab.learn.steps.crba import crba_steps
from rbdlab.learn.steps.rnea import rnea_steps
from rbdlab.learn.steps.step import Arrow, Setting, Step, Term

__all__ = ["Arrow", "Setting", "Step", "Term", "aba_steps", "crba_steps", "rnea_steps"]
