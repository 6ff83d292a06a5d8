"""Any server that speaks OpenAI's chat completions API, local or hosted."""

import json
from typing import Any

import openai

from byway.core.secrets import redact
from byway.llm import replies
from byway.llm.model import (
    ModelBusy,
    ModelError,
    ModelUnavailable,
    Prompt,
    Reply,
    Usage,
    failure,
    timed_out,
)

LOGIN = "Put the key in an environment variable, and name that in models.api_key_variable."


class Endpoint:
    """A chat model at a URL. Only the key that is passed in is ever sent to it."""

    def __init__(self, url: str, model: str, timeout: float, key: str = "") -> None:
        self.name = f"endpoint ({model})" if model else "endpoint"
        self._url = redact(url)
        self._model = model
        self._timeout = timeout
        self._takes_schema = True
        self._client = openai.OpenAI(
            base_url=url, api_key=key or "none", timeout=timeout, max_retries=0
        )

    def ask(self, prompt: Prompt[Any]) -> Reply:
        try:
            body = self._complete(prompt)
        except openai.OpenAIError as error:
            raise self._translate(error) from None
        try:
            completion = json.loads(body)
            content = completion["choices"][0]["message"]["content"] or ""
            counts = completion.get("usage") or {}
            tokens = (int(counts.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
            cost = counts.get("cost")
            usage = Usage(next(tokens), next(tokens), cost if isinstance(cost, float) else None)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelBusy(
                f"{self._url} did not answer with a chat completion.",
                "Check the endpoint's URL; it usually ends in /v1.",
            ) from None
        return Reply(content, usage)

    def _complete(self, prompt: Prompt[Any]) -> str:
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
        try:
            return str(self._client.chat.completions.with_raw_response.create(**request).text)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "response_format" in request and any(
                word in error.message for word in ("response_format", "json_schema")
            ):
                self._takes_schema = False
                return self._complete(prompt)
            raise

    def _only_model(self) -> str:
        try:
            listing = json.loads(self._client.models.with_raw_response.list().text)
            (only,) = [str(model["id"]) for model in listing["data"]]
        except (openai.NotFoundError, ValueError, LookupError, TypeError):
            raise ModelUnavailable(
                f"{self._url} does not list exactly one model.", "Choose one with models.name."
            ) from None
        self._model = only
        return only

    def _translate(self, error: openai.OpenAIError) -> ModelError:
        if isinstance(error, openai.APITimeoutError):
            return timed_out(self._url, self._timeout)
        if isinstance(error, openai.APIStatusError):
            after = error.response.headers.get("retry-after", "")
            wait = float(after) if after.isdecimal() else 0
            return failure(self._url, error.status_code, error.message, LOGIN, wait)
        return ModelBusy(f"Cannot reach {self._url}.", "Start the server, or correct its URL.")
