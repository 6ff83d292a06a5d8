"""A TCP relay on loopback, to stand between Byway and the tests' database as a bad network does."""

import contextlib
import socket
import threading
import time


class Relay:
    """Set `silent` to swallow all traffic, `delay` to slow replies, or `at_commit` to break one.

    `at_commit` is "lose reply", "hang" (it commits, in silence) or "lose request".
    """

    def __init__(self, target_port):
        self.silent, self.delay, self.at_commit = False, 0.0, None
        self.connections, self.sent = 0, bytearray()
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = [self._listener]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        _cut(*self._sockets)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                server = socket.create_connection(self._target)
                self._sockets += [client, server]
                fault = []
                for side, work in ((client, self._requests), (server, self._replies)):
                    side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=work, args=(client, server, fault), daemon=True).start()

    def _requests(self, client, server, fault):
        with contextlib.suppress(OSError):
            while data := client.recv(65536):
                self.sent += data
                if self.at_commit and b"COMMIT\0" in data:
                    fault.append(self.at_commit)
                    self.at_commit = None
                if fault == ["lose request"]:
                    break
                if not self.silent:
                    server.sendall(data)
        _cut(client, server)

    def _replies(self, client, server, fault):
        with contextlib.suppress(OSError):
            while (data := server.recv(65536)) and fault != ["lose reply"]:
                time.sleep(self.delay)
                if not (self.silent or fault):
                    client.sendall(data)
        _cut(client, server)


def _cut(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
