import itertools
import math
import re
import zlib
from dataclasses import replace

import pytest
from drawn import MONO, SANS, font
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from readable import evidence_of, glifo_read, picture_of

import glifo
from glifo.charsets import parse_charset
from glifo.constraints import Constraints
from glifo.constraints.automata import Automaton
from glifo.constraints.checks import MAX_READINGS
from glifo.constraints.mrz import check_digit
from glifo.document import UNKNOWN, Box
from glifo.errors import UsageError
from glifo.recognition.decoding import decode, decode_page

SEEDED = settings(derandomize=True, max_examples=120, deadline=None, database=None)
OH = {"O": 0.8, "0": 0.2}


def read(text, unsure=None, charset=None, pattern=None, check=None):
    return decode(evidence_of(text, unsure), Constraints.of(charset, pattern, check))


def doubts(block):
    return "".join(glyph.text for line in block.lines for glyph in line.glyphs if glyph.doubtful)


def test_a_charset_settles_look_alikes():
    block = read("1 2 3", {(0, 1): OH}, "digits")
    assert (block.text, doubts(block)) == ("102 3", "")
    assert read("1 2", {(0, 1): {"|": 0.9, "1": 0.1}}, "digits").text == "112"


@pytest.mark.parametrize("ink", ["A", UNKNOWN])
def test_plain_ink_outside_the_charset_is_never_forced_silently(ink):
    forced = read("1 2", {(0, 1): {ink: 1, "4": 1e-6, " ": 1e-4}}, "digits").lines[0].glyphs[1]
    assert (forced.text, forced.doubtful, forced.alternatives[0].text) == ("4", True, ink)
    assert forced.confidence < 0.01


@pytest.mark.parametrize(
    ("text", "known", "expected", "doubted"),
    [
        ("(1,234) 5-6\n------\n 7.", {"charset": "digits"}, "1234 56\n\n 7", "1457"),
        ("-12.50", {"pattern": r"\d+"}, "1250", "12"),
        ("3 -12.50", {"charset": "digits+."}, "3 12.50", "1"),
        ("-12.50", {"pattern": r"\d+\.\d+|-"}, "12.50", "1"),
        ("-12", {"check": str.isdigit}, "12", "1"),
        ("-12.50", {"charset": "digits+.-"}, "-12.50", ""),
    ],
)
def test_ink_that_is_left_out_puts_the_nearest_glyph_in_doubt(text, known, expected, doubted):
    block = read(text, **known)
    assert (block.text, doubts(block)) == (expected, doubted)


@pytest.mark.parametrize(("point", "doubted"), [(0.7, "6"), (0.3, "")])
def test_a_charset_clears_a_speck_but_not_a_likely_point(point, doubted):
    assert doubts(read("96 57", {(0, 2): {".": point, " ": 1 - point}}, "digits")) == doubted


def test_a_line_or_block_that_is_left_out_whole_is_unread():
    blocks, unread = decode_page([evidence_of("12\n --"), evidence_of("-")], Constraints.of("digits", None, None))
    assert ([block.text for block in blocks], unread) == (["12"], (Box(10, 20, 29, 38), Box(0, 0, 9, 18)))


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        ("-32.57\n468.25", ["--charset", "digits"], 7),
        ("-32.57\n468.25", ["--pattern", r"\d+"], 7),
        ("-32.57\n468.25", ["--charset", "digits+."], 7),
        ("-32.57\n468.25", ["--charset", "digits+.-"], 0),
        ("325746\n(%)\n468257", ["--charset", "digits"], 7),
    ],
)
def test_strict_fails_where_a_constraint_changes_a_number(tmp_path, text, flags, code):
    picture_of(text, 24).save(tmp_path / "amounts.png")
    assert glifo_read(tmp_path / "amounts.png", "--strict", *flags).exit_code == code


def test_a_pattern_settles_look_alikes_by_their_place():
    block = read("A  - 5", {(0, 1): {"0": 0.7, "O": 0.3}, (0, 2): OH, (0, 4): OH}, pattern=r"^[A-Z]{3}-\d+$")
    assert (block.text, doubts(block)) == ("AOO-05", "")


def test_a_pattern_keeps_the_spaces_that_it_has_room_for():
    assert read("12 34\n  5678", pattern=r"\d{4}").text == "1234\n5678"
    assert read("12 34\n  5678", pattern=r"[\d ]+").text == "12 34\n  5678"
    assert read("1234", pattern=r"\d\d \d\d").text == "12 34"


def test_a_line_that_breaks_its_pattern_is_doubtful():
    assert doubts(read("123", pattern=r"\d{4}")) == "123"
    for text in ("12345", "12A4"):
        block = read(text, pattern=r"\d{4}")
        assert re.fullmatch(r"\d{4}", block.text) and doubts(block)


