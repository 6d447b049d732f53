import pytest

from glifo.charsets import NAMED, parse_charset
from glifo.errors import UsageError


@pytest.mark.parametrize(
    ("spec", "characters"),
    [
        ("digits", "0123456789"),
        ("HEX", "0123456789ABCDEFabcdef"),
        ("A-C0-2<", "ABC012<"),
        ("digits+.,-", "0123456789.,-"),
        ("digits, upper", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        ("0-3+/=", "0123+/="),
        ("+-*/", "+-*/"),
        ("-a\\-c\\\\", "-ac\\"),
        ("n\u0303 ñ", "ñ"),
        ("\\hex", "hex"),
    ],
)
def test_characters_ranges_and_names(spec, characters):
    assert parse_charset(spec) == characters


def test_the_sizes_of_the_encodings():
    sizes = {name: len(parse_charset(name)) for name in NAMED}
    assert (sizes["base32"], sizes["base64"], sizes["mrz"], sizes["ascii"]) == (33, 65, 37, 94)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("", "empty"), (" ", "empty"), ("z-a", "backwards"), ("digit", "write digits"), ("!-\U0010ffff", "more than")],
)
def test_slips_are_refused(spec, cause):
    with pytest.raises(UsageError, match=cause):
        parse_charset(spec)
