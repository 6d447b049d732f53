"""Look at a picture through a model: lay it out, score its windows, and weigh what the page shows of itself."""

from glifo.arrays import Mask, Pixels
from glifo.imaging.measuring import to_grey
from glifo.layout.windows import Isolated
from glifo.recognition.adapting import adapt
from glifo.recognition.box_drawing import prefer_signs
from glifo.recognition.evidence import Evidence, Observation
from glifo.recognition.gridded import score_tiling
from glifo.recognition.model import Model
from glifo.recognition.tidying import tidy
from glifo.recognition.trials import best_view


def observe(pixels: Pixels, model: Model, allowed: Mask | None = None) -> Observation:
    """What the model reads in a grey or RGB picture. `allowed` marks the classes that a cut should favour."""
    if isinstance(model.geometry, Isolated):
        from glifo.recognition.handwriting import observe_handwriting

        return observe_handwriting(pixels, model, allowed)
    if tiled := score_tiling(pixels, model):
        return Observation((tiled,))
    view = best_view(to_grey(pixels), model, allowed)
    blocks, unread = tidy([prefer_signs(adapt(block, model)) for block in view.blocks], view.on_paper)
    return view.in_picture(blocks, unread)


def survey(pixels: Pixels, model: Model) -> list[Evidence]:
    """Every inked place of every block as the model alone scores it, however little it makes of them."""
    if tiled := score_tiling(pixels, model):
        return [tiled]
    view = best_view(to_grey(pixels), model, None)
    return list(view.in_picture(view.blocks, []).blocks)
