"""The OpenAPI document, generated from the routes' own types."""

import functools
import inspect
import re
from typing import Any

import msgspec
from starlette.responses import Response

from byway import __version__
from byway.core.schema import add_limits
from byway.web.call import Call
from byway.web.problems import ErrorReply
from byway.web.routing import NDJSON, Endpoint, Routes, endpoints_of

routes = Routes()
_REFERENCE = "#/components/schemas/{name}"
_PROJECT = {
    "name": "project",
    "in": "query",
    "description": "A project's id or name. Needed only by a caller who can see several.",
    "schema": {"type": "string"},
}
_STREAM = "Lines of `output` or `progress`, then one `result` or `error`."
_HEALTH = {
    "operationId": "health",
    "summary": "Check that the server is up.",
    "security": [],
    "responses": {"200": {"description": "It is."}},
}


@routes.get("/openapi.json", spans=True)
def openapi(call: Call) -> dict[str, Any]:
    """Get this document."""
    return document()


@functools.cache
def document() -> dict[str, Any]:
    endpoints = endpoints_of("byway.web.api")
    used = [shape for each in endpoints for shape in _json_shapes(each) if shape]
    shapes = list(dict.fromkeys([ErrorReply, *used]))
    generated, components = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    add_limits(components)
    schemas = dict(zip(shapes, generated, strict=True))
    paths: dict[str, Any] = {"/health": {"get": _HEALTH}}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Byway", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json_shapes(endpoint: Endpoint) -> tuple[Any, Any]:
    """The types of the body and of the reply, each None unless it is JSON."""
    reply = endpoint.types["return"]
    return endpoint.types.get("body", endpoint.takes), None if reply is Response else reply


def _operation(endpoint: Endpoint, schemas: dict[Any, Any]) -> dict[str, Any]:
    def as_json(shape: Any) -> dict[str, Any]:
        return {"application/json": {"schema": schemas[shape]}}

    body, reply = _json_shapes(endpoint)
    content = as_json(reply) if reply else {"text/plain": {}}
    if endpoint.streams:
        content[NDJSON] = {"schema": {"description": _STREAM}}
    operation = {
        "operationId": endpoint.handler.__name__,
        "summary": inspect.getdoc(endpoint.handler),
        "parameters": [*_path_parameters(endpoint.path), *_query_parameters(endpoint), _PROJECT],
        "responses": {
            "200": {"description": "Done.", "content": content},
            "default": {"description": "Not done.", "content": as_json(ErrorReply)},
        },
    }
    if body:
        operation["requestBody"] = {"content": as_json(body)}
    return operation


def _path_parameters(path: str) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]


def _query_parameters(endpoint: Endpoint) -> list[dict[str, Any]]:
    if (shape := endpoint.types.get("query")) is None:
        return []
    _, components = msgspec.json.schema_components([shape])
    fields = components[shape.__name__]["properties"]
    return [{"name": name, "in": "query", "schema": schema} for name, schema in fields.items()]
