"""Makes a flag of each field of a settings model, so that flag, variable and query field cannot drift."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from handcue.errors import InputError
from handcue.settings import FILE_ONLY, Options, Settings


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter that is an `Options` model is spread into flags, and gathered again for the call."""
    parameters = inspect.signature(command).parameters
    models = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Options)
    }

    @functools.wraps(command)
    def gathered(**values: Any) -> None:
        built = {name: _build(model, values) for name, model in models.items()}
        command(**{name: values[name] for name in parameters if name not in models}, **built)

    spread = [parameter for name, parameter in parameters.items() if name not in models]
    spread += {name: _flag(model, name) for model in models.values() for name in _flagged(model)}.values()
    gathered.__dict__["__signature__"] = inspect.Signature(spread)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered


def _flagged(model: type[Options]) -> list[str]:
    return [name for name, field in model.model_fields.items() if field.json_schema_extra != FILE_ONLY]


def _build(model: type[Options], values: dict[str, Any]) -> Options:
    given = {name: values[name] for name in _flagged(model) if values[name] is not None}
    try:
        return model(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        if name in given or os.environ.get(_variable(name)):
            place = _dashed(name) if name in given else _variable(name)
        else:
            place = f"{'.'.join(map(str, fault['loc']))} in the settings file"
        unknown = fault["type"] == "extra_forbidden"
        problem = "there is no such setting for one camera" if unknown else fault["msg"]
        raise InputError(f"{place}: {problem}") from None


def _flag(model: type[Options], name: str) -> inspect.Parameter:
    field = model.model_fields[name]
    is_switch = field.annotation is bool
    notes = [
        field.description,
        _default(field),
        f"[{_variable(name)}]" if issubclass(model, Settings) else "",
    ]
    option = typer.Option(
        f"{_dashed(name)}/{_dashed('no_' + name)}" if is_switch else _dashed(name),
        help=" ".join(filter(None, notes)),
        metavar=None if is_switch else "|".join(_choices(field.annotation)) or "VALUE",
        show_default=False,
    )
    # Values stay text here: the model parses them, as it does those of the environment.
    kind: Any = (
        bool | None if is_switch else list[str] | None if field.annotation == list[str] else str | None
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


def _default(field: FieldInfo) -> str:
    values = field.default if isinstance(field.default, list) else [field.default]
    return f"Default: {','.join(map(str, values))}." if field.default else ""


def _choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return [str(choice) for choice in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _dashed(name: str) -> str:
    return "--" + name.replace("_", "-")


def _variable(name: str) -> str:
    return Settings.model_config["env_prefix"] + name.upper()
