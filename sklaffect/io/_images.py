"""Pictures, in any form, to upright 8-bit pixels."""

import os
from numbers import Real
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from sklaffect.exceptions import ImageError
from sklaffect.io._clips import clip_name, is_path, rows_of

# Pillow would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM", "JPEG2000")
# HEIC can't be read. It is listed so that such a photo is reported, and not passed over.
_EXTENSIONS = "avif bmp gif heic heif jfif jp2 jpe jpeg jpg pgm png pnm ppm tif tiff webp"
IMAGE_EXTENSIONS = frozenset(f".{extension}" for extension in _EXTENSIONS.split())


def as_images(X: Any) -> list[Any]:
    """The pictures of `X` as a list, without reading them.

    `X` is a list, array or Series of pictures, or a frame with one column or an `image` column.
    """
    is_numeric = isinstance(X, np.ndarray) and X.dtype.kind in "fiub"
    if is_path(X) or isinstance(X, Image.Image) or (is_numeric and X.ndim == 3 and X.shape[2] in (1, 3, 4)):
        raise ValueError("X is one picture, and a list of pictures is needed. Pass [picture].")
    images = rows_of(X, "image", "picture")
    if (is_numeric and X.ndim < 3) or isinstance(images[0], Real):
        raise ValueError(
            f"X has shape {np.shape(X)}. Pass one picture as [picture], and rows of pixels as "
            "X.reshape(len(X), height, width)."
        )
    return images


def _from_array(image: Any) -> Image.Image:
    pixels = np.asarray(image)
    if pixels.ndim == 3 and pixels.shape[0] in (1, 3) and pixels.shape[2] > 4:
        pixels = pixels.transpose(1, 2, 0)
    if pixels.dtype.kind not in "fiub" or not pixels.size or pixels.shape[2:] not in ((), (1,), (3,), (4,)):
        pixels = np.empty(0)
    if pixels.ndim < 2:
        raise ValueError(f"it is {image!r:.60}. Give a path, a PIL image, or pixels (height, width[, channels]).")
    if pixels.dtype != np.uint8:
        white = 1 if pixels.dtype.kind in "fb" else 65535 if pixels.dtype.str.endswith("u2") else 255
        if not -white / 510 <= pixels.min() <= pixels.max() <= white + white / 510:
            raise ValueError(
                f"its {pixels.dtype} pixels go from {pixels.min():g} to {pixels.max():g}. Give uint8, uint16, or "
                "floats in 0..1."
            )
        pixels = np.rint(pixels * np.float32(255 / white)).clip(0, 255).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def _upright(picture: Image.Image) -> Image.Image:
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
        return _from_array(np.asarray(picture).clip(0, 65535).astype(np.uint16))
    return _from_array(picture) if picture.mode == "F" else picture


def _from_file(path: Any) -> Image.Image:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            return _upright(Image.open(file, formats=_FORMATS))
    except Image.DecompressionBombError as error:
        raise ValueError(f"{error} Shrink it, or raise PIL.Image.MAX_IMAGE_PIXELS.") from None
    except (OSError, SyntaxError) as error:  # Pillow raises both
        if reason := getattr(error, "strerror", None):
            raise ValueError(f"the file can't be opened ({reason}). Check the path.") from None
        raise ValueError(
            "the file is not a picture, or is damaged or empty. Give one such as JPEG or PNG, and export HEIC as JPEG."
        ) from None


def read_picture(image: Any) -> Image.Image:
    """`load_image`, as a PIL image in the mode L or RGB. Its ValueErrors don't name the picture."""
    if isinstance(image, Image.Image):
        picture = _upright(image)
    else:
        picture = _from_file(image) if is_path(image) else _from_array(image)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode in ("L", "RGB") else picture.convert("RGB")


def load_image(image: Any) -> np.ndarray:
    """Read one picture as upright RGB pixels.

    EXIF rotation is applied, transparency shows white, and deeper pixels are rounded to 8 bits.

    Parameters
    ----------
    image : path, PIL image or array
        An array is grey, RGB or RGBA, with the channels last or first. It holds uint8, uint16, other integers in
        0..255, or floats in 0..1.

    Returns
    -------
    pixels : float32 array of shape (height, width, 3)
        In 0..1.

    Raises
    ------
    ImageError
        If the picture is missing, damaged, over Pillow's limit of 178 million pixels, or out of range.

    Examples
    --------
    >>> load_image(np.array([[0, 65535]], np.uint16)).tolist()
    [[[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]]]
    """
    try:
        return np.asarray(read_picture(image).convert("RGB")) / np.float32(255)
    except ValueError as error:
        raise ImageError([f"{clip_name(image, bare='The picture')}: {error}"]) from None
