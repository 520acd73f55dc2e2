"""Reads the TOML file of settings."""

import difflib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from handcue.errors import InputError
from handcue.limits import MB, check_limit


def read_settings_file(path: Path, known: Collection[str], overridden: Collection[str]) -> dict[str, Any]:
    """Without the overridden settings, whether they stand at the top or in a camera's table."""
    values = _parse(path)
    for name in values:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            cure = f"did you mean {near[0]}?" if near else "`handcue serve --help` lists them"
            raise InputError(f"{path}: there is no setting {name!r}: {cure}")
    if isinstance(cameras := values.get("cameras"), dict) and cameras:
        values.setdefault("source", list(cameras))
        values["cameras"] = {name: _without(overridden, table) for name, table in cameras.items()}
    kept: dict[str, Any] = _without(overridden, values)
    return kept


def _without(names: Collection[str], table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {name: value for name, value in table.items() if name not in names}


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MB + 1)
        check_limit(len(content), MB, "bytes of settings", f"check that {path} is the right file")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}): check --config") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8: save it as that") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path} is not TOML ({error}): write lines such as source = "webcam"') from None
