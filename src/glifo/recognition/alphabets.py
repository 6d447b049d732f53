"""What kind of character each class of an alphabet is."""

from functools import lru_cache

import numpy as np

from glifo.arrays import Array, Ints, Mask

GAP, DIGIT, LOWER, UPPER, SIGN, FRAME = KINDS = range(6)
WORDY = np.array([kind in (DIGIT, LOWER, UPPER) for kind in KINDS])
LOOK_ALIKES = ("0O", "1lI|")  # which only a designer's whim tells apart
CAPITAL_HIGH = "ABDEFGHKLMNRT23456789bdhk"  # as high as capitals, and unlike any small letter
RULES = "_—─═▀▄"  # what a piece of a rule is taken for
JOINTS = "┌┐└┘├┤┬┴┼╔╗╚╝╠╣╦╩╬╟╢╤╧╭╮╰╯"
BOX_DRAWING = range(0x2500, 0x25A0)

SCRIPTS = ("LATIN", "CYRILLIC", "GREEK")  # as Unicode's names start
_CYRILLIC = "АA ВB ЕE ЅS ІI ЈJ КK МM НH ОO РP СC ТT ХX аa еe ѕs іi јj оo рp сc уy хx ЁË ёë ЇÏ їï"
_GREEK = "ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX οo όó ΪÏ ΫŸ ΓГ ΠП ΦФ κк μµ"
SHAPES = {pair[0]: pair[1] for pair in f"{_CYRILLIC} {_GREEK} ÐĐ".split()}
"""Each letter that is drawn just like another, with the one that stands for their shape."""


@lru_cache(maxsize=8)
def texts_of(alphabet: tuple[str, ...]) -> Array:
    return np.array(alphabet)


@lru_cache(maxsize=8)
def kinds_of(alphabet: tuple[str, ...]) -> Ints:
    return np.array([_kind(text) for text in alphabet])


@lru_cache(maxsize=64)
def among(alphabet: tuple[str, ...], characters: str) -> Mask:
    """Which classes are one of these characters."""
    return np.array([len(text) == 1 and text in characters for text in alphabet])


def _kind(text: str) -> int:
    if not text.strip():
        return GAP
    if text.isdecimal():
        return DIGIT
    if text.isalpha():
        return UPPER if text.isupper() else LOWER
    return FRAME if ord(text[0]) in BOX_DRAWING else SIGN
