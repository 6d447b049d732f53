import contextlib
import io
import struct
import zlib

import numpy as np
import pillow_heif
import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from glifo.errors import InputError, UsageError
from glifo.imaging.opening import open_pages, open_picture, page_numbers

GREY = np.random.default_rng(0).integers(0, 256, (13, 21), np.uint8)
GREY[0, :2] = 0, 255
COLOUR = np.dstack([GREY, GREY[::-1], ~GREY])
BILEVEL = np.where(GREY > 127, 255, 0).astype(np.uint8)


def saved(image, format="PNG", **options):
    content = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(content, format, **options)
    return content.getvalue()


def shows(source, expected, tolerance=0):
    pixels = open_picture(source).pixels
    assert pixels.dtype == np.uint8
    assert pixels.shape[:2] == expected.shape[:2]
    assert np.abs(np.atleast_3d(pixels).astype(int) - np.atleast_3d(expected)).max() <= tolerance


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF", "WEBP", "PPM", "GIF"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_lossless_files_keep_their_pixels(format, mode):
    image = Image.fromarray(COLOUR).quantize(40).convert("RGB" if (format, mode) == ("PPM", "P") else mode)
    shows(saved(image, format, lossless=True), np.asarray(image.convert("RGB")))


def test_every_kind_of_source(tmp_path):
    (path := tmp_path / "ñ.wrong").write_bytes(content := saved(COLOUR))
    for source in (path, str(path), content, bytearray(content), io.BytesIO(content), Image.fromarray(COLOUR), COLOUR):
        shows(source, COLOUR)


@pytest.mark.parametrize(
    "source",
    [
        GREY / 255,
        GREY.astype(np.float32),
        GREY.astype(int),
        GREY.astype(np.uint16) * 257,
        GREY[..., None],
        saved(GREY.astype(np.uint16) * 257),
        saved(GREY.astype(np.uint16) * 16, "TIFF"),
        saved(Image.fromarray(GREY).convert("CMYK"), "TIFF"),
    ],
    ids=range(8),
)
def test_any_depth_and_range(source):
    shows(source, GREY, tolerance=1)


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("channels", [1, 3])
def test_ink_on_a_transparent_ground_stays_visible(ink, channels):
    picture = np.dstack([np.full_like(GREY, ink)] * channels + [GREY])
    shows(saved(picture), GREY if ink else ~GREY, tolerance=1)


def test_a_transparent_palette_entry_and_an_unused_alpha():
    image = Image.fromarray(BILEVEL // 255).convert("P")
    image.putpalette([0] * 6)
    shows(saved(image, transparency=1), BILEVEL)
    shows(np.dstack([COLOUR, 0 * GREY]), COLOUR)


@pytest.mark.parametrize("format", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(GREY, format, exif=exif)
    shows(content, np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content)))))
    assert open_picture(content).pixels.shape == GREY.shape[:: -1 if orientation > 4 else 1]


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "I;16"])
@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_turned_tiff_is_the_same_by_its_path(tmp_path, mode, orientation):
    image = Image.fromarray(GREY.astype(np.uint16)) if mode == "I;16" else Image.fromarray(GREY).convert(mode)
    image.save(path := tmp_path / "turned.tif", tiffinfo={0x0112: orientation})
    shows(path, np.rot90(GREY, {3: 2, 6: -1, 8: 1}[orientation]))


@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG"])
@pytest.mark.parametrize(
    ("dpi", "shape"), [((204, 98), (27, 21)), ((100, 200), (13, 42)), ((204, 196), (13, 21)), ((300, 1), (13, 21))]
)
def test_oblong_pixels_are_made_square(format, dpi, shape):
    assert open_picture(saved(GREY, format, dpi=dpi)).pixels.shape == shape
    exif = Image.Exif()
    exif[0x0112] = 6
    assert open_picture(saved(GREY, format, dpi=dpi, exif=exif)).pixels.shape == shape[::-1]


def test_a_fax_that_a_program_has_made_square_is_left_alone():
    fax = Image.open(io.BytesIO(saved(GREY, "TIFF", dpi=(204, 98))))
    assert open_picture(fax).pixels.shape == open_picture(fax.resize((21, 27))).pixels.shape == (27, 21)


def heic(pixels, orientation=1):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = pillow_heif.from_pillow(Image.fromarray(pixels))
    photo.save(content := io.BytesIO(), quality=-1, chroma=444, exif=exif.tobytes())
    return content.getvalue()


def test_a_phones_photo_is_turned_once():
    photo = np.tile(COLOUR, (6, 6, 1))
    shows(heic(photo), photo, tolerance=3)
    shows(heic(photo, orientation=6), np.rot90(photo, -1), tolerance=3)
    with pytest.raises(InputError, match=r"cut short .*; save"):
        open_picture(heic(photo)[:-500])


