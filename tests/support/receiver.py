"""A loopback service for Apprise's `json://` URLs."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def receiving(status=200, hang=False):
    """Yields the server, with its `url` and the `messages` that it has had."""
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.messages.append(json.loads(body))
            if hang:
                released.wait()
            with contextlib.suppress(OSError):
                self.send_response(server.status)
                self.end_headers()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.messages, server.status = [], status
    server.url = f"json://127.0.0.1:{server.server_port}/hook-key-1234"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        released.set()
        server.shutdown()
        server.server_close()
