"""The start and the end of a command's output, however much of it there is."""


class KeptOutput:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._head = self._tail = ""
        self._omitted = 0

    def add(self, text: str) -> None:
        room = self._limit // 2 - len(self._head)
        self._head += text[:room]
        tail = self._tail + text[room:]
        excess = max(0, len(self._head) + len(tail) - self._limit)
        self._tail = tail[excess:]
        self._omitted += excess

    def text(self) -> str:
        """A line that the gap cuts goes whole, since half a secret is no longer recognised."""
        if not self._omitted:
            return self._head + self._tail
        head = self._head.rpartition("\n")[0] or self._head
        tail = self._tail.partition("\n")[2] or self._tail
        omitted = self._omitted + len(self._head + self._tail) - len(head + tail)
        return f"{head}\n[... {omitted:,} characters left out ...]\n{tail}"
