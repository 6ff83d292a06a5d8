"""A real client that `byway init` has set up, with a scripted model behind it."""

import json

from tests.support.model_server import Call

ANSWER = "Memcached-7f3a"
ASK = Call("mcp__byway__ask", {"question": "Which cache should we use?", "assumption": "Redis"})
IDEA = {"title": "Tidy the parser", "description": "It repeats itself in three places."}
ADD = Call("mcp__byway__add", IDEA)


class Bench:
    """A client that `byway init` has set up, and the person at a terminal beside it."""

    def __init__(self, client, root):
        self.client, self.model, self.root = client, client.model, root

    def person(self, *arguments):
        done = self.client.command("byway", *arguments, "--json", cwd=self.root)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def items(self):
        return {item["title"]: item for item in self.person("list", "--status", "all")}

    def question(self):
        return self.items()[ASK.input["question"]]

    def answer_then(self, step):
        """A step during which the person answers."""

        def act(_):
            self.person("answer", self.question()["suggestion_id"], ANSWER)
            return step

        return act

    def run(self, script, *flags, cwd=None, prompt="Begin MAIN-TASK", **options):
        """Returns this run's requests to the model."""
        self.model.requests.clear()
        self.model.play(script)
        self.result = self.client.run(prompt, *flags, cwd=cwd or self.root, **options)
        return list(self.model.requests)

    def work(self):
        return self.client.shell("echo working")


def set_up(kind, model, home, root):
    bench = Bench(kind(model, home), root)
    bench.person("init", "--host", kind.name, "--yes")
    return bench


def counts(requests, text=ANSWER):
    return [request.text.count(text) for request in requests]
