"""What the words around a reference say about whether it is supposed to exist."""

import re
from dataclasses import dataclass

from byway.documents.markdown import Block, Fence, Heading

_CODE = re.compile(r"(`+).+?\1|\]\([^)\s]*\)|[\w.@-]*(?:/[\w.*@-]*){2,}|[\w/.-]+\.\w{2,4}\b", re.S)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?]\**\s+(?=[^a-z])|。")
_REACH = 600


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{pattern})(?![\w-])", re.I)


_REMOVAL = _words(
    r"removed|deleted|dropped|retired|gone|obsolete|superseded|replace[sd]|renamed|no longer"
    r"|former(?:ly)?|previous(?:ly)?|originally|used to (?:be|live|have)|once (?:lived|was)"
    r"|(?:moved|migrated|ported|extracted|split|merged|folded|consolidated) (?:\w+ )?(?:from|into|of)"
    r"|(?:was|were|been|has|have|is|are) (?:\w+ )?(?:moved|migrated|archived|split|merged)"
    r"|(?:not|n't|never) (?:\w+ )?exists?|(?:doesn|don|didn)['’]t (?:\w+ )?exist|non-?existent"
    r"|there(?: is| are|['’]s) no|ha(?:s|ve) no|not (?:present|included|in this)|any ?more"
    r"|re-?(?:introduce|create|add)|bring back|resurrect|deprecated|historical(?:ly)?"
)
_PLAIN_REMOVAL = _words(
    r"removed|deleted|dropped|retired|gone|no longer|former(?:ly)?|used to (?:be|live)|replace[sd]"
    r"|(?:renamed|moved) from|(?:was|were|been) (?:renamed|moved)|(?:not|\w+n['’]t) exist|there is no"
)
_REMOVAL_ABROAD = re.compile(
    "删除|移除|废弃|不存在|削除|廃止|삭제|удал|eliminad|supprimé|entfernt|removid"
)
_DENIED = re.compile(
    r"\b(?:no|not|nor|without|instead of|rather than|old|legacy|was|were|than|vs\.?|unlike)"
    r"(?: (?:a|an|the|in|at|from|under|separate|root|top-level|more))*[\s*_(]*(?:§[\s,/]*(?:or |and )?)*$",
    re.I,
)
_ABSENT_SECTION = _words(
    r"not exist|not use|deliberately not|excluded|removed|deprecated|deleted|retired|changelog"
    r"|history|legacy|archived?|recent changes|migration notes"
)
_GONE = _words("not exist|removed|deleted|retired")
_EXAMPLE = _words(
    r"e\.g\.?|eg|ex\.?:|for (?:example|instance)|examples?|such as|like|say|sample|hypothetical"
    r"|imagine|suppose|illustrat\w+|placeholder|naming|named|good|bad|wrong|incorrect|correct"
    r"|kebab-case|snake_case|camelcase|pascalcase"
)
_EXAMPLE_SIGNS = re.compile("[✅❌✓✗]|例|예:|наприм|ejemplo|exemplo|exemple|z\\. ?B\\.")
_UNCERTAIN = _words(
    r"if (?:\S+ ){0,5}(?:exists?|present|available|needed|missing|absent|any|applicable|necessary)"
    r"|(?:when|where) (?:present|available|needed|applicable)|optional(?:ly)?|may|might|could|would"
    r"|will (?:be|live|go|hold|contain)|planned|future|proposed|upcoming|not yet|todo|tbd|coming soon"
    r"|to be \w+ed|(?:auto-?)?generate[sd]|auto-?created|created|produce[sd]|emit(?:s|ted)"
    r"|(?:git-?)?ignored|untracked|uncommitted|not (?:committed|tracked|checked in)|(?:n't|not|never) commit"
    r"|at run-?time|temporary|scratch|on demand|lazily|local-only|per-user|artifacts?|artefacts?"
)
_MAY_LACK = _words(
    r"if (?:\S+ ){0,5}(?:exists?|present|available|defined|configured|any|applicable)|(?:when|once) \w+ed"
    r"|(?:when|where) (?:present|available)|planned|future|not yet|todo|tbd|equivalent|or similar|e\.g\.?"
    r"|such as|depending"
)
_MADE = re.compile(
    r"\b(?:creat(?:e|es|ing)|generat(?:e|ing)|writ(?:e|es|ing|ten)|sav(?:e|es|ed|ing)|outputs?|touch"
    r"|scaffolds?|cop(?:y|ies|ied)|download\w*|install\w*|clon(?:e|ed)|stor(?:e|es|ed)|persist\w*"
    r"|export(?:s|ed)|dumps?|logs? to|cached|builds? (?:in)?to|compile[sd]|bundled|becomes?)\b[^.;]{0,60}$"
    r"|\b(?:add|adding|new|make)(?: (?:a|an|the|new|your|file|folder|directory))*:? *$"
    r"|(?:→|->|=>)\s*$",
    re.I,
)
_FORBIDDEN = re.compile(
    r"\b(?:never|avoid|(?:do|must|should) not|(?:don|shouldn)['’]t)\b"
    r"(?![\s*_]*(?:\w+ly |hand[- ])?(?:edit|modify|change|touch|delete|remove|forget|skip))",
    re.I,
)
_ELSEWHERE = _words(
    r"(?:other|another|separate|sibling|external|upstream|downstream|parent|companion|private|their|that"
    r"|target|consumer|consuming|client|user|host|generated|new|your|each)(?:['’]s|s['’])? (?:\S+ )?"
    r"(?:repo(?:sitory|sitories|s)?|projects?|checkout|machine|workspace|codebase|vault)"
    r"|(?:in|from|of) (?:the )?(?!this|the|our|same)\S+ repo(?:sitory)?|upstream"
    r"|(?:in|inside|on|within) the (?:container|image|server|sandbox|device|bucket|archive|vm)"
    r"|branch(?:es)?|endpoint|url|bucket|https?:\S*"
)
_UNBUILT_SECTION = _words(
    r"examples?|templates?|planned|future|roadmap|proposed|proposal|todo|naming|not yet \w+|target"
    r"|anti-?patterns?|output|generated|(?:adding|creating) (?:a |an )?(?:new)?"
)


