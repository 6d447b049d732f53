import gc

import cv2
import numpy as np
import pytest
from drawn import PROSE, typeset
from threadpoolctl import threadpool_info, threadpool_limits

import glifo
from glifo.blas import one_blas_thread


def blas_threads():
    return {
        each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas" and "numpy" in each["filepath"]
    }


def test_blas_gets_its_threads_back_when_the_last_reader_is_done():
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


@pytest.fixture
def restoring_opencv():
    before = cv2.getNumThreads()
    yield
    cv2.setNumThreads(before)


def test_a_page_reads_the_same_on_any_number_of_threads(restoring_opencv):
    page, readings = np.array(typeset("\n".join([PROSE] * 14))), []
    for threads in (1, 3):
        cv2.setNumThreads(threads)
        readings.append(glifo.read(page).pages)
    assert readings[0] == readings[1]
    assert readings[0][0].text.count("harbour") == 14


@pytest.mark.parametrize("collects", [False, True])
def test_reading_leaves_the_garbage_collector_as_it_was(collects):
    (gc.enable if collects else gc.disable)()
    try:
        assert glifo.read(typeset("harbour")).text == "harbour"
        assert gc.isenabled() == collects
    finally:
        gc.enable()
