"""An uploaded file, as the body or the multipart field `file`, kept on disk while it is read."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO

from anyio import to_thread
from fastapi import Depends, HTTPException
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from handcue.errors import InputError
from handcue.limits import MAX_BODY_BYTES, MAX_SILENCE_S, check_limit

_BINARY = {
    "type": "string",
    "format": "binary",
    "description": "The file. Its content decides how it is read.",
}
OPENAPI_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {"type": "object", "properties": {"file": _BINARY}, "required": ["file"]}
            },
            "application/octet-stream": {"schema": _BINARY},
        },
    }
}
_CURE = "send the file as the body, or as the only multipart field, named 'file'"


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    """The client's name for it. Never part of a path here."""


async def _receive(request: Request) -> AsyncIterator[Upload]:
    _check_size(int(request.headers.get("content-length", 0)))
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    with tempfile.TemporaryDirectory(prefix="handcue-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            name = await (_save_field if is_form else _save_body)(request, file)
        yield Upload(path, name or path.name)


async def _save_body(request: Request, file: BinaryIO) -> str | None:
    async for chunk in _chunks(request):
        await to_thread.run_sync(file.write, chunk)
    return None


async def _save_field(request: Request, file: BinaryIO) -> str | None:
    try:
        # Options belong in the query: one that came as a form field would be ignored unnoticed.
        form = await MultiPartParser(request.headers, _chunks(request), max_files=1, max_fields=0).parse()
    except (MultiPartException, FormParserError):
        raise InputError(f"the form cannot be used: {_CURE}, and options in the query") from None
    try:
        field = form.get("file")
        if not isinstance(field, UploadFile):
            raise InputError(f"there is no file: {_CURE}")
        await to_thread.run_sync(shutil.copyfileobj, field.file, file)
        return field.filename
    finally:
        await form.close()


async def _chunks(request: Request) -> AsyncGenerator[bytes, None]:
    size, body = 0, request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(body, b""), MAX_SILENCE_S):
            size += len(chunk)
            _check_size(size)
            yield chunk
    except ClientDisconnect:
        raise InputError("the upload broke off: send it again") from None
    except TimeoutError:
        reason = f"the upload stalled for {MAX_SILENCE_S} s: send it again"
        raise HTTPException(408, reason, {"Connection": "close"}) from None


def _check_size(size: int) -> None:
    check_limit(size, MAX_BODY_BYTES, "bytes in an upload")


TheUpload = Annotated[Upload, Depends(_receive)]
