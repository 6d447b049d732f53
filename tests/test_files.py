import errno
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glifo.errors import InputError, OutputError
from glifo.files import MEGABYTE, decode_text, read_bytes, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("aAeE01 \n|{}~+-ñÑáéü¿€│─→", max_size=60), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_text_comes_back_as_typed(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("text", ["Ñ", "2 10 20\r\n0 Ñ\r\n1 €\r\n", "¿Qué pasó, señor?"])
def test_windows_1252(text):
    assert decode_text(text.encode("cp1252"), "a.txt") == text


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "big").write_bytes(bytes(MEGABYTE + 1))
    assert len(read_bytes(tmp_path / "big", MEGABYTE + 1)) == MEGABYTE + 1
    for path, cause in [(tmp_path / "big", "big: .*limit of 1 MB"), (tmp_path / "gone", "gone: "), (tmp_path, "path")]:
        with pytest.raises(InputError, match=cause):
            read_bytes(path, MEGABYTE)
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode_text(b"\x81\x8d\xff", "a.txt")


@posix
def test_an_endless_device_is_refused():
    with pytest.raises(InputError, match="limit"):
        read_bytes("/dev/zero", MEGABYTE)


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "new folder" / "a.txt"
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OutputError, match="No space"):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


@posix
def test_writing_keeps_links_and_modes(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink() and target.read_bytes() == b"new" and target.stat().st_mode & 0o777 == 0o600
