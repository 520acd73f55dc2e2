"""Many small jobs for the price of one change of thread."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

type Job = tuple[Callable[[], Any], asyncio.Future[Any]]
type Outcome = tuple[Any, Exception | None]


class Batcher:
    """Runs jobs off the event loop, in order. Those that come while it is busy go together, next.

    A skeleton frame is less work than handing it to a thread, and threads that run Python only take turns.
    """

    def __init__(self) -> None:
        self._waiting: list[Job] = []
        self._busy = False

    async def run[Answer](self, work: Callable[[], Answer]) -> Answer:
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((work, answer))
        if not self._busy:
            self._start()
        return await answer

    def _start(self) -> None:
        jobs, self._waiting = self._waiting, []
        self._busy = bool(jobs)
        if jobs:
            batch = asyncio.get_running_loop().run_in_executor(None, lambda: [_do(work) for work, _ in jobs])
            batch.add_done_callback(partial(self._finish, jobs))

    def _finish(self, jobs: list[Job], batch: asyncio.Future[list[Outcome]]) -> None:
        for (_, answer), (value, error) in zip(jobs, batch.result(), strict=True):
            if answer.cancelled():
                continue
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(value)
        # After the callers have had their turn, so that those with a job at hand join the next batch.
        asyncio.get_running_loop().call_soon(self._start)


def _do(work: Callable[[], Any]) -> Outcome:
    try:
        return work(), None
    except Exception as error:
        return None, error
