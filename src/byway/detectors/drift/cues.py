"""The phrases that excuse a reference. `§` stands for a masked code span or path.

They are compiled when first used, since a clean project needs none of them.
"""


def _words(*alternatives: str) -> str:
    return rf"(?<![\w-])(?:{'|'.join(alternatives)})(?![\w-])"


PLAIN_REMOVAL = _words(
    "removed|deleted|dropped|retired|gone|no longer|former(?:ly)?|used to (?:be|live|have)",
    "replace[sd]|(?:renamed|moved) from|(?:was|were|been) (?:renamed|moved)",
    r"(?:not|\w+n['’]t) exist|there is no",
)
REMOVAL = _words(
    PLAIN_REMOVAL,
    "obsolete|superseded|renamed|previous(?:ly)?|originally|once (?:lived|was)|deprecated",
    r"(?:moved|migrated|ported|extracted|split|merged|folded|consolidated) (?:\w+ )?(?:from|into)",
    r"(?:was|were|been|has|have|is|are) (?:\w+ )?(?:moved|migrated|archived|split|merged)",
    r"(?:not|never|\w+n['’]t) (?:\w+ )?exists?|non-?existent|there(?: are|['’]s) no|ha(?:s|ve) no",
    "not (?:present|included|built|written|in this)|any ?more|re-?(?:introduce|create|add)",
    "bring back|resurrect|historical(?:ly)?",
)
REMOVAL_IN_OTHER_LANGUAGES = (
    "删除|移除|废弃|不存在|削除|廃止|삭제|удал|eliminad|supprimé|entfernt|removid"
)
DENIED = (
    r"\b(?:no|not|nor|without|instead(?: of)?|old|legacy|was|were|than|vs\.?|unlike)"
    r"(?: (?:a|an|the|in|at|from|under|separate|root|top-level|more))*"
    r"[\s*_(—–-]*(?:§[\s,/]*(?:or |and )?)*$"
)
REMOVED_SECTION = _words("not exist|removed|deleted|retired")
HISTORY_SECTION = (
    _words(
        r"(?<!and )(?<![&/+] )change[ -]?logs?(?=\W*$| \()",  # not "Releases and changelog"
        "(?:version|revision|change|update|release) history",
        "(?:recent|latest|past) (?:changes|updates|fixes|work)|what['’]s new|session log",
    )
    + r"|^\W*history\W*$|^\W*\d{4}-\d\d-\d\d|变更记录|更新日志|変更履歴|更新履歴|변경 이력"
)
DATED_ENTRY = r"^[\W_]*\d{4}-\d\d-\d\d\b"
ABSENT_SECTION = _words(
    REMOVED_SECTION,
    "not use|deliberately not|excluded|deprecated|history|legacy|archived?",
    "recent changes|migration notes",
)
# In Chinese and Japanese, 例 alone is also part of "instance", "singleton" and "exception".
_EXAMPLE_IN_OTHER_LANGUAGES = (
    "[示范範样樣举舉案]例|例[子如]|示[范範]|(?:使用|実行|具体|記述)例|예시|예제|пример"
    r"|\b(?:ejemplo|exemplo|exemple|beispiel)"
)
UNBUILT_SECTION = (
    _words(
        r"examples?|templates?|planned|future|roadmap|proposed|proposal|todo|naming|not yet \w+",
        "target|anti-?patterns?|output|generated|adding|creating|to create|new files",
        "reserved|post-mvp|backlog",
    )
    + f"|{_EXAMPLE_IN_OTHER_LANGUAGES}|命名"
)
EXAMPLE_LABEL = (
    rf"^\W*(?:\w+ |\w{{0,6}}?)(?:example|{_EXAMPLE_IN_OTHER_LANGUAGES})s?[\s\d*]*(?:[:：（(]|$)"
)

