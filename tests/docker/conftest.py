import sys
from pathlib import Path

import pytest
import yaml

CHECKOUT = Path(__file__).resolve().parents[2]
ENTRYPOINT = (sys.executable, str(CHECKOUT / "docker/entrypoint.py"))


@pytest.fixture(scope="session")
def compose():
    return yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]
