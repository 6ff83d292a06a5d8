"""Answer a batch of prompts within limits on retries, parallelism and the number of calls."""

import queue
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from byway.llm import replies
from byway.llm.model import BadReply, Model, ModelBusy, ModelError, ModelUnavailable, Prompt, Usage
from byway.llm.saved_replies import SavedReplies

T = TypeVar("T")

Progress = Callable[[str, int, int], None]

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60.0
RESUME = "Finished calls are kept: the same command resumes the run."


class Answerer(Protocol):
    """Where a pipeline's replies come from: a model, or files that an agent writes."""

    def answer(self, stage: str, prompts: Sequence[Prompt[T]]) -> list[T | ModelError]:
        """A checked reply, or why there is none, for each prompt. `stage` is generate or judge."""

    def report(self) -> dict[str, Any]:
        """What the run has consumed so far."""

    def finish(self) -> None:
        """The results are stored, so what was kept for resuming can go."""


@dataclass(frozen=True)
class Limits:
    """Bounds on one run. `max_calls` counts every attempt at the main model."""

    retries: int = 2
    parallel: int = 4
    max_calls: int = 200


class Caller:
    """Calls a model. A local judge, if there is one, gets the first try at each verdict."""

    def __init__(
        self,
        model: Model,
        saved: SavedReplies,
        limits: Limits,
        local_judge: Model | None = None,
        progress: Progress = lambda *_: None,
    ) -> None:
        self._model = model
        self._saved = saved
        self._limits = limits
        self._local_judge = local_judge
        self._progress = progress
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._usage = Usage()
        self._counts = {"calls": 0, "resumed": 0, "local_verdicts": 0}
        self._unfinished = False

    def answer(self, stage: str, prompts: Sequence[Prompt[T]]) -> list[T | ModelError]:
        results: dict[int, T | ModelError] = {}
        for index, prompt in enumerate(prompts):
            if (kept := self._saved.recall(prompt)) is not None:
                results[index] = kept
        self._counts["resumed"] += len(results)
        waiting = {index: prompt for index, prompt in enumerate(prompts) if index not in results}
        self._progress(stage, len(results), len(prompts))
        finished = self._start(waiting, judging=stage == "judge")
        try:
            while len(results) < len(prompts):
                index, result = finished.get()
                if isinstance(result, Exception) and not isinstance(result, ModelError):
                    raise result
                results[index] = result
                self._progress(stage, len(results), len(prompts))
        except BaseException:
            self._stop.set()
            raise
        ordered = [results[index] for index in range(len(prompts))]
        self._raise_if_hopeless(ordered)
        return ordered

    def report(self) -> dict[str, Any]:
        return {"model": self._model.name, **self._counts, **vars(self._usage)}

    def finish(self) -> None:
        """After an outage the saved replies stay, so the next run asks only for what is missing."""
        if not self._unfinished:
            self._saved.clear()

    def _start(
        self, waiting: dict[int, Prompt[T]], judging: bool
    ) -> queue.SimpleQueue[tuple[int, Any]]:
        finished: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        jobs = iter(waiting.items())

        def take() -> tuple[int, Prompt[T]] | None:
            with self._lock:
                return next(jobs, None)

        def work() -> None:
            while job := take():
                index, prompt = job
                try:
                    finished.put((index, self._settle(prompt, judging)))
                except Exception as error:  # Handed to the thread that asked.
                    if isinstance(error, ModelUnavailable):
                        self._stop.set()
                    finished.put((index, error))

        # Daemons, not an executor: Ctrl-C must not wait for a call that hangs.
        for _ in range(min(self._limits.parallel, len(waiting))):
            threading.Thread(target=work, daemon=True).start()
        return finished

    def _settle(self, prompt: Prompt[T], judging: bool) -> T:
        if judging and (verdict := self._try_local(prompt)) is not None:
            return verdict
        attempt = 0
        while True:
            self._count_call()
            try:
                return self._attempt(self._model, prompt)
            except (BadReply, ModelBusy) as error:
                if attempt >= self._limits.retries:
                    raise
                if isinstance(error, ModelBusy):
                    wait = max(error.wait, FIRST_WAIT_SECONDS * 2**attempt)
                    self._stop.wait(min(wait, LONGEST_WAIT_SECONDS))
            attempt += 1

    def _try_local(self, prompt: Prompt[T]) -> T | None:
        judge = self._local_judge
        if judge is None or self._stop.is_set():
            return None
        try:
            verdict = self._attempt(judge, prompt)
        except BadReply:
            return None
        except ModelError:
            self._local_judge = None  # Down or slow: do not wait for it once per verdict.
            return None
        with self._lock:
            self._counts["local_verdicts"] += 1
        return verdict

    def _count_call(self) -> None:
        with self._lock:
            if self._stop.is_set():
                raise ModelBusy("The run was stopped.")
            if self._counts["calls"] >= self._limits.max_calls:
                raise ModelUnavailable(
                    f"Stopped at the cap of {self._limits.max_calls} model calls.",
                    "Raise models.max_calls, or ask for fewer candidates or judges.",
                )
            self._counts["calls"] += 1

    def _attempt(self, model: Model, prompt: Prompt[T]) -> T:
        reply = model.ask(prompt)
        with self._lock:
            self._usage += reply.usage
        value = replies.decode(reply.content)
        checked = prompt.check(value)
        self._saved.keep(prompt, value)
        return checked

    def _raise_if_hopeless(self, results: Sequence[object]) -> None:
        fatal = [result for result in results if isinstance(result, ModelUnavailable)]
        busy = [result for result in results if isinstance(result, ModelBusy)]
        self._unfinished |= bool(busy)
        if fatal or (busy and len(busy) == len(results)):
            error = (fatal or busy)[0]
            raise type(error)(error.cause, f"{error.remedy} {RESUME}")
