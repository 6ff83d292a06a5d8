"""Takes tokens, passwords and URL credentials out of text before it is stored or sent."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from byway.core import secret_values as values

REDACTED = "[redacted]"

#: Words, one of which the lower-cased text must hold, so that most text compiles no pattern;
#: the pattern; and what its `secret` group must be like.
_Rule = tuple[str, str, Callable[[re.Match[str]], bool]]

_REREAD = 300  # characters; with no bound, one long line would take quadratic time
_VALUE = r"""(?P<secret>"[^"\n]*"|'[^'\n]*'|[^\s"'`;|&]+)"""
_NAME_WORDS = "pass secret token credential key auth cookie pw pat= sig dsn"
_NAME = (
    r"(?=[acdeklmpst])"  # only for speed: most positions fail here
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|license|account|encryption|master|auth)[_-]?key"
    r"|(?<![a-z])(?:pass|auth|cookie|pat|dsn|sig|signature)|(?<=[a-z]_)(?:key|pwd|pw))"
)
_ASSIGNMENT = (
    rf"""(?i)(?P<name>{_NAME})(?P<suffix>(?:_[a-z0-9]{{1,12}}){{0,3}})\\?["']?"""
    rf"""(?P<sign>[ \t]{{0,3}}(?:=>|:=|=(?!=)|:(?!:))[ \t]{{0,3}})\\?{_VALUE}"""
)
_FLAG = rf"(?i)(?<![\w-])--(?:[a-z]{{1,20}}-){{0,3}}{_NAME}[ \t]+(?!-){_VALUE}"
_SETTING = (
    rf"(?i)(?:\b(?:setx?|setenv|config)(?: -[\w-]{{1,20}}){{0,3}} \S{{0,100}}?|\s-[a-z]{{0,12}}?)"
    rf"{_NAME} +(?![-=]){_VALUE}"
)
_SETTING_WORDS = "set config -pass -token -secret key"
_HEADER = r"""(?i)\b(?:authorization|cookie)["']?:[ \t]*["']?(?:(?:bearer|basic|token) +)?"""
# A token may follow a colour code or an escape directly.
_START = r"(?:(?<![A-Za-z0-9])|(?<=[\d\[]m)|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ISSUED = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{22,}",
    "glpat- gloas- gldt- glrt- glcbt- glptt- glft- glimt- glagent- glsoat- glffct-": (
        r"gl(?:pat|oas|dt|rt|cbt|ptt|ft|imt|agent|soat|ffct)-[\w-]{16,}(?:\.[\w-]+)*"
    ),
    "xox xapp-": r"(?:xox[a-z]|xapp)-\d[\w-]{9,}",
    "sk-": r"sk-(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,}|sk-[A-Za-z0-9]{16}[\w-]*",
    "k_live_ k_test_ whsec_": r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}",
    "akia asia": r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    "aiza ya29. gocspx-": r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    "npm_ hf_ gsk_ xai- lin_api_": r"(?:npm_|hf_|gsk_|xai-|lin_api_)[A-Za-z0-9]{30,}",
    "pypi-ag dop_v1_ dckr_pat_": r"pypi-Ag[\w-]{28,}|dop_v1_\w{30,}|dckr_pat_[\w-]{16,}",
    "hvs. shp sg.": r"hvs\.[\w-]{20,}|shp[a-z]{2}_[0-9a-fA-F]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}",
    "eyj": r"eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*",
}


def _after(program: str, flag: str) -> str:
    """A flag whose value is a secret for these programs only: `-p` usually means a port."""
    return rf"\b(?:{program})\b[^\n;|&]{{0,300}}?\s{flag}{_VALUE}"


