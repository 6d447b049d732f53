"""What drawn pictures say: real prose and code, and enough random strings that no language is taken for granted."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, count, islice

from glifo.synthesis.faces import BitmapFace, Face
from glifo.synthesis.randomness import Random

Corpus = Mapping[str, Sequence[str]]
"""Lines of real text, under "code" or the name of their language."""

CONFUSABLE = "0O0O0O0Oo1lI1lI1lI|iil!ce,.,.:;'`\"-_~cCoOsSvVwWxXzZuUpPkK5S8B2Z()[]{}rnm"
SLIPS = {"0": "O", "O": "0", "o": "0O", "1": "lI", "l": "1I|", "I": "l1", "5": "S", "S": "5", "8": "B", "B": "8"}
NAME_ALPHABETS = ("0O1lI", "0Oo1lI" * 3 + string.digits, string.ascii_letters, string.ascii_uppercase, string.digits)
LOW_LETTERS = "aacceeeemmnnoooorrssuvwxzgpy"
LIGATURES = (
    "== == != != -> -> => <= >= === !== :: // __ __ ** www ... .. <- << >> ++ -- && || := /* */ </ /> <> ## ### "
    "<!-- --> |> <| ?? ?. !! ;; #! #{ #[ ~~ 0x1 1:2 <=> >>> <<< *** /// += -= |= /= =~ [] {| |} a-b A-B a*b :// "
    "\"\"\" ''' ``` fi fi fl ff ffi ft tt ti rn rm ri rt cl vv ll il li To Te Ty AV VA LT PA Wa Yo r. y, P. 11 f) "
    "(j Th '' ry "
).split()
TYPOGRAPHY = {
    "'": "’",
    ' "': " “",
    '" ': "” ",
    '".': "”.",
    '",': "”,",
    " ’": " ‘",
    " -- ": "—",
    " - ": " – ",
    "...": "…",
}
KEY_ALPHABETS = (
    string.ascii_letters + string.digits + "+/",
    string.ascii_letters + string.digits + "-_",
    string.ascii_uppercase + string.digits,
    string.ascii_uppercase + "234567",
    string.ascii_uppercase + string.digits + "<" * 30,
    "0123456789abcdef",
    "00123456789ABCDEF",
    "00123456789",
    "." * 160 + string.printable[:95],  # as beside a hex dump
)
# A # stands for a digit, a ? for one or none, and an A for a capital.
FIGURES = (
    "#?? #?? #?? # # #?.## #??.## #?.## #?,###.## #,### #?.# -#?.## -#?.#% +#?.#% #?% $#??.## €#?,## £#?.## "
    "(#??.##) #.##A ##/##/20## 20##-##-## ##.##.## ##:## ##:##:## #?:## ####??????? ###-#### (###) A#### AA-####? "
    "AAA##A# ####-####-#### v#.#?.# ###.###.#?.#?? #x @#?.## *#?.## #?°C #?.#V #??K #.#GB 0x#### No.#?? [#?] #. "
    "#.#. #) #?/#? "
).split()
PUNCTUATION_LINES = (
    "...",
    "---",
    "===",
    "***",
    "###",
    "```",
    '"""',
    "'''",
    "//",
    "/*",
    "*/",
    "});",
    "],",
    "},",
    "]]",
    "))",
    "~",
)
BORDERS = ("─│┌┐└┘├┤┬┴┼", "─│┌┐└┘├┤┬┴┼", "─│╭╮╰╯├┤┬┴┼", "═║╔╗╚╝╠╣╦╩╬", "═║╔╗╚╝╟╢╤╧╬", "-|+++++++++", "-||||||||||")
ACCENTED = "áéíóúáéíóúàèñüöäçãõâêîôûëïåßøÁÉÍÓÚÑÜÖÄÇ¿¡"
SCRIPT_SHARES = {"LATIN": 0.55, "CYRILLIC": 0.25, "GREEK": 0.2}


