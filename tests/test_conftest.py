import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("ci", "outcome"), [("", "2 skipped"), ("true", "1 skipped, 1 error")])
def test_only_ci_fails_without_the_real_data(tmp_path, ci, outcome):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    tests = "import pytest\ndef test_real(data): pass\ndef test_other(): pytest.skip()\n"
    (tmp_path / "test_sample.py").write_text(tests)
    env = os.environ | {"CI": ci, "HANDCUE_DATA": ""}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert outcome in result.stdout and result.returncode == bool(ci)
