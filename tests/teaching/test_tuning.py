import tracemalloc

import numpy as np
from teachable import write_sheet
from threadpoolctl import threadpool_info, threadpool_limits

import glifo
from glifo import nn
from glifo.recognition.windows.features import pixels
from glifo.teaching.progress import Epoch
from glifo.teaching.recipes.networks import imprint


def test_teaching_leaves_no_threads_to_spin_and_gives_them_back(tmp_path):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["filepath"] in pools}

    during, pools = [], {pool["filepath"] for pool in threadpool_info() if "numpy" in pool["filepath"]}
    with threadpool_limits(2):
        before = threads()
        glifo.train(write_sheet(tmp_path, "ab"), epochs=1, progress=lambda event: during.append((event, threads())))
        assert threads() == before
    assert [counts == {1} for event, counts in during if isinstance(event, Epoch)] == [True]


def test_a_large_alphabet_is_imprinted_without_a_table_of_all_its_scores():
    classes, copies = 3000, 2
    shapes = np.random.default_rng(0).integers(0, 256, (classes, 8, 8), np.uint8)
    rows, labels = pixels(shapes.repeat(copies, axis=0)), np.arange(classes).repeat(copies)
    network = nn.Network([64, 48, classes], ["identity", "softmax"], seed=0)
    tracemalloc.start()
    imprint(network, np.arange(classes), rows, labels)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(labels) * classes
    assert np.mean(network.predict(pixels(shapes[:200])).argmax(axis=1) == np.arange(200)) > 0.8
