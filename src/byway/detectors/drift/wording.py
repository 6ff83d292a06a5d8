"""What the words around a reference say about whether it is supposed to exist."""

import re
from dataclasses import dataclass

from byway.detectors.drift import cues
from byway.documents.markdown import Block, Fence, Heading

_CODE = (
    r"(?s)(`+).+?\1|\]\([^)\s]*\)|(?<![\w.@/-])(?:[\w.@-]*(?:/[\w.*@-]*){2,}|[\w/.-]+\.\w{2,4}\b)"
)
_SENTENCE_END = r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?]\**\s+(?=[^a-z])|。"
_LONGEST_SENTENCE = 600
_NEAR = 100
_BESIDE = 40


@dataclass(frozen=True)
class Wording:
    """The sentence on both sides of a reference, with other code and paths masked as `§`."""

    before: str = ""
    after: str = ""
    lead: str = ""
    headings: tuple[Heading, ...] = ()

    @classmethod
    def in_block(cls, block: Block, offset: int, length: int) -> "Wording":
        before = block.text[max(0, offset - _LONGEST_SENTENCE) : offset]
        before = re.sub(r"\[[^][]*\]\(<?$", "", before).rstrip("`@[")  # without a link's own label
        after = block.text[offset + length : offset + length + _LONGEST_SENTENCE].lstrip("`")
        return cls(
            re.split(_SENTENCE_END, _mask(before) + "§")[-1][:-1],
            re.split(_SENTENCE_END, _mask(after))[0],
            _last_sentence(block.lead),
            block.headings,
        )

    @classmethod
    def in_fence(cls, fence: Fence, above: str = "", beside: str = "") -> "Wording":
        before, after = above[-_LONGEST_SENTENCE:], beside[:_LONGEST_SENTENCE]
        return cls(_mask(before), _mask(after), _last_sentence(fence.lead), fence.headings)

    def follows(self, cue: str) -> bool:
        return _has(cue, self.before)

    def is_near(self, cue: str) -> bool:
        return _has(cue, f"{self._introduction}§{self.after[:_NEAR].partition(';')[0]}")

    @property
    def says_absent(self) -> bool:
        """It announces a removal, or denies that the thing is there."""
        return (
            _has(cues.REMOVAL, self._sentence)
            or _has(cues.REMOVAL_IN_OTHER_LANGUAGES, self._sentence)
            or self.follows(cues.DENIED)
            or self._is_under(cues.ABSENT_SECTION)
        )

    @property
    def announces_removal(self) -> bool:
        """The stricter test: the words right beside it say that it went."""
        rest_of_clause = re.split(r"[;:] | [-–—] ", self.after)[0]
        return (
            _has(cues.PLAIN_REMOVAL, f"{self.before[-_BESIDE:]}§{rest_of_clause[:_BESIDE]}")
            or _has(r"^[\s*]*[(:–—-]+\s*(?:removed|deleted)\b", self.after)
            or (self.starts_its_item and _has(cues.PLAIN_REMOVAL, self.lead[-_BESIDE:]))
            or self._is_under(cues.REMOVED_SECTION)
        )

    @property
    def is_history(self) -> bool:
        """It is an entry in a record of past changes, which was right on its day."""
        return (
            self._is_under(cues.HISTORY_SECTION)
            or self.follows(cues.DATED_ENTRY)
            or _has(cues.DATED_ENTRY, self.lead)
        )

    @property
    def says_elsewhere(self) -> bool:
        """It speaks of another repository or machine."""
        return _has(cues.ELSEWHERE, self._sentence) or self._is_under(cues.ELSEWHERE)

    @property
    def gives_example(self) -> bool:
        return _has(cues.EXAMPLE, self._introduction) or self.is_near(cues.EXAMPLE_SIGNS)

    @property
    def forbids(self) -> bool:
        return _has(cues.FORBIDDEN, self._introduction)

    @property
    def is_conditional(self) -> bool:
        """The thing comes and goes, or the reader is to make it."""
        instruction = self.lead if self.starts_its_item else self.before
        return self.is_near(cues.UNCERTAIN) or _has(cues.CREATED, instruction)

    @property
    def asks_for_it(self) -> bool:
        """The stricter test: the words right before it tell the reader to make it."""
        return self.follows(cues.TO_BE_CREATED) or (
            self.follows(r"\b(?:add|include) [*_]*$") and _has(r"^[*_]* file\b", self.after)
        )

    @property
    def doubts_command(self) -> bool:
        """Commands are often given as examples and still have to work, so few words excuse one."""
        return (
            self.forbids
            or _has(cues.MAY_LACK, self._sentence)
            or self.follows(cues.LABELLED_AN_EXAMPLE)
        )

    @property
    def is_plain_claim(self) -> bool:
        """Nothing in it suggests that the thing might not be there."""
        return not (
            self.says_absent
            or self.gives_example
            or self.forbids
            or self.is_conditional
            or self.says_elsewhere
            or self._is_under(cues.UNBUILT_SECTION)
        )

    @property
    def heads_an_entry(self) -> bool:
        """It starts its item and a description follows, as in an inventory."""
        return self.starts_its_item and _has(cues.DESCRIPTION_FOLLOWS, self.after)

    @property
    def _sentence(self) -> str:
        return f"{self.lead} {self.before}§{self.after}"

    @property
    def _introduction(self) -> str:
        """What leads up to the reference, without asides that are over."""
        clause = re.sub(r"\([^()]*\)", "", self.before).rpartition(";")[2]
        return f"{self.lead} {clause[-_NEAR:]}"

    @property
    def starts_its_item(self) -> bool:
        """No word comes before it."""
        return not self.before.strip(" *_")

    def _is_under(self, cue: str) -> bool:
        # A title names the project, and says nothing of one reference.
        titles = (
            self.headings[1:] if self.headings and self.headings[0].level == 1 else self.headings
        )
        return any(_has(cue, _mask(heading.text[:_LONGEST_SENTENCE])) for heading in titles)


def _has(cue: str, text: str) -> bool:
    return re.search(cue, text, re.I) is not None


def _mask(text: str) -> str:
    return re.sub(_CODE, "§", text).replace("\n", " ")


def _last_sentence(text: str) -> str:
    return re.split(_SENTENCE_END, _mask(text[-_LONGEST_SENTENCE:]))[-1]
