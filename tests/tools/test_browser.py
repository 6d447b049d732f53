import shutil

import numpy as np
import pytest

from tools.assets.browser.camera import RASTERS, open_camera

PAGE = """<body style="margin: 9px; font: 20px/1.37 sans-serif; background: white">
<div>HE <span style="text-transform: uppercase">l</span>T <input type=checkbox></div>
<div style="font-family: monospace; color: white; background: black">F-&gt;I</div>
<div style="visibility: hidden">hidden</div>
<div style="color: white">unseen</div>
<div style="height: 27px; overflow: hidden" data-scroll=27>above<br>N<br>below</div>
<div>covered</div>
<div class=popup style="position: relative; top: -27px; background: white">Z</div>"""


@pytest.fixture(scope="module", params=[RASTERS[1], RASTERS[-2]], ids=lambda raster: raster.hinting)
def camera(request):
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    with open_camera(request.param) as camera:
        yield camera


@pytest.mark.parametrize("scale", [1, 1.5])
def test_labels_are_the_glyphs_that_show(camera, scale):
    scene = camera.shoot(PAGE, (200, 220), scale)
    labels = scene.labels

    assert scene.grey.shape == (220 * scale, 200 * scale)
    assert "".join(" " * int(each["spaced"]) + (each["text"] or "?") for each in labels) == " HE LT ? F->I N Z"
    assert "".join(labels["text"][labels["light"]]) == "".join(labels["text"][labels["fixed_pitch"]]) == "F->I"
    assert labels["cell"][0, 2] == pytest.approx(labels["cell"][1, 0], abs=0.05)

    for label in labels[np.isin(labels["text"], list("HELTNZ"))]:
        left, top, right, bottom = label["cell"].round().astype(int)
        rows, columns = np.nonzero(scene.grey[top - 2 : bottom + 2, left:right] < 160)
        ink = left + columns.min(), top - 2 + rows.min(), left + columns.max() + 1, top - 1 + rows.max()
        assert label["cell"][1::2] == pytest.approx(ink[1::2], abs=0.7)
        assert label["box"] == pytest.approx(ink, abs=2)  # bounds are rounded outwards
