from importlib import import_module

import pytest

pytest.importorskip("torch")


@pytest.mark.parametrize("name", ["digits", "ngrams", "rehearsal", "second_stage", "train"])
def test_each_tool_finds_what_it_imports(name):
    assert import_module(f"tools.{name}").__doc__
