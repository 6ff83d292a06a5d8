"""Any server that speaks OpenAI's chat completions API, local or hosted."""

import json
import re
import time
from typing import Any, NamedTuple

import httpx2

from byway.core import jsontext
from byway.core.secrets import redact
from byway.core.text import decode
from byway.llm import replies
from byway.llm.model import (
    MAX_OUTPUT,
    ModelBusy,
    ModelUnavailable,
    Prompt,
    Reply,
    Usage,
    failure,
    timed_out,
    too_large,
)

LOGIN = "Put the key in an environment variable, and name that in models.api_key_variable."
SMALLEST_WINDOW = 500  # A smaller count is what a server did not have in its cache.
LEAST_READ = 0.75

# Tokenizers split at least here, so the count of these is below the count of tokens.
_PIECE = re.compile(r"[^\w\s]?[A-Za-z]+|\d{1,3}|[^\w\s]+|[^\W\d_]{1,5}")


class _Answer(NamedTuple):
    status: int
    text: str
    retry_after: float


class Endpoint:
    """A chat model at a URL. Only the key that is passed in is ever sent to it."""

    def __init__(self, url: str, model: str, timeout: float, key: str = "") -> None:
        self.name = f"endpoint ({model})" if model else "endpoint"
        self._url = redact(url)
        self._model = model
        self._timeout = timeout
        self._takes_schema = True
        self._client = httpx2.Client(
            base_url=url,
            headers={
                "Authorization": f"Bearer {key or 'none'}",
                "Content-Type": "application/json",
            },
            timeout=timeout,
            follow_redirects=True,  # which drops the key when it leads to another server
        )

    def ask(self, prompt: Prompt[Any]) -> Reply:
        completion = self._complete(prompt)
        match completion:
            case {"choices": [{"message": dict(message)}, *_]}:
                usage = Usage.read(completion.get("usage"), ["prompt_tokens"], "completion_tokens")
                self._check_all_was_read(prompt, usage.input_tokens)
                return Reply(message.get("content") or "", usage)
            case {"error": {"message": str(problem)} as details}:  # A router may send it with 200.
                code = details.get("code")
                raise failure(self._url, code if isinstance(code, int) else None, problem, LOGIN)
        raise ModelBusy(
            f"{self._url} did not answer with a chat completion.",
            "Check the endpoint's URL; it usually ends in /v1.",
        )

    def _check_all_was_read(self, prompt: Prompt[Any], read: int) -> None:
        """Ollama drops what does not fit its window, and answers as if nothing were missing."""
        sent = len(_PIECE.findall(prompt.system + prompt.text))
        if SMALLEST_WINDOW <= read < LEAST_READ * sent:
            window = 2 ** (2 * sent).bit_length()
            fitting = max(round(2 * read - 2000, -3), 2000)
            raise ModelUnavailable(
                f"{self._url} read only {read:,} tokens of at least {sent:,}: it truncated the "
                "prompt, so its answer was not used.",
                f"Give the model a longer context (for Ollama, start it with "
                f"OLLAMA_CONTEXT_LENGTH={window}), or set shortlist.budget_chars to {fitting}.",
            )

    def _complete(self, prompt: Prompt[Any]) -> Any:
        schema = replies.for_decoding(prompt.schema, constrained=True)
        # Some servers enforce a schema without showing it to the model, and some do neither.
        system = f"{prompt.system}\n\nReply with JSON in this schema: {json.dumps(schema)}"
        request: dict[str, Any] = {
            "model": self._model or self._only_model(),
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": prompt.text},
            ],
        }
        if self._takes_schema:
            shape = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        answer = self._send("POST", "chat/completions", request)
        if (
            answer.status in (400, 422)
            and "response_format" in request
            and any(word in answer.text for word in ("response_format", "json_schema"))
        ):
            self._takes_schema = False
            return self._complete(prompt)
        return self._content(answer)

    def _only_model(self) -> str:
        answer = self._send("GET", "models")
        match None if answer.status == 404 else self._content(answer):
            case {"data": [{"id": str(only)}]}:
                self._model = only
                return only
        raise ModelUnavailable(
            f"{self._url} does not list exactly one model.", "Choose one with models.name."
        )

    def _send(self, method: str, path: str, request: Any = None) -> _Answer:
        """The client's time-out restarts with each byte, and routers send blanks meanwhile."""
        deadline, body = time.monotonic() + self._timeout, bytearray()
        content = jsontext.dumps(request) if request else None
        try:
            with self._client.stream(method, path, content=content) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_OUTPUT:
                        raise too_large(self._url)
                    if time.monotonic() > deadline:
                        raise timed_out(self._url, self._timeout)
        except httpx2.TimeoutException:
            raise timed_out(self._url, self._timeout) from None
        except httpx2.HTTPError:
            remedy = "Start the server, or correct its URL."
            raise ModelBusy(f"Cannot reach {self._url}.", remedy) from None
        after = response.headers.get("retry-after", "")
        wait = float(after) if after.isdecimal() else 0
        return _Answer(response.status_code, decode(bytes(body)), wait)

    def _content(self, answer: _Answer) -> Any:
        if answer.status >= 400:
            raise failure(self._url, answer.status, answer.text, LOGIN, answer.retry_after)
        return replies.json_or_none(answer.text)