def test_a_glyph_of_several_characters_under_a_pattern():
    assert read("o e", {(0, 1): {"H": 0.7, "ff": 0.3}}, pattern="[a-z]{4}").text == "offe"


PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "1", ".", "[ab]", "[^a]", r"\d", "(?i:A)", ""]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,3}", "{2,}", "*?"]))
    ),
    max_leaves=6,
).filter(bool)


@SEEDED
@given(PATTERNS)
def test_the_automaton_agrees_with_re(pattern):
    automaton = Automaton(pattern)
    for text in ("".join(letters) for size in range(5) for letters in itertools.product("ab1", repeat=size)):
        assert automaton.matches(text) == bool(re.fullmatch(pattern, text))


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"[]a]+", r"[^]a]", r"[a\]|(]*", r"\x61\u00e9?", r"\141|\040", r"\N{DIGIT ONE}\U00000061", r"\(\ |\{"),
        *(r"a{,2}1{,}", r"a{}", r"a{1|{", r"a{1}?1??", r"(?P<name>a|)1", r"a(?#no \) text)*", r"\Aa$|^1\Z"),
        *(r"(?i)a(?-i:a)", r"\w(?a:\w)", r"(?a)\w(?u:\w)", "(?x) a + # (one\n [ ] \\ ?", "(?x:a (?-x: )) ?"),
    ],
)
def test_all_of_pythons_syntax_means_what_it_means_to_re(pattern):
    automaton = Automaton(pattern)
    for text in ("".join(letters) for size in range(4) for letters in itertools.product("aAé1 ]({}", repeat=size)):
        assert automaton.matches(text) == bool(re.fullmatch(pattern, text))


@SEEDED
@given(PATTERNS, st.lists(st.tuples(*[st.floats(0.05, 1)] * 3), min_size=1, max_size=4))
def test_the_answer_is_the_likeliest_text_that_fits(pattern, table):
    shares = [dict(zip("ab1", row, strict=True)) for row in table]
    odds = {
        text: math.prod(place[character] for place, character in zip(shares, text, strict=True))
        for text in map("".join, itertools.product("ab1", repeat=len(table)))
        if re.fullmatch(pattern, text)
    }
    if odds:
        block = read("", {(0, column): place for column, place in enumerate(shares)}, "ab1", pattern)
        assert odds[block.text] == pytest.approx(max(odds.values()), rel=1e-4)


@pytest.mark.parametrize(
    "pattern",
    [
        "",
        "(",
        "a{5,2}",
        r"(a)\1",
        "(?=a)a",
        r"\ba",
        "a*+",
        "(?>a)",
        "(a{999}){999}",
        "(){999999999}",
        "(" * 900 + ")" * 900,
    ],
)
def test_a_bad_or_explosive_pattern_is_refused(pattern):
    with pytest.raises(UsageError, match="pattern"):
        Constraints.of(None, pattern, None)


@pytest.mark.parametrize("pattern", ["(a|b)*a(a|b){40}", "(a*)*(a+)+b", "(.?){60}"])
def test_patterns_that_explode_elsewhere_are_harmless(pattern):
    assert read("a" * 50 + "b", pattern=pattern).text == "a" * 50 + "b"


SPECS = st.text(r"ab1[]()|*+?{},^$.\-:=<!#Pi", max_size=10)


@SEEDED
@given(SPECS)
def test_any_text_as_a_charset_is_refused_or_obeyed(spec):
    try:
        block = read("a1 b", charset=spec)
    except UsageError:
        return
    assert set(block.text) <= {*parse_charset(spec), " "}
    assert [glyph.doubtful for glyph in block.lines[0].glyphs] == [ink not in parse_charset(spec) for ink in "a1b"]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@SEEDED
@given(SPECS)
@example("[ab1]+")
@example(".*")
def test_any_text_as_a_pattern_is_refused_or_obeyed_or_doubted(spec):
    try:
        blocks, unread = decode_page([evidence_of("a1b")], Constraints.of(None, spec, None))
    except UsageError:
        return
    warned = bool(unread or doubts(*blocks))
    assert warned != bool(re.fullmatch(spec, "a1b"))
    assert warned or blocks[0].text == "a1b"


def has_its_crc(line):
    data, crc = line.split()
    return zlib.crc32(data.encode()) == int(crc, 16)


