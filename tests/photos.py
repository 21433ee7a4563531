"""A real face, from the public-domain portrait that matplotlib ships, and videos."""

import av
import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image


def portrait():
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as picture:
        return picture.crop((100, 60, 420, 380)).reduce(2)


def two_portraits():
    photo = Image.new("RGB", (440, 260), "grey")
    photo.paste(portrait(), (10, 60))
    photo.paste(portrait().resize((240, 240)), (190, 10))
    return photo


def write_video(path, frames, rate, turns=0):
    """With `turns`, the frames are stored on their side, as a phone stores them."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate, bit_rate=2_000_000)
        stream.cctx.height, stream.cctx.width = np.rot90(frames[0], turns).shape[:2]
        stream.set_display_rotation(-90 * turns)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.rot90(frame, turns).copy())))
        container.mux(stream.encode())
