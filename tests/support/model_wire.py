"""One scripted reply, in the wire format of each model API."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Call:
    """A tool call. Claude Code and Codex take MCP tools as `mcp__server__tool`."""

    name: str
    input: Json = field(default_factory=dict)


@dataclass
class Reply:
    """What the model says. Clients believe the token counts, so any context fill can be staged."""

    text: str = ""
    calls: Sequence[Call] = ()
    input_tokens: int = 100
    output_tokens: int = 10
    cached_tokens: int = 0
    truncated: bool = False
    delay: float = 0


def encode(api: str, request: Json, reply: Reply) -> tuple[bytes, str]:
    """Return the response's body and content type."""
    model = request.get("model", "scripted")
    if api == "codex":
        return _stream(_codex_events(reply))
    if api == "gemini":
        return _stream([_gemini_response(reply)])
    if api == "claude":
        whole, events = _claude_message(model, reply), _claude_events
    else:
        whole, events = _chat_completion(model, reply), _chat_chunks
    if request.get("stream"):
        return _stream(events(whole))
    return json.dumps(whole).encode(), "application/json"


def error(status: int, message: str) -> Json:
    kind = ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message, "code": None}}


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _stream(events: Iterable[Json | str]) -> tuple[bytes, str]:
    frames = []
    for event in events:
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        frames.append(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(frames).encode(), "text/event-stream"


def _claude_message(model: str, reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": _new_id("toolu"), "name": call.name, "input": call.input}
        for call in reply.calls
    ]
    stop_reason = "tool_use" if reply.calls else "end_turn"
    return {
        "id": _new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": "max_tokens" if reply.truncated else stop_reason,
        "usage": {
            "input_tokens": reply.input_tokens,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


def _claude_events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            arguments = json.dumps(block["input"])
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": arguments}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": {"output_tokens": message["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _codex_events(reply: Reply) -> Iterator[Json]:
    response_id = _new_id("resp")
    yield {"type": "response.created", "response": {"id": response_id}}
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        item = {"type": "message", "role": "assistant", "content": content}
        yield {"type": "response.output_item.done", "item": item}
    for call in reply.calls:
        yield {"type": "response.output_item.done", "item": _codex_call(call)}
    input_tokens = reply.input_tokens + reply.cached_tokens
    usage = {
        "input_tokens": input_tokens,
        "input_tokens_details": {"cached_tokens": reply.cached_tokens},
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": input_tokens + reply.output_tokens,
    }
    yield {"type": "response.completed", "response": {"id": response_id, "usage": usage}}


def _codex_call(call: Call) -> Json:
    if call.name in ("apply_patch", "exec"):  # These take plain text.
        [text] = call.input.values()
        item = {"type": "custom_tool_call", "input": text}
    else:
        item = {"type": "function_call", "arguments": json.dumps(call.input)}
    namespace, _, name = call.name.rpartition("__")
    item |= {"call_id": _new_id("call"), "name": name}
    return item | {"namespace": namespace} if namespace else item


def _gemini_response(reply: Reply) -> Json:
    parts: list[Json] = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": call.name, "args": call.input}} for call in reply.calls]
    prompt_tokens = reply.input_tokens + reply.cached_tokens
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": prompt_tokens,
            "cachedContentTokenCount": reply.cached_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": prompt_tokens + reply.output_tokens,
        },
    }


def _chat_completion(model: str, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None}
    if reply.calls:
        message["tool_calls"] = [
            {
                "index": index,
                "id": _new_id("call"),
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.input)},
            }
            for index, call in enumerate(reply.calls)
        ]
    finish_reason = "length" if reply.truncated else "tool_calls" if reply.calls else "stop"
    prompt_tokens = reply.input_tokens + reply.cached_tokens
    return {
        "id": _new_id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": prompt_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": reply.output_tokens,
            "total_tokens": prompt_tokens + reply.output_tokens,
        },
    }


def _chat_chunks(completion: Json) -> Iterator[Json | str]:
    choice = completion["choices"][0]
    delta = {"index": 0, "delta": choice["message"], "finish_reason": choice["finish_reason"]}
    yield completion | {"object": "chat.completion.chunk", "choices": [delta]}
    yield "[DONE]"
