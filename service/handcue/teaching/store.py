"""A folder with one file for each taught gesture."""

import hashlib
import logging
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from handcue.errors import HandcueError, InputError
from handcue.teaching import document
from handcue.teaching.examples import Taught

log = logging.getLogger(__name__)


def default_folder() -> Path:
    home = os.environ.get("HANDCUE_HOME") or platformdirs.user_data_dir("handcue", appauthor=False)
    return Path(home, "gestures").expanduser()


def write_whole(path: Path, content: bytes) -> None:
    """Whenever the process dies, the path holds all of the old content or all of the new."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        with Path(scratch, "file").open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(scratch, "file").replace(path)


def read_document(path: Path) -> bytes:
    """One byte past the limit at most, which `document.load` then refuses."""
    with path.open("rb") as file:
        return file.read(document.MAX_DOCUMENT_BYTES + 1)


@dataclass(frozen=True)
class _Entry:
    stamp: tuple[int, int, int]
    content: Taught | str
    """Or what is wrong with the file."""


class Store:
    """Not for several threads at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[Path, _Entry] = {}

    @property
    def gestures(self) -> list[Taught]:
        return [entry.content for entry in self._entries.values() if isinstance(entry.content, Taught)]

    @property
    def problems(self) -> list[str]:
        return [entry.content for entry in self._entries.values() if isinstance(entry.content, str)]

    def refresh(self) -> bool:
        """Read the files that have changed, and say if any has."""
        before, self._entries = self._entries, {}
        for path, stamp in self._stamps().items():
            known = before.get(path)
            self._entries[path] = known if known and known.stamp == stamp else _Entry(stamp, self._read(path))
        return self._entries != before

    def write(self, gesture: Taught) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.path_of(gesture.name), document.dump([gesture]))
        except OSError as error:
            raise self._unwritable(error) from error

    def remove(self, name: str) -> None:
        try:
            self.path_of(name).unlink(missing_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error

    def holds(self, name: str) -> bool:
        return self.path_of(name) in self._entries

    def path_of(self, name: str) -> Path:
        """No part of a name reaches the file system. Names that differ only in case are the same."""
        return (
            self.folder / f"{hashlib.sha256(name.casefold().encode(errors='replace')).hexdigest()[:20]}.json"
        )

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        stamps = {}
        try:
            paths = sorted(self.folder.glob("[!.]*.json"))
        except OSError:
            paths = []
        for path in paths:
            try:
                status = path.stat()
            except OSError:
                continue  # Another process has just deleted it.
            stamps[path] = status.st_ino, status.st_mtime_ns, status.st_size
        return stamps

    def _read(self, path: Path) -> Taught | str:
        try:
            gestures = document.load(read_document(path))
            if [self.path_of(gesture.name) for gesture in gestures] != [path]:
                raise InputError(
                    "handcue did not put it there: move it out, and use `handcue gestures import`"
                )
        except (InputError, OSError) as error:
            problem = f"{path} is skipped: {error.strerror if isinstance(error, OSError) else error}"
            log.warning("%s", "".join(c if c.isprintable() else "?" for c in problem))
            return problem
        return gestures[0]

    def _unwritable(self, error: OSError) -> HandcueError:
        return HandcueError(
            f"cannot change the gestures in {self.folder} ({error.strerror}): "
            "set HANDCUE_HOME to a writable folder"
        )