def bmp(rows, depth, compression=0, table=b"", colours=0):
    data = b"".join(row.tobytes().ljust((row.nbytes + 3) // 4 * 4, b"\0") for row in rows[::-1])
    info = struct.pack("<IiiHHI12xI4x", 40, rows[0].nbytes * 8 // depth, len(rows), 1, depth, compression, colours)
    return struct.pack("<2s8xI", b"BM", 54 + len(table)) + info + table + data


def test_bmp_with_unusual_masks_or_a_short_grey_palette():
    words = COLOUR.astype("<u4") @ np.array([1 << 24, 1 << 4, 1 << 16], "<u4")
    shows(bmp(words, 32, 3, struct.pack("<3I", 0xFF << 24, 0xFF << 4, 0xFF << 16)), COLOUR)
    shows(bmp(BILEVEL // 255, 8, table=b"\0\0\0\0\xff\xff\xff\0", colours=2), BILEVEL)
    shows(bmp((BILEVEL // 255).astype("<u2") * 0x7FFF, 16), BILEVEL)


def book(format, count=5):
    first, *others = (Image.fromarray(np.roll(BILEVEL, page, 1)).convert("1") for page in range(count))
    return saved(first, format, save_all=True, append_images=others, resolution=203)


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_pages_come_in_order_with_their_own_pixels(format):
    pictures = list(open_pages(book(format, 40), "2-3, 5,20-"))
    assert [picture.number for picture in pictures] == [2, 3, 5, *range(20, 41)]
    assert all((picture.pixels == np.roll(BILEVEL, picture.number - 1, 1)).all() for picture in pictures)


def test_choosing_pages():
    assert page_numbers(book("TIFF"), "-2,4-99") == [1, 2, 4, 5]
    assert page_numbers(book("TIFF"), [3, 1, 3]) == [1, 3]
    assert page_numbers(book("TIFF"), 2) == [2]
    assert page_numbers(book("GIF")) == [1]
    with pytest.raises(InputError, match="no page 6"):
        page_numbers(book("PDF"), "6")
    for spec in ("", "0", "3-1", "a", "1,,2", "1 2", "1-2-3", "12345678901"):
        with pytest.raises(UsageError):
            page_numbers(COLOUR, spec)


def pdf_of(pixels, matrix, rotation=0, crop=None):
    document = pdfium.PdfDocument.new()
    page, image = document.new_page(300, 300), pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(Image.fromarray(pixels)))
    image.set_matrix(pdfium.PdfMatrix(*matrix))
    page.insert_obj(image)
    page.gen_content()
    page.set_rotation(rotation)
    page.set_cropbox(*crop or (0, 0, 300, 300))
    document.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    ("matrix", "seen"),
    [
        ((200.3, 0, 0, 123.7, 9.1, 7.7), COLOUR),
        ((200, 0, 0, -120, 9, 200), COLOUR[::-1]),
        ((0, 200, -120, 0, 200, 9), np.rot90(COLOUR)),
    ],
)
def test_a_scan_in_a_pdf_is_turned_as_the_page_shows_it(rotation, matrix, seen):
    shows(pdf_of(COLOUR, matrix, rotation), np.rot90(seen, -rotation // 90))


def test_a_cropped_scan_shows_only_its_part():
    halves = np.repeat(np.array([[0, 255]], np.uint8), 50, axis=1).repeat(100, axis=0)
    pixels = open_picture(pdf_of(halves, (300, 0, 0, 300, 0, 0), crop=(0, 0, 120, 300))).pixels
    assert (pixels.shape[:2], pixels.max()) == ((100, 40), 0)


def test_a_pdf_with_type_is_drawn_and_an_encrypted_one_is_refused():
    from fpdf import FPDF

    def typeset(password=None):
        pdf = FPDF(unit="in", format=(2, 1))
        pdf.add_page()
        pdf.set_font("Courier")
        pdf.text(0.2, 0.5, "text")
        if password:
            pdf.set_encryption("owner", password)
        return bytes(pdf.output())

    pixels = open_picture(typeset()).pixels
    assert (np.abs(np.array(pixels.shape[:2]) - (300, 600)).max() <= 1) and pixels.min() == 0
    with pytest.raises(InputError, match="encrypted"):
        open_picture(typeset("secret"))


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    content = saved(GREY)
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"plain text", "not a picture"),
        (saved(COLOUR)[:200], "cut short"),
        (saved(GREY, "BMP")[:-30], "cut short"),
        (book("PDF")[:300], "broken"),
        (saved(GREY, "EPS"), "does not read EPS"),
        (png_claiming(15_000, 15_000), "200 megapixels"),
        (png_claiming(100_000, 100_000), "200 megapixels"),
        (png_claiming(14_000, 14_000), "cut short"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.png.*{cause}"):
        open_picture(path)


@pytest.mark.parametrize("source", ["missing.png", ".", "nul\0", np.zeros((0, 5)), np.zeros(5), np.zeros((3, 9, 9))])
def test_what_is_no_picture(source):
    with pytest.raises(InputError):
        open_picture(source)


SAMPLES = [saved(GREY, format) for format in ("PNG", "JPEG", "BMP", "GIF", "PPM", "WEBP")] + [book("TIFF"), book("PDF")]
SAMPLES += [heic(COLOUR), saved(np.dstack([COLOUR, GREY]), "PDF")]


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(SAMPLES), st.dictionaries(st.integers(0, 400), st.integers(0, 255), min_size=1, max_size=3))
def test_a_damaged_file_gives_pixels_or_an_input_error(content, damage):
    damaged = bytes(damage.get(index, byte) for index, byte in enumerate(content))
    with contextlib.suppress(InputError):
        assert all(picture.pixels.dtype == np.uint8 for picture in open_pages(damaged))


def test_a_palette_of_greys_gives_the_same_greys_in_one_channel():
    assert np.array_equal(open_picture(saved(Image.fromarray(GREY).convert("P"))).pixels, GREY)
