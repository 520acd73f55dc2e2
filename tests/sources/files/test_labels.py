import pytest

from handcue.errors import InputError
from handcue.sources.labels import Annotation, read_labels


@pytest.mark.parametrize(
    "content",
    [
        b"label,start,end,fingers\ngrab,1.5,2,one\nmy wave,63.25,64,\n",
        b"\xef\xbb\xbfTake\r\nLabel;Start (s);End (s);Fingers\r\ngrab;1,5;2;One\r\nmy wave;63,25;64\r\n;;",
        b'note,end,start,label,fingers\n"late; slow; odd",1:04,1:03.25,my wave\n,2,"1,5",grab,one',
        "label\tstart\tend\tfingers\ngrab\t1.5\t2\tone\nmy wave\t63.25\t64\t".encode("utf-16"),
        b"label,start,end,fingers\ngrab,1.5,2,one\nmy wave,63.25,64,\nTotal,64.75,66,\nAverage,32.4,33,",
        b"no,label,start,end,fingers\n,,s,s,\n1,grab,1.5,2,one\n2,my wave,63.25,64,\nGrand total:,2,,,",
    ],
)
def test_labels_as_spreadsheets_save_them(tmp_path, content):
    (path := tmp_path / "take.labels.csv").write_bytes(content)
    assert read_labels(path) == [Annotation("grab", 1.5, 2, "one"), Annotation("my wave", 63.25, 64)]


def test_a_label_is_one_label_however_it_is_typed(tmp_path):
    typed = ["Swipe Left.", "GRAB", "None", "Caf\u00e9", "cafe\u0301"]
    rows = "".join(f"{label},{t},{t}\n" for t, label in enumerate(typed))
    (path := tmp_path / "take.labels.csv").write_text(f"label,start,end\n{rows}", "utf-8")
    assert [each.label for each in read_labels(path)] == ["swipe_left", "grab", "none", *["Caf\u00e9"] * 2]


def test_a_gesture_may_be_named_like_a_sum(tmp_path):
    (path := tmp_path / "take.labels.csv").write_text("label,start,end\nsum,1,2\nsum,3,4\nTotal,4,6")
    assert [annotation.start for annotation in read_labels(path)] == [1, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header"),
        (b"label,start_frame,end_frame\ngrab,30,60", "times in seconds"),
        (b"label,start,end\ngrab,2,1", "line 2: give start and end"),
        (b'label,start,end\ngrab,"1,300","1,301.25"', "line 2: 1,300 could be thousands"),
        (b'label,start,end\ngrab,1,"1,2.5"', "line 2: give start and end"),
        (b"label,start,end\ngrab,1", "line 2: give start and end"),
        (b"label,start,end\nr\xe9p\xe9ter,1,2", "save as UTF-8"),
        (b"label,start,end,fingers\ngrab,1,2,two", "one, whole or empty"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    (path := tmp_path / "take.labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_labels(path)
