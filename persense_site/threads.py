"""A few threads for the event loop to hand work to."""

import asyncio
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

Task = tuple[Callable[[], None], asyncio.Future[None]]


class Threads:
    """Costs a request less than `run_in_executor`, as it needs no lock and no second future.

    The thread that worked last goes first, since its database connection has the warmest cache.
    Use it only from the loop's own thread.
    """

    def __init__(self, count: int, name: str) -> None:
        self.idle: list[SimpleQueue[Task]] = [SimpleQueue() for _ in range(count)]
        self.waiting: deque[Task] = deque()
        self.count = count
        for inbox in self.idle:
            Thread(target=self._serve, args=[inbox], name=name, daemon=True).start()

    @property
    def busy(self) -> int:
        return self.count - len(self.idle)

    def run(self, work: Callable[[], None]) -> asyncio.Future[None]:
        done = asyncio.get_running_loop().create_future()
        if self.idle:
            self.idle.pop().put((work, done))
        else:
            self.waiting.append((work, done))
        return done

    def _serve(self, inbox: SimpleQueue[Task]) -> None:
        while True:
            self._carry_out(inbox, *inbox.get())

    def _carry_out(
        self, inbox: SimpleQueue[Task], work: Callable[[], None], done: asyncio.Future[None]
    ) -> None:
        failure = None
        try:
            work()
        except BaseException as error:
            failure = error
        if not (loop := done.get_loop()).is_closed():
            loop.call_soon_threadsafe(self._finish, inbox, done, failure)

    def _finish(
        self, inbox: SimpleQueue[Task], done: asyncio.Future[None], failure: BaseException | None
    ) -> None:
        if self.waiting:
            inbox.put(self.waiting.popleft())
        else:
            self.idle.append(inbox)
        if done.cancelled():
            return
        if failure:
            done.set_exception(failure)
        else:
            done.set_result(None)
