"""Screens and sheets of paper drawn to order, with the faults of real ones."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

MONO, BOLD = "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"
COURIER, SANS, SERIF = "LiberationMono-Regular.ttf", "LiberationSans-Regular.ttf", "LiberationSerif-Regular.ttf"

CODE = '''\
def parse(line, width=80):
    """Split a record into its fields."""
    fields = [part.strip() for part in line.split(";")]

    if len(fields) > 12 and not fields[0]:
        raise ValueError(f"bad record: {line}")
    return {
        "name": fields[1],
        "total": int(fields[7]) * 365,
    }'''

PROSE = """\
The keeper of the harbour wrote down every ship that came
or went, with the weight of her cargo and the name of her
master. By the end of the year he had counted 2,347 boats,
and seven of them had carried nothing but salt and paper."""


def font(name, size):
    try:
        return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        pytest.skip(f"needs the font {name}")


class Screen:
    """Text in cells of any pitch, on a picture that more can be drawn on."""

    def __init__(self, columns=64, rows=12, size=16, paper="white", name=MONO, spacing=1.4, margin=None):
        self.size, self.name, self.line_height = size, name, spacing * size
        self.pitch = font(name, 1000).getlength("M") * size / 1000
        self.margin = 2 * size if margin is None else margin
        right, bottom = self.corner(columns, rows)
        self.image = Image.new("RGB", (right + self.margin, bottom + self.margin), paper)
        self.draw = ImageDraw.Draw(self.image)

    def corner(self, column, row):
        return round(self.margin + column * self.pitch), round(self.margin + row * self.line_height)

    def fill(self, column, row, columns, colour, rows=1):
        right, bottom = self.corner(column + columns, row + rows)
        left, top = self.corner(column, row)
        self.draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), colour)
        return self

    def write(self, text, column=0, row=0, ink="black", name=None):
        face = font(name or self.name, self.size)
        for down, line in enumerate(text.split("\n")):
            for across, character in enumerate(line):
                left, top = self.corner(column + across, row + down)
                baseline = top + round(self.line_height / 2 + 0.35 * self.size)
                self.draw.text((left, baseline), character, ink, face, anchor="ls")
        return self


def screenshot(text=CODE, ink="black", **options):
    lines = text.split("\n")
    return Screen(max(map(len, lines)), len(lines), **options).write(text, ink=ink).image


def typeset(text, name=SANS, size=17, ink="black", paper="white", margin=20):
    face, lines = font(name, size), text.split("\n")
    width, step = max(map(face.getlength, lines)), round(1.45 * size)
    image = Image.new("RGB", (round(width) + 2 * margin, step * len(lines) + 2 * margin), paper)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((margin, margin + row * step), line, ink, face)
    return image


def sheet(text=CODE, size=32):
    """A printed page before it is scanned, to draw more on."""
    lines = text.split("\n")
    return Screen(max(map(len, lines)), len(lines), size, name=COURIER, margin=5 * size).write(text)


def scanned(image, angle=1.3, curl=0.0, taper=0.0, shadow=0.0, dust=0, seed=0):
    """`curl` is in pixels, `taper` the share by which the top is narrower, `shadow` the share of light lost."""
    rng = np.random.default_rng(seed)
    grey = np.array(image.convert("L").rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    height, width = grey.shape
    ys, xs = np.indices(grey.shape, np.float32)
    across = (xs - width / 2) / (1 - taper * (1 - ys / height)) + width / 2
    grey = cv2.remap(grey, across, ys + curl * np.sin(np.pi * xs / width), cv2.INTER_LINEAR, borderValue=255)
    for x, y in rng.uniform((0, 0), (width, height), (dust, 2)).astype(int).tolist():
        cv2.circle(grey, (x, y), 1, 60, -1)
    light = 1 - shadow * xs / width
    worn = (30 + 0.8 * cv2.GaussianBlur(grey, (0, 0), 0.8)) * light + rng.normal(0, 4, grey.shape)
    return worn.clip(0, 255).astype(np.uint8)


def as_jpeg(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()