EXAMPLE = _words(
    r"e\.g\.?|eg|ex\.?:|for instance|examples?|such as|like|say|sample|hypothetical|imagine",
    r"suppose|illustrat\w+|placeholder|naming|named|(?:good|bad|wrong|incorrect|correct)\W*:",
    "kebab-case|snake_case|camelcase|pascalcase",
)
EXAMPLE_SIGNS = (
    r"[✅❌✓✗]|例|[比譬假]如|假[设設]|[（(，]如|예:|예시|케이스"
    r"|наприм|ejemplo|\bej\.|exemplo|exemple|z\. ?B\."
)
ONE_OF_MANY = _words(
    "specific|single|individual|particular|each|every|pattern|convention|place|put"
)
SAMPLE_FOLLOWS = r"\b(?:example|e\.g\.|format|syntax)\W*$"
LABELLED_AN_EXAMPLE = (
    r"(?:\b(?:example|ejemplo|exemplo|exemple|beispiel|пример)|예시?|例)[*_ ]*[:：]\W*$"
)
STILL_EMPTY = _words("empty|placeholder|reserved|unused")
ANY_SUCH_FILE = r"\b(?:an?|any|each|every|your) [*_]*$"
FORBIDDEN = (
    r"\b(?:never|avoid|(?:do|must|should) not|(?:don|shouldn)['’]t)\b"
    r"(?![\s*_]*(?:\w+ly |hand[- ])?(?:edit|modify|change|touch|delete|remove|forget|skip))"
)

_IF_THERE = (
    r"if (?:\S+ ){0,5}(?:exists?|present|available|defined|configured|missing|absent|any)"
    "|if applicable|(?:when|where) (?:present|available|applicable)|planned|future|not yet|todo|tbd"
)
OPTIONAL = _words(r"if (?:\S+ ){0,2}(?:exists?|present)|when present|not yet")
MAY_LACK = _words(_IF_THERE, r"(?:when|once) \w+ed|equivalent|or similar|e\.g\.?|such as|depending")
UNCERTAIN = _words(
    _IF_THERE,
    r"optional(?:ly)?|might|could|would|will (?:be|live|go|hold|contain)|to be \w+ed",
    "proposed|upcoming|coming soon|(?:auto-?)?(?:generated|created)|temporary|scratch",
    "(?:git-?)?ignored|untracked|uncommitted|not (?:committed|tracked|checked in)",
    r"(?:\w+n['’]t|not|never) commit|at run-?time|on demand|lazily|local-only|per-user",
)
CREATED = (
    r"\b(?:creat(?:e|es|ing)|generat(?:e|es|ing)|writ(?:e|es|ing|ten)|sav(?:e|es|ed|ing)|touch"
    r"|scaffolds?|cop(?:y|ies|ied)|produces?|emits?|outputs?|becomes?)\b[^.;]{0,50}$"
    r"|\b(?:add|adding|new|make)(?: (?:a|an|the|new|your|file|folder|directory))*:? *$"
    r"|(?:→|->|=>)\s*$"
)
CREATION_IN_OTHER_LANGUAGES = (
    r"创建|新建|生成|作成|생성|созда|\b(?:crear?|criar|crie|crée[rz]|erstell\w+)\b"
)
WRITTEN_THERE = (
    r"\b(?:creates|generates|writes|saves|produces|emits|outputs|written|saved|generated)\b"
    r"(?:[^;§]{0,150} )?\s*(?:in|into|to|under) (?:the )?[*_]*$"
)
TO_BE_CREATED = (
    r"\b(?:create|(?:create|add|include|write) (?:an?|a new))(?: file)?(?: named| called)? [*_]*$"
)
WHERE_TO_PUT = (
    r"\b(?:put|place|add|save|move|relocate|go(?:es)?|belongs?|(?:should|must) (?:be|live))\b"
    r"(?:[^;§]{0,60} )?\s*(?:in|into|to|under) (?:the )?[*_]*$"
)
SUPPOSED = r"^[\W_]*(?:if|unless|once|should)\b"
REPOSITORY_ADDRESS = r"\b(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[\w.-]+/\w"
ELSEWHERE = _words(
    "(?:other|another|separate|sibling|external|downstream|parent|companion|private|their|that"
    r"|target|consumer|consuming|client|user|host|generated|new|your|each)(?:['’]s|s['’])? "
    r"(?:\S+ )?(?:repo(?:sitory|sitories|s)?|projects?|checkout|machine|workspace|codebase|vault)",
    r"(?:in|from|of) (?:the )?(?!this|the|our|same)\S+ repo(?:sitory)?|upstream",
    "(?:in|inside|on|within) the (?:container|image|server|sandbox|device|bucket|archive|vm)",
)
LOOKED_FOR = _words(r"detect\w*|discover\w*|(?:check|look|search|scan)\w* for|support\w*|pars\w+")
DESCRIPTION_FOLLOWS = r"^[\s*]*(?:[:：]|[-–—] |$)"
POINTS_AT_A_DOCUMENT = (
    r"\b(?:see|read|follow|consult|check|refer to|(?:are|is|lives?|documented|described) in)\W*$"
)
POINTS_AT_CODE = r"(?:^|\b(?:see|read|run|in|edit|the|is))\W*$"
