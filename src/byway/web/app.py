"""Assembles the application."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Lifespan

from byway.core.errors import BywayError
from byway.web import public
from byway.web.guard import STATIC, Guard
from byway.web.problems import HttpError, error_response
from byway.web.routing import all_routes
from byway.web.site import Site


def create_app(
    site: Site,
    *,
    routes: Sequence[BaseRoute] = (),
    lifespan: Lifespan[Starlette] | None = None,
) -> Starlette:
    """Extra `routes` sit behind the guard."""
    # The Windows registry can call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app = Starlette(
        routes=[
            Route("/login", public.login, methods=["GET", "POST"]),
            Route("/logout", public.logout, methods=["POST"]),
            Route("/health", public.health),
            Mount(STATIC, StaticFiles(directory=Path(__file__).with_name("static"))),
            *all_routes(site),
            *routes,
        ],
        middleware=[Middleware(Guard, site=site)],
        exception_handlers={HTTPException: _no_route, BywayError: error_response},
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False
    app.state.site = site
    return app


def _no_route(request: Request, error: Exception) -> Response:
    remedy = "/openapi.json lists the routes."
    if isinstance(error, HTTPException) and error.status_code == 405:
        cause = f"This address does not take {request.method}."
        return error_response(request, HttpError(405, "wrong_method", cause, remedy, error.headers))
    return error_response(request, HttpError(404, "not_found", "There is nothing here.", remedy))
