"""The routes that need no caller: signing in and out, and health."""

from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from byway.web import sessions
from byway.web.guard import not_signed_in
from byway.web.problems import json_response
from byway.web.site import Site


async def login(request: Request) -> Response:
    """Takes a login link's code by GET, or a pasted token by POST."""
    site: Site = request.app.state.site
    if request.method == "HEAD":
        return Response()  # a link checker must not use the link up
    if request.method == "POST":
        form = parse_qs((await request.body()).decode("utf-8", "replace"))
        secret, refusal = form.get("token", [""])[0], "That token is not valid."
    else:
        secret, refusal = request.query_params.get("code", ""), "That link works only once."
    if not secret:
        raise not_signed_in("Sign in to go on.", site)
    key, earlier = sessions.new_key(), sessions.cookie_of(request)
    if await run_in_threadpool(site.access.sign_in, secret.strip(), sessions.cookie_for(key)):
        if earlier:
            await run_in_threadpool(site.access.sign_out, earlier)
        return _signed_in(request, key)
    caller = await run_in_threadpool(site.access.session, earlier)
    if caller and request.method == "GET":
        return RedirectResponse(sessions.destination(request), 303)
    raise not_signed_in(refusal, site)


def _signed_in(request: Request, key: str) -> Response:
    # A browser sends the fragment to no server. session.js takes it out of the address.
    reply = RedirectResponse(f"{sessions.destination(request)}#key={key}", 303)
    # uvicorn heeds this header only from loopback. Believing anyone can only guard more.
    secure = request.headers.get("x-forwarded-proto", "").lower().startswith("https")
    secure |= request.headers.get("origin", "").startswith("https:")
    name, cookie = sessions.cookie_name(request), sessions.cookie_for(key)
    reply.set_cookie(name, cookie, httponly=True, samesite="strict", secure=secure)
    return reply


async def logout(request: Request) -> Response:
    site: Site = request.app.state.site
    if cookie := sessions.cookie_of(request):
        await run_in_threadpool(site.access.sign_out, cookie)
    reply = RedirectResponse("/login", 303)
    reply.delete_cookie(sessions.cookie_name(request))
    return reply


async def health(request: Request) -> Response:
    return json_response({"status": "ok"})
