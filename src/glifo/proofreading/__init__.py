"""A page's text as a person corrects it, linked to the ink that it was read from."""

from glifo.proofreading.corrections import Correction
from glifo.proofreading.proofreader import Proofreader
from glifo.proofreading.proofs import Proof
from glifo.proofreading.shapes.windows import PageWindows

__all__ = ["Correction", "PageWindows", "Proof", "Proofreader"]
