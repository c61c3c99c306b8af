"""Read notebooks that other people have saved, in folders or zip files, which may hold anything."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

MEGABYTES_A_FILE = 50
# The most megabytes and files in a zip, once unpacked: in one on the disk, and in one inside that.
ZIP_LIMITS = [(2000, 50_000), (200, 2000)]
GRADESCOPE_LIST = "submission_metadata.yml"  # says whose each folder is, in Gradescope's download
READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


class Unreadable(Exception):
    def __init__(self, status: str, advice: str) -> None:
        super().__init__(advice)
        self.status = status


class Cell(NamedTuple):
    source: str
    outputs: list[str]  # the plain text of each
    issued: str | None  # the checksum of the source that the course gave it


class SavedFile(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        if self.size > MEGABYTES_A_FILE * 1e6:
            raise Unreadable("too large", f"It is over {MEGABYTES_A_FILE} MB. Ask for less output.")
        try:
            with self.open() as file:
                return file.read(self.size)  # no more, even if a zip file has understated it
        except READ_ERRORS as error:
            raise Unreadable("unreadable", f"It cannot be opened: {error}.") from None


def checksum(source: str) -> str:
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:8]


def on_disk(path: Path, name: str | None = None) -> SavedFile:
    place = PurePosixPath(path.name if name is None else name)
    return SavedFile(place, path.stat().st_size, lambda: path.open("rb"))


def files_in(place: Path) -> Iterator[SavedFile]:
    """At any depth and inside zip files, leaving out Jupyter's checkpoints and other hidden files."""
    if place.is_dir():
        paths = [path for path in sorted(place.rglob("*")) if path.is_file()]
        yield from _unpacked([on_disk(one, one.relative_to(place).as_posix()) for one in paths], 0)
    elif place.suffix.lower() == ".zip" and place.is_file():
        try:
            yield from _members(on_disk(place, ""), 0)
        except Unreadable as error:
            raise ValueError(f"{place} was not read. {error}") from None
    else:
        raise ValueError(f"There is no folder or zip file {place}.")


def _unpacked(files: list[SavedFile], depth: int) -> Iterator[SavedFile]:
    for file in files:
        if any(part.startswith((".", "__MACOSX")) for part in file.path.parts):
            continue
        if file.path.suffix.lower() != ".zip" or depth == len(ZIP_LIMITS):
            yield file
            continue
        try:
            yield from _members(file, depth)
        except Unreadable as error:
            yield SavedFile(file.path, 0, partial(_refuse, error))


def _members(file: SavedFile, depth: int) -> Iterator[SavedFile]:
    """Nothing is unpacked onto the disk, so a member's name can do no harm."""
    megabytes, count = ZIP_LIMITS[depth]
    try:
        with io.BytesIO(file.read()) if depth else file.open() as raw, zipfile.ZipFile(raw) as zip_:
            members = [member for member in zip_.infolist() if not member.filename.endswith("/")]
            if len(members) > count or sum(one.file_size for one in members) > megabytes * 1e6:
                raise Unreadable("too large", f"It holds over {megabytes} MB or {count} files.")
            # Python puts no limit on how much the other methods unpack at once.
            if {one.compress_type for one in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise Unreadable("unreadable", "It is compressed in an unusual way. Unpack it.")
            files = []
            for member in members:
                path = file.path / member.filename.replace("\\", "/")
                files.append(SavedFile(path, member.file_size, partial(zip_.open, member)))
            yield from _unpacked(files, depth + 1)
    except READ_ERRORS:
        raise Unreadable("damaged", "It is not a whole zip file. Get it again.") from None


def _refuse(error: Unreadable) -> IO[bytes]:
    raise error


def read_cells(file: SavedFile) -> list[Cell]:
    content = file.read()
    try:
        return [
            Cell(
                "".join(cell["source"]),
                [_text(output) for output in cell.get("outputs", [])],
                cell.get("metadata", {}).get("issued"),
            )
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        if file.path.suffix == ".ipynb":
            raise Unreadable("damaged", "It cannot be read. Ask for it again.") from None
        raise Unreadable("not a notebook", "Unpack it, or ask for the .ipynb file.") from None


def _text(output: dict) -> str:
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))
