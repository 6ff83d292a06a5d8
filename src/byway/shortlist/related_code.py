"""The passages that bear most on an idea, so that a judge can see whether it is done already."""

import math
from collections import Counter
from collections.abc import Sequence

from byway.shortlist import words
from byway.shortlist.envelope import MAX_LINE, Source, redact_lines

PASSAGES = 12
PASSAGES_A_FILE = 3
BEFORE, AFTER = 3, 10


def related_code(title: str, details: str, files: Sequence[Source]) -> list[Source]:
    """Best first. A rare word counts for more than a common one, and a name from code for most."""
    weights = dict.fromkeys(words.stems(details), 1.0) | dict.fromkeys(words.stems(title), 2.0)
    weights |= dict.fromkeys(words.names(f"{title} {details}"), 3.0)
    lowered = [file.text.lower() for file in files]
    held = [[word for word in weights if word in text] for text in lowered]
    for word, count in Counter(word for found in held for word in found).items():
        weights[word] *= math.log(1 + len(files) / count) ** 2
    totals = [sum(map(weights.__getitem__, found)) for found in held]
    scored = []
    for index in sorted(range(len(files)), key=lambda index: -totals[index])[: 4 * PASSAGES]:
        for number, line in enumerate(lowered[index].split("\n")):
            if len(line) < MAX_LINE and (
                score := sum(weights[w] for w in held[index] if w in line)
            ):
                scored.append((-score / (2 if files[index].kind == "other" else 1), index, number))
    chosen: dict[int, list[int]] = {}
    for _, index, number in sorted(scored):
        taken = chosen.get(index, [])
        if len(taken) < PASSAGES_A_FILE and all(abs(number - other) > AFTER for other in taken):
            chosen[index] = [*taken, number]
            if sum(map(len, chosen.values())) == PASSAGES:
                break
    return [_passages(files[index], numbers) for index, numbers in chosen.items()]


def _passages(file: Source, numbers: list[int]) -> Source:
    lines = enumerate(redact_lines(file.text).split("\n"))
    near = {other for number in numbers for other in range(number - BEFORE, number + AFTER + 1)}
    shown = (f"{number + 1}| {line}" for number, line in lines if number in near and line.strip())
    return Source("related", file.name, "\n".join(shown))