_KNOWN: list[_Rule] = [
    ("private",
     r"(?s)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
     r"(?:(?:(?!-----)[^(){}]){8,20000}-----END [A-Z ]*-----"
     r"|(?:[^(){}]{1,100}?[A-Za-z0-9+/=]{40,})+))", values.is_given),
    *((words, rf"{_START}(?P<secret>{form})", values.is_given) for words, form in _ISSUED.items()),
    ("@", r"://(?P<secret>[^\s/@:]*:[^\s/]*|[^\s/@:]+:(?!\d+/)[^\s@]{1,200})@", values.is_login),
    ("@", r"://(?P<secret>[^\s/@:]{16,})@", values.is_made_up),
    ("hooks", r"(?:hooks\.slack\.com/services|/api/webhooks)/(?P<secret>[\w/-]{16,})",
     values.is_made_up),
    ("authorization cookie", rf"""{_HEADER}(?P<secret>(?:[^\s"';]+; )*[^\s"'`]+)""",
     values.is_made_up),
    ("authorization", r"(?i:authorization\W{1,5}basic) +(?P<secret>(?=\w+[A-Z])[\w+/]{8,}=*)",
     values.is_given),
    ("bearer", r"(?i)\bbearer +(?P<secret>[\w.~+/=-]{8,})", values.is_made_up),
    (_NAME_WORDS, _ASSIGNMENT, values.is_assigned),
    ("--", _FLAG, values.is_made_up),
    ("password passphrase secret token key",
     r"(?i)(?:password|passphrase|secret|token|(?:api|access)[ _]key)[ \t]+(?:is[ \t]+)?"
     r"""["'`]?(?P<secret>[^\s"'`]{5,}[^\s"'`.,;:)])""", values.is_made_up),
    (_SETTING_WORDS, _SETTING, values.is_made_up),
    ("securestring", rf"(?i)ConvertTo-SecureString +(?:-String +)?(?!-){_VALUE}", values.is_given),
    ("htpasswd", _after("htpasswd", r"-\w*b\w*(?: \S+){1,2} "), values.is_given),
    ("zip 7z", _after("zip|unzip|7z", "(?:-P ?|-p(?=\\S))"), values.is_given),
    ("mysql mariadb", _after(r"mysql\w*|mariadb", "-p"), values.is_given),
    ("sshpass login mongo", _after(r"sshpass|login|mongo(?:sh|dump|restore|export|import)?(?= )",
                                   "-p ?"), values.is_not_a_port),
    ("redis-cli", _after("redis-cli", "-a "), values.is_given),
    ("curl http", _after("curl|https? ", r"""(?:-u ?|-a |--user[ =])["']?[^\s:]*:"""),
     values.is_given),
    ("secret", _after("secret set", "(?:-b ?|--body[ =])"), values.is_given),
    ("-stdin --with-token sudo",
     rf"\b(?:echo|printf)(?: -n)? {_VALUE} *\|[^\n;|]{{0,300}}(?:-stdin|--with-token|sudo -S)",
     values.is_given),
    ("age-secret-key-", r"AGE-SECRET-KEY-(?P<secret>\w+)", values.is_given),
]  # fmt: skip

# In a command line a plain word in these places is a secret. In a sentence it is a word.
_LIKELY: list[_Rule] = [
    ("@", r"https?://(?!git@)(?P<secret>[^\s/@:]+)@", values.is_given),
    ("authorization cookie", r"""(?i)(?:-H|--header)[ =]?["'](?:authorization|cookie): *"""
     r"""(?:(?:bearer|basic|token) +)?(?P<secret>[^\n"']+)""", values.is_given),
    (_NAME_WORDS, _ASSIGNMENT, values.is_argument),
    ("--", _FLAG, values.is_given),
    (_SETTING_WORDS, rf"(?i)(?:\b(?:setx|setenv|set(?: -[\w-]{{1,20}}){{1,3}}|config(?:ure)? set"
     rf"|git config(?: -[\w-]{{1,20}}){{0,3}}) \S{{0,100}}?|\s-[a-z]{{0,12}}?)"
     rf"{_NAME} +(?![-=]){_VALUE}", values.is_given),
    ("", r"(?<![A-Za-z0-9+])(?P<secret>[A-Za-z0-9+]{24,}={0,2})", values.is_key),
]  # fmt: skip

_WORDS = {word for rule in _KNOWN for word in rule[0].split()}
_LIKELY_WORDS = {word for rule in _LIKELY for word in rule[0].split()}


def redact_known(text: str, found: list[str] | None = None) -> str:
    """Replace each secret of a known form, adding it to `found`. `$TOKEN` is left as it is."""
    return _apply(_rules_for(_among(_WORDS, text)), text, found)


def holding_known(texts: Collection[str]) -> set[str]:
    """Those that `redact_known` would change. Most of the work is done once for them all."""
    vocabulary = " ".join(set(" ".join(texts).split()))
    words = _among(_WORDS, vocabulary)
    suspects = ((text, held) for text in texts if (held := _among(words, text)))
    return {text for text, held in suspects if _apply(_rules_for(held), text, None) != text}


def redact(text: str) -> str:
    """Also what only looks like a secret. For logs and prompts, where a lost hash costs little."""
    text = redact_known(text)
    return _apply(_rules_for(_among(_LIKELY_WORDS, text), likely=True), text, None)


def _among(words: Iterable[str], text: str) -> tuple[str, ...]:
    return tuple(filter(text.lower().__contains__, words))


@lru_cache(maxsize=256)
def _rules_for(held: tuple[str, ...], *, likely: bool = False) -> list[_Rule]:
    """Those that can match a text that holds these words."""
    rules = _LIKELY if likely else _KNOWN
    return [rule for rule in rules if not rule[0] or any(map(held.__contains__, rule[0].split()))]


def _apply(rules: list[_Rule], text: str, found: list[str] | None) -> str:
    for _, pattern, is_secret in rules:
        if not values.may_hold(is_secret, text):
            continue
        kept, done, position, search = [], 0, 0, re.compile(pattern).search
        while match := search(text, position):
            start, end = match.span("secret")
            if is_secret(match):
                kept.append(text[done:start])
                done = position = end
                if found is not None:
                    found.append(match["secret"])
            else:  # another may lie inside it, as in `key=f(token="...")`
                position = max(start, match.start() + 1, end - _REREAD)
        text = REDACTED.join([*kept, text[done:]])
    return text