@dataclass(frozen=True)
class Wording:
    """The sentence on both sides of a reference, with other code and paths masked as `§`."""

    before: str = ""
    after: str = ""
    lead: str = ""
    headings: tuple[Heading, ...] = ()

    @classmethod
    def in_block(cls, block: Block, offset: int, length: int) -> "Wording":
        before = block.text[max(0, offset - _REACH) : offset].rstrip("`@[")
        after = block.text[offset + length : offset + length + _REACH].lstrip("`")
        return cls(
            _SENTENCE_END.split(_mask(before) + "§")[-1][:-1],
            _SENTENCE_END.split(_mask(after))[0],
            _last_sentence(block.lead),
            block.headings,
        )

    @classmethod
    def in_fence(cls, fence: Fence, above: str = "", beside: str = "") -> "Wording":
        return cls(_mask(above), _mask(beside), _last_sentence(fence.lead), fence.headings)

    @property
    def sentence(self) -> str:
        return f"{self.before}§{self.after}"

    @property
    def says_absent(self) -> bool:
        """It announces a removal, or denies that the thing is there."""
        text = f"{self.lead} {self.sentence}"
        return bool(
            _REMOVAL.search(text)
            or _REMOVAL_ABROAD.search(text)
            or _DENIED.search(self.before)
            or self._under(_ABSENT_SECTION)
        )

    @property
    def announces_removal(self) -> bool:
        """The stricter test: the words right beside it say that it went."""
        beside = f"{self.before[-40:]}§{re.split(r'[;:] | [-–—] ', self.after)[0][:40]}"
        in_brackets = re.match(r"[\s*]*[(:–—-]+\s*(?:removed|deleted)\b", self.after, re.I)
        listed = not self.before.strip(" *_") and _PLAIN_REMOVAL.search(self.lead[-60:])
        return bool(_PLAIN_REMOVAL.search(beside) or in_brackets or listed or self._under(_GONE))

    @property
    def gives_example(self) -> bool:
        introduction = f"{self.lead} {self.before}"
        return bool(
            _EXAMPLE.search(introduction) or _EXAMPLE_SIGNS.search(introduction + self.after)
        )

    @property
    def introduces_sample(self) -> bool:
        """The reference comes straight after `Example:` or `e.g.`."""
        return bool(
            re.search(r"\b(?:example|e\.g\.|format|syntax)\W*(?:§\W*)*$", self.before, re.I)
        )

    @property
    def forbids(self) -> bool:
        return bool(_FORBIDDEN.search(f"{self.lead} {self.before}"))

    @property
    def says_elsewhere(self) -> bool:
        """It speaks of another repository, machine or kind of name."""
        return bool(_ELSEWHERE.search(f"{self.lead} {self.sentence}") or self._under(_ELSEWHERE))

    @property
    def is_hedged(self) -> bool:
        """It gives an example, a prohibition, or something optional or still to be made."""
        return (
            self.gives_example
            or self.forbids
            or self.is_conditional
            or self._under(_UNBUILT_SECTION)
        )

    @property
    def is_conditional(self) -> bool:
        """The thing comes and goes, or the reader is to make it."""
        return bool(
            _UNCERTAIN.search(f"{self.lead} {self.sentence}")
            or _MADE.search(self.before if self.before.strip(" *_") else self.lead)
        )

    @property
    def doubts_command(self) -> bool:
        """Commands are often given as examples and still have to work, so few words excuse one."""
        return self.forbids or bool(_MAY_LACK.search(f"{self.lead} {self.sentence}"))

    @property
    def is_plain_claim(self) -> bool:
        return not (self.says_absent or self.is_hedged or self.says_elsewhere)

    def _under(self, cue: re.Pattern[str]) -> bool:
        # A title names the project, and says nothing of one reference.
        titles = [heading for heading in self.headings if heading.level > 1 or heading.line > 12]
        return any(cue.search(_mask(heading.text)) for heading in titles)


def _mask(text: str) -> str:
    return " ".join(_CODE.sub("§", text).split(" ")).replace("\n", " ")


def _last_sentence(text: str) -> str:
    return _SENTENCE_END.split(_mask(text[-_REACH:]))[-1]
