"""The user's taught gestures: the one way in for the commands and the service."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from handcue.errors import InputError
from handcue.hand.frame import Frame
from handcue.limits import check_limit
from handcue.recognition.bundle import Bundle
from handcue.teaching import document
from handcue.teaching.advice import Advice, advise, built_in_found
from handcue.teaching.examples import MAX_EXAMPLES, MAX_GESTURES, Kind, Taught, clean_name, example_of
from handcue.teaching.poses import kind_of
from handcue.teaching.repertoire import Repertoire
from handcue.teaching.store import Store, default_folder

POLL_S = 0.5
"""Another process's change is noticed within this long."""


class UnknownGestureError(InputError):
    """No taught gesture has that name."""


class NameTakenError(InputError):
    """A built-in or taught gesture has that name."""


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    kind: Kind
    examples: int
    warnings: tuple[Advice, ...] = ()
    """Only from `teach`."""


def taught_from(name: str, clips: Iterable[Iterable[Frame]], kind: Kind | None = None) -> Taught:
    """A gesture from one clip for each performance. By default the examples decide its kind."""
    name, examples = clean_name(name), []
    clips = list(islice(clips, MAX_EXAMPLES + 1))
    check_limit(len(clips), MAX_EXAMPLES, "examples of a gesture", "give the most typical ones")
    for number, frames in enumerate(clips, 1):
        try:
            examples.append(example_of(frames))
        except InputError as error:
            raise type(error)(f"example {number}: {error}") from None
    if not examples:
        raise InputError("there is no example: give three performances of the gesture")
    # Through its stored form, so that nothing is accepted now that could not be read later.
    [gesture] = document.load(document.dump([Taught(name, kind or kind_of(examples), tuple(examples))]))
    return gesture


class Library:
    """Safe to share between threads. Give it to a `Recognizer`, which then follows every change."""

    def __init__(self, bundle: Bundle, folder: Path | None = None) -> None:
        self._bundle, self._store = bundle, Store(folder or default_folder())
        self._lock = threading.Lock()
        self._repertoire = Repertoire()
        self._refresh()

    def current(self) -> Repertoire:
        """Never waits for another thread."""
        if time.monotonic() >= self._due and self._lock.acquire(blocking=False):
            try:
                self._refresh()
            finally:
                self._lock.release()
        return self._repertoire

    def gestures(self) -> list[Summary]:
        with self._up_to_date():
            return [_summary(gesture) for gesture in self._repertoire.gestures]

    def problems(self) -> list[str]:
        """A line for each file that is skipped."""
        with self._up_to_date():
            return self._store.problems

    def teach(
        self, name: str, clips: Iterable[Iterable[Frame]], kind: Kind | None = None, overwrite: bool = False
    ) -> Summary:
        """A clip is a list of frames, or what `read_frames` gives. The gesture is kept despite warnings."""
        with self._up_to_date():
            self._admit([clean_name(name)], overwrite)  # Before any video is tracked for nothing.
        gesture = taught_from(name, clips, kind)
        gesture = replace(gesture, sets_off=built_in_found(gesture, self._bundle))
        others = [
            each for each in self._repertoire.gestures if each.name.casefold() != gesture.name.casefold()
        ]
        warnings = advise(gesture, self._bundle, Repertoire(others))
        self._add([gesture], overwrite)
        return replace(_summary(gesture), warnings=tuple(warnings))

    def rename(self, name: str, new_name: str) -> Summary:
        with self._up_to_date():
            old = self._find(name)
            new = replace(old, name=clean_name(new_name))
            moves = self._store.path_of(new.name) != self._store.path_of(old.name)
            if moves:
                self._check_free(new.name, overwrite=False)
            self._store.write(new)
            if moves:
                self._store.remove(old.name)
            return _summary(new)

    def delete(self, name: str) -> None:
        with self._up_to_date():
            self._store.remove(self._find(name).name)

    def export(self, names: Sequence[str] = ()) -> bytes:
        """JSON of these gestures, or of all."""
        with self._up_to_date():
            content = document.dump(dict.fromkeys(map(self._find, names)) or self._repertoire.gestures)
        check_limit(len(content), document.MAX_DOCUMENT_BYTES, "bytes of gestures", "export fewer at a time")
        return content

    def import_(self, content: bytes, overwrite: bool = False) -> list[Summary]:
        """What `export` gave. If any of it is refused, nothing changes."""
        gestures = document.load(content)
        self._add(gestures, overwrite)
        return [_summary(gesture) for gesture in gestures]

    def _add(self, gestures: list[Taught], overwrite: bool) -> None:
        with self._up_to_date():
            self._admit([gesture.name for gesture in gestures], overwrite)
            for gesture in gestures:
                self._store.write(gesture)

    def _admit(self, names: list[str], overwrite: bool) -> None:
        keys = {name.casefold() for name in names}
        if len(keys) < len(names):
            raise InputError("two of the gestures have the same name: rename one")
        for name in names:
            self._check_free(name, overwrite)
        total = len(keys | {name.casefold() for name in self._repertoire.names})
        check_limit(total, MAX_GESTURES, "taught gestures", "delete some")

    def _check_free(self, name: str, overwrite: bool) -> None:
        if name.casefold() in {label.casefold() for label in self._bundle.labels}:
            raise NameTakenError(f"{name!r} is a built-in gesture: choose another name")
        # A file that cannot be read counts too: a newer handcue may have written it.
        if not overwrite and self._store.holds(name):
            raise NameTakenError(
                f"{name!r} is already taught: choose another name, delete it or overwrite it"
            )

    def _find(self, name: str) -> Taught:
        key = clean_name(name).casefold()
        for gesture in self._repertoire.gestures:
            if gesture.name.casefold() == key:
                return gesture
        known = ", ".join(self._repertoire.names)
        raise UnknownGestureError(
            f"{name!r} is not taught: {f'choose from {known}' if known else 'teach it first'}"
        )

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        with self._lock:
            self._refresh()
            try:
                yield
            finally:
                self._refresh()

    def _refresh(self) -> None:
        if self._store.refresh():
            self._repertoire = Repertoire(self._store.gestures)
        self._due = time.monotonic() + POLL_S


def _summary(gesture: Taught) -> Summary:
    return Summary(gesture.name, gesture.kind, len(gesture.examples))