def test_a_check_repairs_a_line_and_reports_it():
    good = f"10l8 {zlib.crc32(b'10l8'):08x}"
    unsure = {(0, 1): OH, (0, 2): {"1": 0.9, "l": 0.1}, (0, 3): {"8": 0.7, "B": 0.3}}
    repaired, clean, broken = read(f"{good}\n  {good}\n9{good}", unsure, check=has_its_crc).lines
    assert (repaired.text, repaired.passed, any(glyph.doubtful for glyph in repaired.glyphs)) == (good, True, False)
    assert [(repair.before, repair.after, repair.box.left) for repair in repaired.repairs] == [
        ("O", "0", 10),
        ("1", "l", 20),
    ]
    assert (clean.passed, clean.repairs) == (True, ())
    assert (broken.text, broken.passed, all(glyph.doubtful for glyph in broken.glyphs)) == (f"9{good}", False, True)


def test_two_repairs_that_both_pass_stay_doubtful():
    unsure = {(0, 0): {"1": 0.6, "2": 0.4}, (0, 1): {"2": 0.7, "3": 0.3}}
    block = read("", unsure, check=lambda line: sum(map(int, line)) == 4)
    assert (block.text, doubts(block)) == ("22", "22")


def test_readings_are_tried_in_order_and_within_the_bound():
    unsure = {(0, column): {"a": 0.5 + column / 50, "b": 0.3 - column / 100, "c": 0.1} for column in range(20)}
    tried = []
    read("", unsure, check=tried.append)
    odds = [math.prod(unsure[0, column][letter] for column, letter in enumerate(text)) for text in tried]
    assert len(tried) == len(set(tried)) == MAX_READINGS
    assert all(later <= earlier * 1.0001 for earlier, later in itertools.pairwise(odds))


# The specimens of ICAO Doc 9303: a passport, two sizes of card, and a visa.
ZONES = [
    "P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL898902C36UTO7408122F1204159ZE184226B<<<<<10",
    "I<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<\nD231458907UTO7408122F1204159<<<<<<<6",
    "I<UTOD231458907<<<<<<<<<<<<<<<\n7408122F1204159UTO<<<<<<<<<<<6\nERIKSSON<<ANNA<MARIA<<<<<<<<<<",
    "V<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<\nL898902C36UTO7408122F1204159<<<<<<<<",
]


@pytest.mark.parametrize("zone", ZONES)
def test_a_zone_is_repaired_by_its_fields_and_check_digits(zone):
    text = f"Name: Anna, O0\n{zone}"
    places = {(row, column): sign for row, line in enumerate(text.split("\n")) for column, sign in enumerate(line)}
    unsure = {place: {"0": 0.6, "O": 0.4} for place, sign in places.items() if sign == "O" and place[0]}
    unsure[next(place for place, sign in places.items() if sign == "8")] = {"3": 0.7, "8": 0.3}
    block = read(text, unsure, check="mrz")
    assert block.text == text
    assert [repair[:2] for line in block.lines for repair in line.repairs] == [("3", "8")]
    assert {line.passed for line in block.lines} == {None, True}


@pytest.mark.parametrize("zone", ZONES)
def test_a_zone_with_a_wrong_check_digit_fails_and_is_left_as_printed(zone):
    block = read(forged := zone.replace("7408122", "7408123"), check="mrz")
    assert block.text == forged
    assert False in {line.passed for line in block.lines}


CARD_NAME, SMALL_NAME, LARGE_NAME = "ERIKSSON<<ANNA<MARIA<<<<<<<<<<", ZONES[1][:36], ZONES[0][:44]
LONG_NUMBER = f"I<UTOD23145890<7349<<<<<<<<<<<\n3407127M9507122UTO<<<<<<<<<<<2\n{CARD_NAME}"
WRONG_LONG_NUMBER = f"I<UTOD23145890<7341<<<<<<<<<<<\n7408122F1204159UTO<<<<<<<<<<<2\n{CARD_NAME}"
VISA_WITH_FILLER = ZONES[3].replace("C36", "C3<")


def verdicts(lines):
    return {line.passed for line in lines} - {None}


def with_composite(line):
    """The last line of a passport or a small card, so that only the field under test can fail."""
    return line + str(check_digit(line[:10] + line[13:20] + line[21:]))


