"""Where networks run. Apart from the runtime, so that reading the settings does not load that."""

from typing import Literal

Device = Literal["auto", "cuda", "cpu"]
