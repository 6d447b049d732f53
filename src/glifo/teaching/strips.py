"""What either kind of classifier sees of the glyphs of labelled strips."""

from collections.abc import Sequence

import numpy as np

from glifo.arrays import Floats, Pixels
from glifo.detection.lines import CAP_HEIGHT, MIDDLE, evened
from glifo.detection.pyramid import Pyramid
from glifo.layout.glyphs import Glyphs
from glifo.layout.scores import Scores
from glifo.recognition.lesson import Strip
from glifo.recognition.line_network import LineNetwork, Trait, features_at
from glifo.recognition.locating.strips import side_by_side, strip_batches
from glifo.recognition.naming import windows_of
from glifo.recognition.windows import Geometry, Isolated


def features_of(strips: Sequence[Strip], network: LineNetwork) -> Floats:
    """Glyph × feature, at each centre of each strip."""
    return features_along([strip.pixels for strip in strips], [strip.centres for strip in strips], network)


def features_along(strips: Sequence[Pixels], columns: Sequence[Floats], network: LineNetwork) -> Floats:
    parts = [np.empty((0, network.names.input_size), np.float32)]
    for batch in strip_batches([strip.shape[1] for strip in strips]):
        row, spans = side_by_side(strips[batch.start : batch.stop])
        centres = np.concatenate([columns[each] + span.start for each, span in zip(batch, spans, strict=True)])
        features = network.session.predict(evened(row, spans)[None, ..., None])["features"][0, 0]
        parts.append(features_at(features, centres))
    return np.concatenate(parts)


def windows_in(strip: Strip, geometry: Geometry | Isolated) -> Pixels:
    """A window for each of the strip's glyphs, as reading cuts it."""
    count, lengths = len(strip.texts), strip.traits * CAP_HEIGHT
    heights = np.exp(strip.traits[:, Trait.SIZE]) * CAP_HEIGHT
    middles = MIDDLE + lengths[:, Trait.DROP] + (CAP_HEIGHT - heights) / 2
    glyphs = Glyphs(
        np.zeros(count, int),
        centres=strip.centres + 1j * middles,
        downs=1j * heights,
        framings=np.full(count, CAP_HEIGHT),
        advances=np.maximum(lengths[:, Trait.ADVANCE], 1),
        boxes=lengths[:, Trait.LEFT : Trait.BOTTOM + 1] + np.outer(strip.centres, (1, 0, 1, 0)) + (0, MIDDLE) * 2,
        spaced=strip.traits[:, Trait.SPACED],
        fixed_pitch=strip.traits[:, Trait.FIXED_PITCH],
        upside_down=strip.traits[:, Trait.UPSIDE_DOWN],
        light=np.ones(count, bool),
        line_odds=np.zeros(count),
        centre_odds=np.zeros(count),
        contrasts=np.zeros(count),
        finders=np.zeros(count, int),
        certainties=np.ones(count),
        scores=Scores.none(count),
    )
    return windows_of(glyphs, Pyramid(np.ascontiguousarray(strip.pixels)), geometry)
