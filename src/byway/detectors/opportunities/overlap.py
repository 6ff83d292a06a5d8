"""Patterns that say mostly the same thing."""

import re
from collections.abc import Iterator
from itertools import combinations

from byway.detectors.finding import Finding
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.documents.scaffold import find_scaffolds
from byway.project.options.detectors import OVERLAP

_PHRASE = 3
_FEWEST_PHRASES = 12
_BOILERPLATE = re.compile(r"<!--.*?-->|^## +Update Scaffold\b.*?(?=^## |\Z)|^#[^\n]*", re.S | re.M)


def detect(seen: Observations) -> Iterator[Finding]:
    threshold = seen.project.settings.get(OVERLAP)
    for scaffold in find_scaffolds(seen.context_files):
        phrases = {pattern.path: _phrases(pattern) for pattern in scaffold.patterns}
        paths = sorted(path for path in phrases if len(phrases[path]) >= _FEWEST_PHRASES)
        for pair in combinations(paths, 2):
            smaller, larger = sorted(pair, key=lambda path: len(phrases[path]))
            shared, total = len(phrases[smaller] & phrases[larger]), len(phrases[smaller])
            if shared >= threshold * total:
                yield Finding(
                    kind="PATTERN_OVERLAP",
                    subject="+".join(pair),
                    severity="warning",
                    title=f"Merge {smaller.rpartition('/')[2]} into {larger.rpartition('/')[2]}",
                    message=f"{shared / total:.0%} of `{smaller}` is also in `{larger}`.",
                    evidence=[f"{shared:,} of its {total:,} three-word phrases are in both."],
                    related_files=[larger, smaller],
                    brief=f"Merge {smaller} into {larger}, keeping every step and gotcha that only "
                    "one of them has. Then delete the first, and point the index and every edge "
                    "that named it at the second.",
                )


def _phrases(pattern: ContextFile) -> set[tuple[str, ...]]:
    """Headings and the closing checklist come from the template, so all patterns share them."""
    words = re.findall(r"[^\W\d]\w*", _BOILERPLATE.sub("", pattern.header.body).lower())
    return {tuple(words[start : start + _PHRASE]) for start in range(len(words) - _PHRASE + 1)}
