"""Face detectors, and how often a face gets the same label in a photo as on its own.

Usage: face_photos.py FER2013_CSV MODEL [N_FACES]. The photos are constructed: a PrivateTest face, enlarged 2.5 to 6
times, on a random backdrop. It also runs the cascades of OpenCV 4 and scikit-image, where they are installed.
"""

import sys
import time
from contextlib import suppress

import numpy as np
from PIL import Image

import sklaffect
from sklaffect.datasets import load_fer2013
from sklaffect.preprocessing import FaceCropper, HOGDetector


def photo_of(face, random):
    """The photo, and the face's box in it."""
    layers = [Image.fromarray(random.integers(0, 256, (n, n, 3), np.uint8)).resize((640, 480)) for n in (4, 16, 64)]
    photo, side = Image.fromarray(np.average(layers, 0, (4, 2, 1)).astype(np.uint8)), random.integers(120, 289)
    left, top = random.integers(20, np.subtract(photo.size, side + 20))
    photo.paste(Image.fromarray(face).resize((side, side)), (left, top))
    return np.asarray(photo), np.array([left, top, left + side, top + side])


def overlap(a, b):
    shared = np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def detectors():
    yield "HOGDetector", HOGDetector()
    with suppress(ImportError, AttributeError):
        import cv2

        haar = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
        yield "OpenCV 4", lambda pixels: [(x, y, x + w, y + h) for x, y, w, h in haar.detectMultiScale(pixels, 1.1, 5)]
    with suppress(ImportError):
        import skimage

        lbp = skimage.feature.Cascade(skimage.data.lbp_frontal_face_cascade_filename())

        def detect(pixels):
            found = lbp.detect_multi_scale(pixels, 1.2, 1, (60, 60), (480, 480))
            return [(one["c"], one["r"], one["c"] + one["width"], one["r"] + one["height"]) for one in found]

        yield "scikit-image", detect


if __name__ == "__main__":
    corpus, model, random = load_fer2013(sys.argv[1]), sklaffect.load(sys.argv[2]), np.random.default_rng(0)
    rows = random.choice(corpus.cv[0][1], int([*sys.argv, 300][3]), replace=False)
    photos, direct = [photo_of(face, random) for face in corpus.data[rows]], model.predict(corpus.data[rows])
    for name, detector in detectors():
        start, found = time.perf_counter(), [FaceCropper(detector).find_faces(photo) for photo, _ in photos]
        seconds = (time.perf_counter() - start) / len(rows)
        hits = [
            [crop for box, crop in faces if overlap(box, true) > 0.4]
            for faces, (_, true) in zip(found, photos, strict=True)
        ]
        is_found, n_false = np.array([bool(one) for one in hits]), sum(map(len, found)) - sum(map(len, hits))
        labels, true = model.predict([one[0] for one in hits if one]), corpus.target[rows][is_found]
        print(
            f"{name:<13}finds {is_found.mean():.1%} with {n_false} false, in {seconds:.2f} s a photo. Of those, "
            f"{np.mean(labels == direct[is_found]):.1%} keep their label. Accuracy is {np.mean(labels == true):.3f}, "
            f"and {np.mean(direct[is_found] == true):.3f} on their own.",
            flush=True,
        )
