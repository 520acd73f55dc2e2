"""Uploaded files, as the body or multipart fields named `file`, kept on disk while they are read."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Depends, HTTPException
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from handcue.errors import InputError
from handcue.limits import MAX_BODY_BYTES, MAX_SILENCE_S, check_limit
from handcue.teaching.document import MAX_DOCUMENT_BYTES
from handcue.teaching.examples import MAX_EXAMPLES

_UNNAMED = "upload"
_BINARY = {
    "type": "string",
    "format": "binary",
    "description": "The file. Its content decides how it is read.",
}


def _described(field: dict[str, Any]) -> dict[str, Any]:
    form = {"type": "object", "properties": {"file": field}, "required": ["file"]}
    content = {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": _BINARY}}
    return {"requestBody": {"required": True, "content": content}}


OPENAPI_BODY = _described(_BINARY)
OPENAPI_EXAMPLES = _described({"type": "array", "items": _BINARY, "minItems": 1, "maxItems": MAX_EXAMPLES})


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    """The client's name for it. Never part of a path here."""


@asynccontextmanager
async def _received(request: Request, max_files: int, max_bytes: int) -> AsyncIterator[list[Upload]]:
    _check_size(int(request.headers.get("content-length", 0)), max_bytes)
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    chunks = _chunks(request, max_bytes)
    with tempfile.TemporaryDirectory(prefix="handcue-", ignore_cleanup_errors=True) as folder:
        if is_form:
            yield await _save_fields(request, chunks, Path(folder), max_files)
        else:
            yield [await _save_body(chunks, Path(folder, _UNNAMED))]


async def _save_body(chunks: AsyncIterator[bytes], path: Path) -> Upload:
    with path.open("wb") as file:
        async for chunk in chunks:
            await to_thread.run_sync(file.write, chunk)
    return Upload(path, _UNNAMED)


async def _save_fields(
    request: Request, chunks: AsyncGenerator[bytes], folder: Path, max_files: int
) -> list[Upload]:
    cure = (
        "send the file as the body, or as the only multipart field, named 'file'"
        if max_files == 1
        else f"send up to {max_files} files, each as a multipart field named 'file'"
    )
    try:
        # Options belong in the query: one that came as a form field would be ignored unnoticed.
        form = await MultiPartParser(request.headers, chunks, max_files=max_files, max_fields=0).parse()
    except MultiPartException, FormParserError:
        raise InputError(f"the form cannot be used: {cure}, and options in the query") from None
    try:
        fields = [field for field in form.getlist("file") if isinstance(field, UploadFile)]
        if not fields or len(fields) < len(form.multi_items()):
            raise InputError(f"{'a field has another name' if fields else 'there is no file'}: {cure}")
        uploads = [Upload(folder / str(i), field.filename or _UNNAMED) for i, field in enumerate(fields)]
        for upload, field in zip(uploads, fields, strict=True):
            with upload.path.open("wb") as file:
                await to_thread.run_sync(shutil.copyfileobj, field.file, file)
        return uploads
    finally:
        await form.close()


async def _chunks(request: Request, max_bytes: int) -> AsyncGenerator[bytes]:
    size, body = 0, request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(body, b""), MAX_SILENCE_S):
            size += len(chunk)
            _check_size(size, max_bytes)
            yield chunk
    except ClientDisconnect:
        raise InputError("the upload broke off: send it again") from None
    except TimeoutError:
        reason = f"the upload stalled for {MAX_SILENCE_S} s: send it again"
        raise HTTPException(408, reason, {"Connection": "close"}) from None


def _check_size(size: int, max_bytes: int) -> None:
    check_limit(size, max_bytes, "bytes in an upload")


async def _upload(request: Request) -> AsyncIterator[Upload]:
    async with _received(request, 1, MAX_BODY_BYTES) as [upload]:
        yield upload


async def _examples(request: Request) -> AsyncIterator[list[Upload]]:
    async with _received(request, MAX_EXAMPLES, MAX_BODY_BYTES) as uploads:
        yield uploads


async def _document(request: Request) -> AsyncIterator[Upload]:
    async with _received(request, 1, MAX_DOCUMENT_BYTES) as [upload]:
        yield upload


TheUpload = Annotated[Upload, Depends(_upload)]
TheExamples = Annotated[list[Upload], Depends(_examples)]
TheDocument = Annotated[Upload, Depends(_document)]
