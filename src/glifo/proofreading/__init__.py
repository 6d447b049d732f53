"""A page's text as a person corrects it, linked to the ink that it was read from."""

from glifo.proofreading.corrections import Correction
from glifo.proofreading.proofreader import Proofreader
from glifo.proofreading.proofs import Proof
from glifo.proofreading.shapes.windows import Sighting

__all__ = ["Correction", "Proof", "Proofreader", "Sighting"]
