"""One thread that runs every request's sequences in shared batches."""

import asyncio
import contextlib
import logging
import threading
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from ..llm import Model, Result, Step
from ..llm._batch import Batch, Prompt, Settings
from ._errors import Refusal

_log = logging.getLogger("samebits.server")


@dataclass(frozen=True)
class Event:
    """A token of one of a job's sequences. Its last comes with the result."""

    index: int
    step: Step
    result: Result | None


@dataclass
class Rating:
    """A prompt's tokens and, by its first event, a step for each but the first."""

    tokens: list[int]
    steps: list[Step] | None = None


class Job:
    """One request's sequences. It belongs to the event loop that made it."""

    def __init__(self, requests: list[tuple[Prompt, Settings]], rated: Sequence[list[int]]) -> None:
        self.requests = requests
        self.rated = [Rating(tokens) for tokens in rated]  # for each prompt, or for none
        self.cancelled = False
        self._loop = asyncio.get_running_loop()
        self._events: asyncio.Queue[Event | Refusal] = asyncio.Queue()

    def rating(self, index: int) -> Rating | None:
        """That of a sequence's prompt."""
        return self.rated[index * len(self.rated) // len(self.requests)] if self.rated else None

    def enter(self, batch: Batch, index: int) -> int:
        """From the scheduler's thread: add one of its sequences."""
        prompt, settings = self.requests[index]
        if (rating := self.rating(index)) and rating.steps is None:
            rating.steps = batch.rate(rating.tokens, settings.alternatives)
        return batch.add(prompt, settings)

    def post(self, event: Event | Refusal) -> None:
        """From any thread."""
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    async def events(self) -> AsyncIterator[Event]:
        unfinished = len(self.requests)
        while unfinished:
            event = await self._events.get()
            if isinstance(event, Refusal):
                raise event
            unfinished -= event.result is not None
            yield event

    async def results(self) -> list[Result]:
        done = {event.index: event.result async for event in self.events() if event.result}
        return [done[index] for index in range(len(done))]


class Scheduler:
    """First come, first served. The thread runs only while there is work."""

    def __init__(self, model: Model, batch: int, queue: int) -> None:
        self._model = model
        self._slots, self._room = batch, batch + queue
        self._lock = threading.Lock()
        self._waiting: deque[tuple[Job, int]] = deque()
        self._running: dict[int, tuple[Job, int]] = {}  # by their numbers in the batch
        self._entering = 0  # sequences that the thread is moving from one of those to the other
        self._is_awake = False

    def load(self) -> dict[str, int]:
        with self._lock:
            return {"running": len(self._running) + self._entering, "waiting": len(self._waiting)}

    def submit(self, job: Job) -> None:
        """Take all of a job's sequences, or none."""
        with self._lock:
            held = len(self._waiting) + len(self._running) + self._entering
            if held + len(job.requests) > self._room:
                message = f"the server is busy with {held} sequences of {self._room}: try again"
                raise Refusal(429, message, code="rate_limit_exceeded")
            if not self._is_awake:
                threading.Thread(target=self._work, name="samebits-scheduler").start()
                self._is_awake = True
            self._waiting.extend((job, index) for index in range(len(job.requests)))

    def cancel(self, job: Job) -> None:
        """Free its places in the queue now, and in the batch after the current step."""
        with self._lock:
            job.cancelled = True
            self._waiting = deque(each for each in self._waiting if each[0] is not job)

    def _work(self) -> None:
        batch: Batch | None = None
        while self._stays_awake():
            try:
                batch = batch or self._model._batch()
                self._drop_cancelled(batch)
                self._admit(batch)
                if self._running:
                    self._step(batch)
            except Exception as error:
                _log.exception("a pass failed")
                if batch and (culprit := batch.culprit()) in self._running:
                    self._fail_one(batch, culprit, error)
                else:
                    self._fail(error, everyone=batch is None)
                    batch = None

    def _stays_awake(self) -> bool:
        with self._lock:
            self._is_awake = bool(self._waiting or self._running)
            return self._is_awake

    def _drop_cancelled(self, batch: Batch) -> None:
        for sequence, (job, _) in list(self._running.items()):
            if job.cancelled:
                batch.drop(sequence)
                with self._lock:
                    del self._running[sequence]

    def _admit(self, batch: Batch) -> None:
        while len(self._running) < self._slots:
            with self._lock:
                if not self._waiting:
                    return
                job, index = self._waiting.popleft()
                self._entering = 1
            entered = {}
            try:
                entered[job.enter(batch, index)] = (job, index)
            except Exception as error:
                job.post(Refusal(500, f"the sequence could not start: {error}"))
            with self._lock:
                self._running.update(entered)
                self._entering = 0

    def _step(self, batch: Batch) -> None:
        for sequence, step in batch.step():
            job, index = self._running[sequence]
            result = batch.take(sequence) if step.finish_reason else None
            if result:
                with self._lock:
                    del self._running[sequence]
            job.post(Event(index, step, result))

    def _fail_one(self, batch: Batch, sequence: int, error: Exception) -> None:
        batch.drop(sequence)
        with self._lock:
            job, _ = self._running.pop(sequence)
        job.post(Refusal(500, f"the model failed: {error}"))

    def _fail(self, error: Exception, everyone: bool) -> None:
        with self._lock:
            failed = list(self._running.values())
            self._running.clear()
            if everyone:
                failed += self._waiting
                self._waiting.clear()
        for job, _ in failed:
            job.post(Refusal(500, f"the model failed: {error}"))
