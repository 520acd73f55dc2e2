import asyncio
import threading
from functools import partial

from handcue.server.batching import Batcher


def test_each_job_gets_its_own_answer_or_error_off_the_loop():
    async def ask():
        batcher = Batcher()
        jobs = [*(partial(divmod, 6, n) for n in (1, 2, 0, 4)), threading.get_ident]
        return await asyncio.gather(*map(batcher.run, jobs), return_exceptions=True)

    first, second, error, fourth, thread = asyncio.run(ask())
    assert [first, second, fourth] == [(6, 0), (3, 0), (1, 2)]
    assert isinstance(error, ZeroDivisionError) and thread != threading.get_ident()


def test_a_caller_that_gives_up_harms_no_other_and_jobs_keep_their_order():
    done, gate = [], threading.Event()

    async def ask():
        batcher = Batcher()
        jobs = [lambda: gate.wait(60) and done.append(0), *(partial(done.append, n) for n in (1, 2))]
        callers = [asyncio.create_task(batcher.run(job)) for job in jobs]
        await asyncio.sleep(0)
        for caller in callers[:2]:
            caller.cancel()
        gate.set()
        await asyncio.wait_for(callers[2], 60)
        await asyncio.wait_for(batcher.run(partial(done.append, 3)), 60)

    asyncio.run(ask())
    assert done == [0, 1, 2, 3]
