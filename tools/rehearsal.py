"""Draw the strips that teaching rehearses: `python -m tools.rehearsal`.

They ship in the wheel, so they show only fonts whose licences allow that, and no text but glifo's own. They hold
nothing of the weights, and need drawing again only when the alphabet, the strip's geometry or the traits change.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from glifo.blocks import UNKNOWN
from glifo.recognition.lesson import Strip
from glifo.synthesis.assets import Assets
from glifo.synthesis.examples.strips import cut_examples
from glifo.synthesis.randomness import Random
from glifo.synthesis.scenes import draw_scene
from glifo.teaching.lessons import covering, pieces
from glifo.teaching.recipes.rehearsal import PATH, save_rehearsal
from tools.alphabet import CHARACTERS
from tools.assets.catalogue import open_families

LICENCES = ("OFL", "Apache", "MIT", "BSD", "Bitstream Vera", "public domain")
OWN_TEXT = {"en": "docs/*.md", "code": "src/glifo/**/*.py"}
SCENES = 3500
EXAMPLES_A_CLASS = 6
OTHER_PIECES = 1000  # chosen at random, so that common characters and what is no text are common here too


@click.command()
@click.argument("file", type=Path, default=PATH)
def main(file: Path) -> None:
    rng, root = Random(0), Path(__file__).parents[1]
    corpus = {
        name: [line for path in sorted(root.glob(pattern)) for line in path.read_text("utf-8").splitlines()]
        for name, pattern in OWN_TEXT.items()
    }
    assets = Assets(CHARACTERS, open_families(LICENCES), corpus)
    strips = (_named(strip) for _ in range(SCENES) for strip in cut_examples(draw_scene(assets, rng), rng))
    drawn = [piece for strip in strips for piece in pieces(strip)]
    kept = [*covering(drawn, EXAMPLES_A_CLASS, rng.arrays()), *rng.sample(drawn, OTHER_PIECES)]
    save_rehearsal(kept, file)
    click.echo(f"{file}: {sum(len(strip.texts) for strip in kept):,} glyphs in {file.stat().st_size:,} bytes")


def _named(strip: Strip) -> Strip:
    return replace(strip, texts=np.where(np.isin(strip.texts, CHARACTERS), strip.texts, UNKNOWN))


if __name__ == "__main__":
    main()
