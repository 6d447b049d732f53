"""Time RapidOCR, warm and on one thread: python benchmarks/rapid.py page|line PICTURE...

It prints JSON for reading.py, and may run in an environment of its own, because it brings another build of OpenCV.
"""

import json
import sys

from measuring import timed
from PIL import Image
from rapidocr import RapidOCR

ONE_THREAD = {f"EngineConfig.onnxruntime.{pool}_op_num_threads": 1 for pool in ("intra", "inter")}


def read(engine, path, detect):
    found = engine(Image.open(path).convert("RGB"), use_det=detect)
    if not detect or not found.txts:
        return "".join(found.txts or ())
    rows = []  # its boxes come in no reading order
    for box, text in sorted(zip(found.boxes, found.txts, strict=True), key=lambda item: item[0][:, 1].mean()):
        middle, height = box[:, 1].mean(), box[3, 1] - box[0, 1]
        if not rows or middle - rows[-1][0] > height / 2:
            rows.append((middle, []))
        rows[-1][1].append((box[0, 0], text))
    return "\n".join(" ".join(text for _, text in sorted(row)) for _, row in rows)


if __name__ == "__main__":
    mode, *paths = sys.argv[1:]
    engine = RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False, **ONE_THREAD})
    read(engine, paths[0], mode == "page")
    print(json.dumps(timed(lambda: [read(engine, path, mode == "page") for path in paths])))
