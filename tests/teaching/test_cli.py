import json

from handcue.sources.recording import write_recording

from .acting import VICTORY, circles, showings


def test_from_teaching_to_deleting(handcue, tmp_path):
    def run(*arguments):
        return handcue(*arguments, env={"HANDCUE_HOME": str(tmp_path / "home")}, cwd=tmp_path)

    for name, frames in zip("abcv", [*circles(), showings(VICTORY)[0]], strict=True):
        write_recording(tmp_path / name, frames)
    taught = run("teach", "circle", "a", "c")
    assert (
        "taught circle: a movement" in taught.stdout and "warning: it will often be missed" in taught.stderr
    )
    assert run("gestures", "rename", "circle", "round").returncode == 0
    assert json.loads(run("classify", "--json", "b").stdout)["label"] == "round"
    spotted = run("spot", "--json", "--poses", "--labels", "round,victory", "b", "v").stdout.splitlines()
    assert [json.loads(line)["label"] for line in spotted] == ["round", "victory"]

    assert run("gestures", "export", "a").returncode == 1
    assert (
        run("gestures", "export", "all.json").returncode == run("gestures", "delete", "round").returncode == 0
    )
    assert "imported round" in run("gestures", "import", "all.json").stdout
    (tmp_path / "home/gestures/broken.json").write_text("{")
    listed = run("gestures", "list", "--json")
    assert json.loads(listed.stdout) == {"name": "round", "kind": "movement", "examples": 2, "warnings": []}
    assert "broken.json is skipped" in listed.stderr
