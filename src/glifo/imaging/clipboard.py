"""The picture on the clipboard."""

import io
from pathlib import Path

from PIL import ImageGrab

from glifo.errors import InputError


def paste() -> bytes | Path:
    """The copied picture as a file's content, or the path of a copied file."""
    try:
        copied = ImageGrab.grabclipboard()
    except NotImplementedError as cause:
        raise InputError(
            "the clipboard needs wl-paste (Wayland) or xclip (X11); install one, or name a file"
        ) from cause
    except OSError as cause:
        raise InputError(f"the clipboard cannot be read ({str(cause).strip()}); name a file") from cause
    if not copied:
        raise InputError("the clipboard holds no picture; copy one, or name a file")
    if isinstance(copied, list):
        return Path(copied[0])
    content = io.BytesIO()
    copied.save(content, "PNG", compress_level=0)
    return content.getvalue()
