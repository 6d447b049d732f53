"""ALTO 4, the Library of Congress's XML for the layout and text of pages."""

from collections.abc import Iterator

from glifo import __version__
from glifo.blocks import Box
from glifo.document import Page
from glifo.formats.baselines import rotation
from glifo.formats.format import Format, escape_xml


def _head(name: str) -> str:
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-2.xsd">
<Description>
<MeasurementUnit>pixel</MeasurementUnit>
<sourceImageInformation><fileName>{escape_xml(name)}</fileName></sourceImageInformation>
<Processing ID="reading"><processingSoftware>
<softwareName>glifo</softwareName><softwareVersion>{__version__}</softwareVersion>
</processingSoftware></Processing>
</Description>
<Layout>
"""


def _elements(page: Page, name: str, number: int) -> Iterator[str]:
    yield f'<Page ID="page_{number}" PHYSICAL_IMG_NR="{number}" WIDTH="{page.width}" HEIGHT="{page.height}">\n'
    yield f"<PrintSpace {_place(Box(0, 0, page.width, page.height))}>\n"
    for block_number, block in enumerate(page.blocks, 1):
        path = f"{number}_{block_number}"
        yield f'<TextBlock ID="block_{path}" {_place(block.box)} ROTATION="{rotation(block):z.2f}">\n'
        for line_number, line in enumerate(block.lines, 1):
            yield f'<TextLine ID="line_{path}_{line_number}" {_place(line.box)}>\n'
            yield "<SP/>\n".join(
                f'<String ID="word_{path}_{line_number}_{word_number}" {_place(word.box)} '
                f'WC="{word.confidence:.4f}" CONTENT="{escape_xml(word.text)}"/>'
                for word_number, word in enumerate(line.words, 1)
            )
            yield "\n</TextLine>\n"
        yield "</TextBlock>\n"
    yield "</PrintSpace>\n</Page>\n"


def _place(box: Box) -> str:
    return f'HPOS="{box.left}" VPOS="{box.top}" WIDTH="{box.width}" HEIGHT="{box.height}"'


FORMAT = Format(".xml", lambda *page: "".join(_elements(*page)), head=_head, tail="</Layout>\n</alto>\n")
