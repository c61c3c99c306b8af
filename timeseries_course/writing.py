"""Write files so that a full disk, or a second command, loses nothing."""

import itertools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

BACKUPS = "before-update"
SECONDS_TO_WAIT = 60


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """In one step, so that nobody ever finds half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{secrets.token_urlsafe(8)}.part")
    with open(staged, "xb", opener=partial(os.open, mode=mode)) as file:
        file.write(content)
    staged.replace(path)


def back_up(path: Path, folder: Path, name: str) -> Path:
    """Copy `path` among the backups in `folder`, under a name that no earlier one has."""
    plain = folder / BACKUPS / name
    numbered = (plain.with_stem(f"{plain.stem} ({number})") for number in itertools.count(2))
    backup = next(place for place in itertools.chain([plain], numbered) if not place.exists())
    backup.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy2(path, backup))


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Wait until no other command is writing in the folder, and keep the others waiting."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=SECONDS_TO_WAIT):
            yield
    except Timeout:
        raise ValueError(
            f"Another timeseries-course command is writing in {folder}. Try again when it ends."
        ) from None
    except PermissionError as error:
        raise ValueError(
            f"You are not allowed to use {error.filename2 or error.filename}. If another program "
            "has it open, close it. If it belongs to another user, name a folder of your own, as "
            "in `timeseries-course lab ~/timeseries`."
        ) from None
