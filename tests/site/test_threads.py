import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from persense_site.threads import Threads


def test_work_waits_in_order_and_neither_a_failure_nor_a_cancellation_costs_a_thread():
    async def run():
        threads, done = Threads(1, "test"), []
        failing = threads.run(lambda: 1 / 0)
        threads.run(lambda: None).cancel()
        later = [threads.run(partial(done.append, number)) for number in range(3)]
        assert threads.busy == 1
        failure, *_ = await asyncio.gather(failing, *later, return_exceptions=True)
        return type(failure), done, threads.busy

    # A browser test may have left a loop running in this thread.
    with ThreadPoolExecutor(1) as apart:
        outcome = apart.submit(asyncio.run, asyncio.wait_for(run(), 30)).result()
    assert outcome == (ZeroDivisionError, [0, 1, 2], 0)
