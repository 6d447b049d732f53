"""How well doubt finds the errors: python benchmarks/doubt.py FOLDER...

The folders hold pictures with NAME.gt.txt beside them. A glyph is wrong if the best alignment with the true text
replaces or deletes it. Glyphs that were never read are counted apart, since no glyph can be marked for them.
"""

import argparse
from pathlib import Path

import numpy as np
from measuring import percent, print_table
from pages import find_pages, glyphs, true_glyphs
from rapidfuzz.distance import Levenshtein

import glifo

CERTAIN = 0.999
BANDS = (0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1.0001)
GLYPH = np.dtype([("confidence", float), ("doubtful", bool), ("wrong", bool)])


def judge(picture, model, options):
    """A GLYPH for each character read, and the number never read."""
    read = [glyph for line in glifo.read(picture, model, **options).lines for glyph in line.glyphs]
    judged = np.array([(glyph.confidence, glyph.doubtful, False) for glyph in read for _ in glyphs(glyph.text)], GLYPH)
    edits = Levenshtein.editops("".join(glyphs(glyph.text) for glyph in read), true_glyphs(picture))
    judged["wrong"][[edit.src_pos for edit in edits if edit.tag != "insert"]] = True
    return judged, sum(edit.tag == "insert" for edit in edits)


def summary(name, pages):
    judged, missed = np.concatenate([page for page, _ in pages]), sum(count for _, count in pages)
    wrong, certain = judged[judged["wrong"]], judged[judged["confidence"] > CERTAIN]
    found = f"{wrong['doubtful'].sum()} of {len(wrong)}"
    unwarned = f"{certain['wrong'].sum()} of {len(certain)}"
    return name, len(judged), percent(judged["doubtful"].mean()), found, unwarned, missed


def calibration(judged):
    bands = np.digitize(judged["confidence"], BANDS)
    for band in np.unique(bands):
        part = judged[bands == band]
        expected = f"{(1 - part['confidence']).sum():.1f}"
        yield f"{BANDS[band - 1]} to {min(BANDS[band], 1)}", len(part), expected, part["wrong"].sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-m", "--model", default="print")
    parser.add_argument("--named", default="*", metavar="GLOB", help="only pictures with such names")
    parser.add_argument("--charset")
    parser.add_argument("--check")
    arguments = parser.parse_args()
    model, options = glifo.load(arguments.model), {"charset": arguments.charset, "check": arguments.check}
    suites = {
        folder.name: [judge(picture, model, options) for picture in find_pages(folder, arguments.named)]
        for folder in arguments.folders
    }
    everything = [page for pages in suites.values() for page in pages]
    header = ["Pages", "Glyphs", "Doubtful", "Wrong ones that are doubtful", f"Wrong above {CERTAIN}", "Never read"]
    print_table("Doubt", header, [summary(*suite) for suite in (suites | {"all": everything}).items()])
    header = ["Confidence", "Glyphs", "Expected wrong", "Wrong"]
    print_table("Calibration", header, calibration(np.concatenate([page for page, _ in everything])))


if __name__ == "__main__":
    main()
