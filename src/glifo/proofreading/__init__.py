"""Correcting a reading by shape: name one glyph, and every copy of its ink follows, on every page."""

from glifo.proofreading.corrections import Correction
from glifo.proofreading.proofreader import Proofreader
from glifo.proofreading.sighting import Sighting

__all__ = ["Correction", "Proofreader", "Sighting"]