class Writer:
    """Writes what a face can show. With an `oddity` below 1, rare characters are more nearly as rare as in life."""

    def __init__(self, face: Face, alphabet: Sequence[str], corpus: Corpus, rng: Random, oddity: float = 1) -> None:
        self._rng, self._corpus, self._face, self._oddity = rng, corpus, face, oddity
        known = list(filter(face.has, alphabet))
        self._plain = [text for text in known if text.isascii()] or known
        self._signs = [text for text in known if not text.isalpha() and not "─" <= text <= "▟"] or known
        if face.fixed_pitch:  # where dashes differ by a pixel at most
            self._signs = [text for text in self._signs if text != "–"] or known
        letters = {
            name: [text for text in known if unicodedata.name(text, "").startswith(name)] for name in SCRIPT_SHARES
        }
        self._scripts = {name: texts for name, texts in letters.items() if texts}
        self._languages = [name for name, lines in corpus.items() if name not in ("code", "en") and self._shows(lines)]

    def _shows(self, lines: Sequence[str]) -> bool:
        sample = "".join("".join(lines[:: len(lines) // 40 + 1]).split())
        return sum(map(self._face.has, sample)) > 0.995 * len(sample)

    def words(self) -> Iterator[str]:
        """Of a paragraph, a label or a table."""
        kinds = {
            self.prose: 0.7,
            self.gibberish: 0.2 * self._oddity,
            self.figures: 0.04,
            self.code_words: 0.06,
            self.names: 0.04,
        }
        return self._slipped(self._rng.weighted(kinds)())

    def lines(self, columns: int) -> Iterator[str]:
        """Of a fixed-pitch screen or listing."""
        rng = self._rng
        kinds: dict[Callable[[int], Iterator[str]], float] = {
            self.code: 0.34,
            self.keys: 0.15,
            self.table: 0.16,
            self.punctuation: 0.07,
            self.sparse: 0.02,
            self.boxes: 0.3 if self._face.has("▒") and isinstance(self._face, BitmapFace) else 0.06,
            lambda columns: wrapped(self.prose(), columns): 0.1 + 0.005 * len(self._languages),
            lambda columns: wrapped(self.gibberish(), columns): 0.2 * self._oddity,
        }
        return self._slipped(rng.weighted(kinds)(columns))

    def _slipped(self, texts: Iterator[str]) -> Iterator[str]:
        """Now and then with a character that its neighbours speak against, so that only its shape can be trusted."""
        rng = self._rng
        rate = rng.choice([0, 0, 0.3, 1])

        def slip(match: re.Match[str]) -> str:
            if (twins := SLIPS.get(match[0])) and rng.chance(0.1 * rate):
                return rng.choice(twins)
            return rng.choice(self._plain) if rng.chance(0.015 * rate) else match[0]

        return (re.sub(r"\w", slip, text) for text in texts) if rate else texts

    def names(self) -> Iterator[str]:
        """Of hosts, files and parts: a few pieces that no language has, again and again."""
        rng = self._rng
        mixed = ["".join(rng.choices(rng.choice(NAME_ALPHABETS), k=rng.randint(1, 4))) for _ in range(8)]
        pieces = [*mixed, *islice(self.prose(), 5)]
        return (
            rng.choice(["", "", "-", "-", "_", ".", "/"]).join(rng.choices(pieces, k=rng.randint(1, 3)))
            for _ in count()
        )

    def prose(self) -> Iterator[str]:
        rng = self._rng
        # Faces that can show other scripts are few, so they spend more of their time on them.
        is_foreign = self._languages and rng.chance((0.14 + 0.007 * len(self._languages)) * self._oddity**0.5)
        is_typeset, is_upper = rng.chance(0.03 if self._face.fixed_pitch else 0.55), rng.chance(0.08)
        for line in self._excerpt(rng.choice(self._languages) if is_foreign else "en"):
            for plain, typeset in TYPOGRAPHY.items() if is_typeset else ():
                line = line.replace(plain, typeset)
            yield from (line.upper() if is_upper else line).split()
            if rng.chance(0.15):
                yield self.figure()

    def code_words(self) -> Iterator[str]:
        return (word for line in self._excerpt("code") for word in line.split())

    def code(self, columns: int) -> Iterator[str]:
        is_upper, skipped = self._rng.chance(0.1), self._rng.choice([0, 0, 0, 4, 8, 20])
        return ((line.upper() if is_upper else line)[skipped:][:columns] for line in self._excerpt("code"))

    def _excerpt(self, name: str) -> Iterator[str]:
        lines = self._corpus.get(name)
        if not lines:
            return wrapped(self.gibberish(), 60)
        return (lines[number % len(lines)] for number in count(self._rng.randrange(len(lines))))

    def gibberish(self) -> Iterator[str]:
        rng = self._rng
        letters = (
            self._scripts[rng.weighted({name: SCRIPT_SHARES[name] for name in self._scripts})] if self._scripts else []
        )
        if not letters or not rng.chance(0.32 * self._oddity):
            letters = [text for text in self._plain if text.isalpha()] or self._plain
            letters += list(filter(self._face.has, ACCENTED)) * rng.chance(0.35 * self._oddity)
        elif rng.chance(0.6):  # accented letters stand among plain ones
            letters = letters + [text for text in letters if text.isascii() or text in ACCENTED] * 2
        small, capitals = ([text for text in letters if case(text)] or letters for case in (str.islower, str.isupper))
        pools: Sequence[Sequence[str]] = (self._plain, letters, small, capitals, self._signs, CONFUSABLE, LIGATURES)
        odds = list(accumulate((0.3, 0.14, 0.14, 0.08, 0.07 * self._oddity, 0.17, 0.1)))
        if rng.chance(0.05):  # no letter shows how high the capitals are
            pools, odds = (LOW_LETTERS,), [1]
        while True:
            word = ""
            for pool in rng.choices(pools, cum_weights=odds, k=rng.randint(1, 2)):
                length = rng.randint(1, 2 if pool in (LIGATURES, self._signs) else 6)
                word += rng.choice(pool) * length if rng.chance(0.04) else "".join(rng.choices(pool, k=length))
            yield word

    def figure(self) -> str:
        rng = self._rng
        zeros = "0" * rng.choice([0, 0, 10])
        fillers = {"#": string.digits + zeros, "?": [*string.digits, *[""] * 8], "A": string.ascii_uppercase}
        return "".join(rng.choice(fillers.get(mark, mark)) for mark in rng.choice(FIGURES))

    def figures(self) -> Iterator[str]:
        return (self.figure() for _ in count())

    def serials(self) -> Iterator[str]:
        """Addresses, codes or line numbers, all of one form."""
        rng = self._rng
        form = (
            rng.choice(["", "", "", "#", "$", rng.choice(string.ascii_uppercase)])
            + f"{{:0{rng.randint(2, 9)}{rng.choice('ddXXxo')}}}"
        )
        form += rng.choice(
            ["", "", ":", "'", *rng.choices(string.ascii_letters, k=1), *rng.choices(string.ascii_uppercase, k=2)]
        )
        start, step = int(rng.log_uniform(1, 1e5)), rng.choice([0, 1, 1, 2, 10, 16])
        return (form.format(start + step * number if step else int(rng.log_uniform(0.1, start))) for number in count())

    def keys(self, columns: int) -> Iterator[str]:
        rng = self._rng
        alphabet, length = rng.choice(KEY_ALPHABETS), rng.choice([2, 2, 4, 5, 8, columns, columns])
        while True:
            groups = ("".join(rng.choices(alphabet, k=length)) for _ in range(columns // length + 1))
            yield rng.choice("    -:").join(groups)[:columns]

    def table(self, columns: int) -> Iterator[str]:
        """As logs, receipts and assemblers align their fields."""
        rng, is_upper = self._rng, self._rng.chance(0.5)
        sources = [self.figures, self.figures, self.serials, self.serials, self.words, self.code_words, self.names]
        sources += [lambda: self.keys(rng.choice([1, 2, 4, 5]))]
        fields = [(rng.choice(sources)(), rng.choice("<<>"), rng.randint(3, 13)) for _ in range(columns // 4 + 1)]
        while True:
            line = "".join(f"{next(words)[:width] * rng.chance(0.85):{side}{width}} " for words, side, width in fields)
            yield rng.choice("-=*._") * columns if rng.chance(0.06) else (line.upper() if is_upper else line)[:columns]

    def punctuation(self, columns: int) -> Iterator[str]:
        """Lone marks, rules and ASCII art, among a little text."""
        rng, words = self._rng, wrapped(self.words(), max(columns // 2, 4))
        while True:
            art = "".join(rng.choices("/\\|_-()<>^*+.'`o#=" + " " * rng.choice([6, 30]), k=rng.randint(1, columns)))
            rule = rng.choice("-=_.*~#+") * rng.randint(2, columns)
            lone = rng.choice([*self._plain, *"{}[]()" * 8])
            yield " " * rng.choice([0, 0, 2, 4, 8]) + rng.choice(
                [art, rule, lone, lone, rng.choice(PUNCTUATION_LINES), next(words)]
            )

    def sparse(self, columns: int) -> Iterator[str]:
        """Closing brackets, a matrix or a diagram: a few marks with much room between them, and no word."""
        rng = self._rng
        marks = rng.choices(
            rng.choice([PUNCTUATION_LINES, "{}[]()", string.digits, "/\\|+-" + string.digits, self._plain]),
            k=rng.randint(1, 6),
        )
        step, share, across = rng.choice([1, 2, 2, 3, 4, 4, 7]), rng.choice([0, 0.2, 0.5, 1]), rng.randint(1, 8)
        for _ in range(rng.randint(2, 14)):
            if share:
                yield "".join(f"{rng.choice(marks) * rng.chance(share):{step}}" for _ in range(across))[:columns]
            else:
                yield " " * step * rng.randint(0, 3) + rng.choice(marks)

    def boxes(self, columns: int) -> Iterator[str]:
        """Framed tables and dialogs, trees, bars and shades."""
        rng, words = self._rng, self.words()
        across, down, *joints = list(
            rng.choice([each for each in BORDERS if all(map(self._face.has, each))] or BORDERS)
        )
        widths = [rng.randint(2, rng.choice([16, 16, max(columns - 3, 3)])) for _ in range(rng.randint(1, 4))]
        filled, tallest = rng.choice([0.8, 0.8, 0.4]), rng.choice([3, 3, 8])
        rules = [
            joints[0] + joints[6] + joints[1],
            joints[4] + joints[8] + joints[5],
            joints[2] + joints[7] + joints[3],
        ]
        while True:
            for left, middle, right in map(list, rules):
                titles = (next(words)[: width - 1] * rng.chance(0.25) for width in widths)
                yield left + middle.join(map(str.ljust, titles, widths, across * len(widths))) + right
                for _ in range(rng.randint(1, tallest)):
                    cells = [" " * rng.randint(0, 1) + next(words) * rng.chance(filled) for _ in widths]
                    if rng.chance(0.2):
                        cells[-1] = cells[-1][: rng.randint(0, 5)] + "".join(
                            rng.choice("██▀▄▌▐░▒▒▒▓■") * rng.randint(1, 9) for _ in range(3)
                        )
                    yield down + "".join(
                        f"{cell:{width}.{width}}{down}" for cell, width in zip(cells, widths, strict=True)
                    )
            yield f"{down}   {rng.choice([joints[4], joints[2]])}{across * 2} {next(words)}"


def wrapped(words: Iterator[str], columns: int) -> Iterator[str]:
    while True:
        line = next(words)
        while len(line) < columns - 5:
            line += " " + next(words)
        yield line[:columns]
