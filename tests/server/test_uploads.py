import asyncio

import httpx
import pytest
from fastapi import FastAPI

from handcue.errors import LimitError
from handcue.server import uploads


def test_a_body_of_unstated_length_is_limited_and_no_file_stays(monkeypatch, tmp_path):
    monkeypatch.setattr(uploads, "MAX_BODY_BYTES", 100)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    app = FastAPI()

    @app.post("/")
    def size(upload: uploads.TheUpload):
        return upload.path.stat().st_size

    async def chunks(count):
        for _ in range(count):
            yield b"x" * 50

    async def post(count):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return (await client.post("http://localhost/", content=chunks(count))).json()

    assert asyncio.run(post(2)) == 100
    with pytest.raises(LimitError):
        asyncio.run(post(3))
    assert not any(tmp_path.iterdir())
