"""Downloading a corpus once."""

import os
import shutil
import tempfile
from pathlib import Path

from sklaffect import __version__
from sklaffect._utils.files import StrPath
from sklaffect.datasets._files import absolute


def fetch_archive(name: str, url: str, md5: str, data_home: StrPath | None, *, verbose: bool) -> Path:
    """The folder `name` in the data home, which appears only once its zip archive is checked and wholly unpacked."""
    import pooch  # slow to import, and rarely needed

    home = absolute(data_home or os.environ.get("SKLAFFECT_DATA") or pooch.os_cache("sklaffect"))
    if not (home / name).is_dir():
        home.mkdir(parents=True, exist_ok=True)
        # Zenodo has refused the default User-Agent of requests.
        downloader = pooch.HTTPDownloader(progressbar=verbose, headers={"User-Agent": f"sklaffect/{__version__}"})
        with tempfile.TemporaryDirectory(prefix=".", dir=home) as scratch:
            try:
                archive = pooch.retrieve(url, f"md5:{md5}", f"{name}.zip", scratch, downloader=downloader)
            except (OSError, ValueError) as error:
                raise OSError(
                    f"{url} could not be downloaded whole: {error} Try again, or unpack a copy into {home / name}."
                ) from error
            shutil.unpack_archive(archive, Path(scratch, name))
            if not (home / name).is_dir():  # another process may have finished first
                Path(scratch, name).rename(home / name)
    return home / name
