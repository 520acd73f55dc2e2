import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from handcue.errors import HandcueError, InputError, LimitError
from handcue.hand.frame import Frame
from handcue.sources.synthetic import performance
from handcue.teaching import document
from handcue.teaching import library as module
from handcue.teaching.library import Library, NameTakenError, UnknownGestureError

from .acting import HORNS, VICTORY, circles, labels, showings

PEACE = showings(VICTORY)


def names(library):
    return [summary.name for summary in library.gestures()]


def test_gestures_outlast_a_restart_a_rename_and_an_export(bundle, library, tmp_path):
    library.teach("circle", circles())
    library.teach("peace", PEACE)
    library.rename("CIRCLE", "Kreis 👍")
    library.rename("peace", "Peace")
    elsewhere = Library(bundle, tmp_path / "elsewhere")
    elsewhere.import_(Library(bundle, tmp_path / "gestures").export())
    assert names(elsewhere) == ["Kreis 👍", "Peace"] and elsewhere.export() == library.export()
    assert labels(bundle, circles()[0], elsewhere) == ["Kreis 👍"]


def test_nothing_is_replaced_unasked(library):
    library.teach("peace", PEACE)
    library.teach("horns", showings(HORNS))
    before = library.export()
    for change in (
        lambda: library.teach("Peace", circles()),
        lambda: library.teach("swipe_left", circles(), overwrite=True),
        lambda: library.rename("horns", "peace"),
        lambda: library.import_(before.replace(b'"horns"', b'"new"')),
    ):
        with pytest.raises(NameTakenError):
            change()
    with pytest.raises(UnknownGestureError, match="horns, peace"):
        library.delete("wave")
    assert library.export() == before
    assert library.teach("peace", circles(), overwrite=True).kind == "movement"


@pytest.mark.parametrize(
    "name", ["", " ", "../up", "a/b", "<b>", "a,b", "a\nb", "=1", "-x", "a#", "\ud800", "x" * 65]
)
def test_a_name_holds_nothing_with_a_meaning_elsewhere(library, name):
    with pytest.raises(InputError, match="cannot be a gesture's name"):
        library.teach(name, PEACE)


def test_a_name_is_no_file_name(library, tmp_path):
    library.teach("CON.txt", PEACE)
    [path] = (tmp_path / "gestures").iterdir()
    assert "con" not in path.name.lower()


@pytest.mark.parametrize(
    ("clips", "error", "cure"),
    [
        ([], InputError, "give three"),
        ([PEACE[0], [Frame(0.0), Frame(1.0)]], InputError, "example 2: no hand"),
        ([PEACE[0][::-1]], InputError, "do not increase"),
        ([[replace(frame, t=frame.t * 10) for frame in PEACE[0]]], LimitError, "15 seconds"),
        (PEACE * 4, LimitError, "10 examples"),
    ],
)
def test_bad_examples_are_refused(library, clips, error, cure):
    with pytest.raises(error, match=cure):
        library.teach("new", clips)
    assert names(library) == []


def test_warnings_name_the_example_and_the_gesture(library):
    def warnings(name, clips):
        return [(each.kind, each.examples, each.like) for each in library.teach(name, clips).warnings]

    assert ("disagree", (2,), None) in warnings("odd", [circles()[0], circles(-1)[1], circles()[2]])
    library.delete("odd")
    assert ("disagree", (3,), None) in warnings("odd", [*PEACE[:2], showings(HORNS)[0]])
    library.delete("odd")
    assert "disagree" not in [kind for kind, *_ in warnings("round", circles())]
    assert warnings("peace", PEACE) == []
    assert warnings("two", PEACE[:2]) == [("few", (), None), ("alike", (), "peace")]
    assert warnings("flick", [performance("swipe_left") for _ in range(3)]) == [("alike", (), "swipe_left")]


@pytest.mark.parametrize(
    ("spoil", "reported"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: text.replace('"format_version":1', '"format_version":2'), "upgrade handcue"),
        (lambda text: text.replace('"t":[0.0,', '"t":[NaN,'), "finite"),
        (lambda text: text.replace('"t":[0.0,', '"t":['), "its own time"),
        (lambda text: text.replace('"peace"', '"other"'), "gestures import"),
    ],
)
def test_a_damaged_file_is_reported_and_skipped(bundle, tmp_path, taught, spoil, reported, caplog):
    Library(bundle, tmp_path).import_(document.dump(taught.gestures))
    [path] = [path for path in tmp_path.iterdir() if "peace" in path.read_text()]
    path.write_text(spoil(path.read_text()))
    library = Library(bundle, tmp_path)
    [problem] = library.problems()
    assert names(library) == ["circle"] and str(path) in problem and reported in problem
    assert caplog.messages == [problem]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_may_pass_through_an_editor(library, taught, encoding):
    library.import_(json.dumps(json.loads(document.dump(taught.gestures)), indent=1).encode(encoding))
    assert names(library) == ["circle", "peace"]


def test_another_librarys_changes_arrive_by_themselves(bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "POLL_S", 0)
    watching, other = Library(bundle, tmp_path / "new"), Library(bundle, tmp_path / "new")
    other.teach("peace", PEACE)
    assert watching.current().names == ("peace",) and watching.current() is watching.current()
    other.delete("peace")
    assert watching.current().names == ()


def test_one_of_several_threads_gets_a_name(library):
    with ThreadPoolExecutor(3) as pool:
        attempts = [pool.submit(library.teach, "peace", PEACE) for _ in range(3)]
    assert sorted(isinstance(each.exception(), NameTakenError) for each in attempts) == [False, True, True]
    assert names(library) == ["peace"]


def test_an_unwritable_home_names_the_cure(bundle, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HandcueError, match="HANDCUE_HOME"):
        Library(bundle, tmp_path / "file" / "gestures").teach("peace", PEACE)


# The kernel's limit on a file's size kills it in the middle of the write itself.
DYING = """
import resource, signal, sys
from dataclasses import replace
from pathlib import Path
from handcue.teaching.store import Store

store = Store(Path(sys.argv[1]))
store.refresh()
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
store.write(replace(store.gestures[0], kind="movement"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_dying_during_a_write_loses_nothing(library, tmp_path):
    library.teach("peace", PEACE)
    before = library.export()
    assert subprocess.run([sys.executable, "-c", DYING, tmp_path / "gestures"]).returncode < 0
    assert [path.stat().st_size for path in (tmp_path / "gestures").glob(".partial*/*")] == [5000]
    assert library.export() == before and library.problems() == []