@pytest.mark.parametrize(
    ("zone", "passes"),
    [
        (LONG_NUMBER, True),
        (WRONG_LONG_NUMBER, False),
        (f"I<UTOD23145890<<<<<<<<<<<<<<<<\n7408122F1204159UTO<<<<<<<<<<<7\n{CARD_NAME}", False),
        (f"{SMALL_NAME}\n{with_composite('D23145890<UTO3407127M95071227349<<<')}", True),
        (f"{SMALL_NAME}\n{with_composite('D23145890<UTO3407127M95071227341<<<')}", False),
        (f"{SMALL_NAME}\n{with_composite('D23145890<UTO3407127M95071227<<<<<<')}", False),
        (f"{LARGE_NAME}\n{with_composite('L898902C3<UTO7408122F1204159ZE184226B<<<<<1')}", False),
        (f"{LARGE_NAME}\n{with_composite('L898902C36UTO7408122F1204159' + '<' * 15)}", True),
        (f"{LARGE_NAME}\n{with_composite('L898902C36UTO7408122F1204159ZE184226B<<<<<<')}", False),
        (VISA_WITH_FILLER, False),
        (ZONES[3].replace("L898902C36", "<" * 10), False),
        (ZONES[3].replace("1204159", "<" * 7), False),
    ],
)
def test_a_filler_stands_for_a_check_digit_only_where_the_standard_allows(zone, passes):
    block = read(zone, check="mrz")
    assert (block.text, verdicts(block.lines)) == (zone, {passes})


@pytest.mark.parametrize("zone", [WRONG_LONG_NUMBER, VISA_WITH_FILLER])
def test_the_command_fails_a_number_without_its_check_digit(tmp_path, zone):
    picture_of(zone, 28).save(tmp_path / "zone.png")
    result = glifo_read(tmp_path / "zone.png", "--check", "mrz", "--strict")
    assert (result.exit_code, "fails its check" in result.stderr) == (7, True)


def test_a_visa_is_known_by_a_v_of_either_case():
    block = read(ZONES[3], {(0, 0): {"v": 0.7, "V": 0.3}}, check="mrz")
    assert (block.text, verdicts(block.lines)) == (ZONES[3], {True})


def test_a_line_of_the_same_length_above_a_zone_is_no_part_of_it():
    block = read(text := f"AUTHORITY PASSPORT OFFICE OF ZENITH\n{ZONES[2]}", check="mrz")
    assert (block.text, [line.passed for line in block.lines]) == (text, [None, True, True, None])


def read_page(*blocks):
    """Each block is a text, and the row of the page at which it starts."""
    seen = [(evidence_of(text), (0, 20 * row) * 2) for text, row in blocks]
    placed = [replace(evidence, boxes=evidence.boxes + shift) for evidence, shift in seen]
    return decode_page(placed, Constraints.of(None, None, "mrz"))[0]


@pytest.mark.parametrize("zone", ZONES)
def test_a_zone_is_gathered_from_several_blocks_and_parted_from_text_beside_it(zone):
    first, rest = zone.split("\n", 1)
    blocks = read_page((f"Anna\n  {first}  No 17", 0), ("stamp", 1), (f"{rest}\nPage 2\n{zone}\nend", 3))
    assert [block.text.split() for block in blocks] == [
        text.split() for text in ("Anna No 17", "stamp", zone, "Page 2", zone, "end")
    ]
    assert (blocks[2].text, verdicts(blocks[2].lines), verdicts(blocks[4].lines)) == (zone, {True}, {True})


def test_zones_side_by_side_are_told_apart():
    rows = zip(LONG_NUMBER.split(), WRONG_LONG_NUMBER.split(), strict=True)
    blocks = read_page(("\n".join(map("    ".join, rows)), 0))
    found = [(block.text, verdicts(block.lines)) for block in blocks]
    assert found == [(LONG_NUMBER, {True}), (WRONG_LONG_NUMBER, {False})]


def test_lines_far_apart_are_no_zone():
    first, second = ZONES[0].split()
    assert [verdicts(block.lines) for block in read_page((first, 0), (second, 20))] == [set(), set()]


@pytest.mark.parametrize("zone", [ZONES[0], ZONES[2]])
def test_the_zone_is_found_on_a_whole_page(zone):
    page = Image.new("RGB", (1100, 620), (235, 230, 215))
    draw = ImageDraw.Draw(page)
    draw.text((330, 25), "UTOPIA PASSPORT", "navy", font(SANS, 40))
    draw.rectangle((40, 110, 280, 400), (150, 140, 130))
    fields = {"Surname": "ERIKSSON", "Given names": "ANNA MARIA", "Date of birth": "12 AUG 74", "Sex": "F"}
    for number, (label, value) in enumerate(fields.items()):
        left, top = 330 + 380 * (number % 2), 180 + 130 * (number // 2)
        draw.text((left, top), label, "navy", font(SANS, 18))
        draw.text((left, top + 26), value, "black", font(MONO, 26))
    draw.multiline_text((40, 430), zone, "black", font(MONO, 30), spacing=26)
    draw.text((980, 430), "No 17", "black", font(MONO, 30))
    (result,) = glifo.read(page, check="mrz").pages
    assert [(block.text, verdicts(block.lines)) for block in result.blocks if verdicts(block.lines)] == [(zone, {True})]
    assert "PASSPORT" in result.text and "17" in result.text
