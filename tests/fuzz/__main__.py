"""`python -m tests.fuzz TARGET -max_total_time=180` runs atheris on one of the targets."""

import os
import sys

import atheris

with atheris.instrument_imports(include=["jatok"]):
    from tests.fuzz.targets import TARGETS


def _abort(unraisable):
    """In a build with bounds checks, a kernel that cannot raise reports a bad index here."""
    sys.__unraisablehook__(unraisable)
    os.abort()


sys.unraisablehook = _abort
atheris.Setup([*sys.argv[1:], "-len_control=0"], TARGETS[sys.argv[1]])
atheris.Fuzz()
