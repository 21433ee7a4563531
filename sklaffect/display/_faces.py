"""Boxes and labels on a photo."""

from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from sklaffect.io._images import read_picture

_LEAST_SIDE = 320  # below which a label would hide the face
_COLOUR = "#ffd400"


def annotate_faces(image: Any, boxes: Sequence[Sequence[int]], labels: Sequence[Any]) -> Image.Image:
    """A copy of a picture with a labelled box around each face. A very small picture is enlarged first.

    Parameters
    ----------
    image : path, PIL image or array
    boxes : sequence of (left, top, right, bottom)
        As `FaceCropper.find_faces` gives them.
    labels : sequence
        One for each box.
    """
    from matplotlib.font_manager import findfont

    picture = read_picture(image).convert("RGB")
    scale = -(-_LEAST_SIDE // max(picture.size))
    picture = picture.resize((picture.width * scale, picture.height * scale))
    draw = ImageDraw.Draw(picture)
    for box, label in zip(boxes, labels, strict=True):
        left, top, right, bottom = (scale * edge for edge in box)
        size = max((right - left) // 9, max(picture.size) // 70, 12)
        font, line = ImageFont.truetype(findfont("DejaVu Sans"), size), max(size // 7, 2)
        draw.rectangle((left, top, right - 1, bottom - 1), outline=_COLOUR, width=line)
        text = " ".join(str(label).split())
        width, height = font.getlength(text) + 2 * line, round(1.2 * size) + line
        x, y = max(min(left, picture.width - width), 0), max(top - height, 0)
        draw.rectangle((x, y, x + width, y + height), fill=_COLOUR)
        draw.text((x + line, y), text, "black", font)
    return picture
