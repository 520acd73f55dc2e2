"""handcue alone is installed afresh. Its dependencies are borrowed, which keeps this quick and offline."""

import json
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PIP = (sys.executable, "-m", "pip", "--quiet")
ALONE = ("--no-deps", "--no-build-isolation", "--no-index")


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What git would carry if everything were committed now."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("repository")
    for name in run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    ).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    git = ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *step)
    return folder


def wheel(repository, folder):
    run(*PIP, "wheel", *ALONE, "--wheel-dir", folder, repository)
    return next(folder.glob("handcue-*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_installed_outside_the_checkout_it_classifies_and_serves(
    package, repository, tmp_path, handcue, serve, one_swipe
):
    venv.create(tmp_path)
    paths = sysconfig.get_paths("venv", {"base": tmp_path, "platbase": tmp_path})
    # The .pth files in a borrowed folder are not read, so the checkout stays out of reach.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=paths["scripts"])
    run(python, *PIP[1:], "install", *ALONE, "--ignore-installed", package(repository, tmp_path))
    assert run(python, "-c", "import handcue; print(handcue.__file__)", cwd=tmp_path).startswith(
        str(tmp_path)
    )

    program = [shutil.which("handcue", path=paths["scripts"])]
    printed = json.loads(handcue("classify", "--json", one_swipe, program=program, cwd=tmp_path).stdout)
    service = serve("--source", "none", program=program)
    answered = httpx.post(f"{service.http}/v1/classify", content=one_swipe.read_bytes()).json()
    assert printed == {"file": str(one_swipe), **answered}
    assert "<canvas" in httpx.get(service.http).text
    assert httpx.get(f"{service.http}/assets/main.js").status_code == 200
