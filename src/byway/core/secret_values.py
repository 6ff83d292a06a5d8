"""Whether what stands in a secret's place is one, or is code, a word or a placeholder."""

import re
from collections.abc import Callable

_PLACEHOLDER = (
    r"(?is)\$\{?[a-z_]\w*\}?|\$[({].*|.*\[redacted\].*|<.*|\{.*|%[(\w].{0,30}%|%\w|%\(.*|\W*|x+"
    r"|your[_ -].*|true|false|null|nil|none|undefined|str|string|int|bool|boolean|required|optional"
    r"|and|or|is|to|options?|flag|argument"
)
# A name with a version in it is no password.
_TERM = (
    r"(?i)(?:sha|md|base|utf|u?int|float|oauth|argon|pbkdf|aes|rsa|ed|x|[hre]s|pkcs|rfc|cve|cwe"
    r"|iso|ipv|http|tls|ssl|v|python|curve|secp|p)[-_]?\d.{0,12}|\d+[-_]?[a-z]{1,10}"
)
_CODE = r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|_*[a-z]+(?:_(?:[a-z]+\d?|\d+(?=_)))+"
_PLACE = r"(?i)(?:[a-z]+://|\.{0,2}/|~/)[\w.~/:?=&%-]*|[\w./-]+\.[a-z]{1,4}(?::\d+)*"
_NAMES_A_SECRET = r"(?i)(?<![a-z])(?:pass(?:w(?:or)?d|phrase)?|secret|token|key|pwd?)s?(?![a-z])"
_PASSWORD = r"(?i)passw.*|passphrase|secret|pwd?|(?:api|access|secret)[_-]?key"
_CHANGE_OF_KIND = r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])"
_HEX_KEY_LENGTHS = (32, 48, 64)  # not 40, which is a commit


def _value(match: re.Match[str]) -> str:
    return match["secret"].strip("\"'").rstrip(",.):\\")


def may_hold(test: Callable[[re.Match[str]], bool], text: str) -> bool:
    """False if nothing in the text could pass the test, so that prose compiles no pattern."""
    if test is is_assigned:
        return "=" in text or ":" in text
    if test is is_made_up:
        return any(map(_may_be_made_up, text.split()))
    return True


def _may_be_made_up(word: str) -> bool:
    if len(word) >= 16 and word != word.lower():
        return True
    return len(word) >= 6 and not word.isalpha() and any(map(str.isdigit, word))


def is_given(match: re.Match[str]) -> bool:
    return not re.fullmatch(_PLACEHOLDER, _value(match))


def is_not_a_port(match: re.Match[str]) -> bool:
    return is_given(match) and not re.fullmatch(r"\d{2,5}(?::\d+)?", _value(match))


def is_login(match: re.Match[str]) -> bool:
    password = match["secret"].partition(":")[2]
    return not (re.fullmatch(_PLACEHOLDER, password) or re.fullmatch(_NAMES_A_SECRET, password))


def is_made_up(match: re.Match[str]) -> bool:
    """Letters mixed with digits, as no word, expression or path is."""
    value = _value(match)
    if len(value) < 6 or not is_given(match) or re.search(r"\s|[\w>][(\[{]|^[(\[*]", value):
        return False
    if _is_random(value):
        return True
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return bool(is_mixed) and not any(re.fullmatch(it, value) for it in (_CODE, _TERM, _PLACE))


def _is_random(value: str) -> bool:
    """Keys switch between cases and digits far more often than identifiers do."""
    changes = len(re.findall(_CHANGE_OF_KIND, value))
    return len(value) >= 16 and changes * 10 >= len(value) * 3


def is_key(match: re.Match[str]) -> bool:
    word = match["secret"]
    if len(word) in _HEX_KEY_LENGTHS and re.fullmatch(r"[0-9a-fA-F]+", word):
        return True
    is_mixed = word not in (word.lower(), word.upper()) and any(map(str.isdigit, word))
    return is_mixed and _is_random(word)


def is_assigned(match: re.Match[str]) -> bool:
    """`password = "swordfish"` and `API_TOKEN=abc`, but not `token := range tokens`."""
    value, name, sign = _value(match), match["name"], match["sign"]
    if not is_given(match) or name + sign == "PASS: ":  # a test's verdict
        return False
    is_password = not match["suffix"] and bool(re.fullmatch(_PASSWORD, name))
    is_name = re.fullmatch(r"[\D\s]+", value) and re.search(_NAMES_A_SECRET, _spaced(value))
    is_plain = len(value) >= 4 and not (is_name or re.fullmatch(_PLACE, value))
    if is_argument(match) and not match["suffix"] and (is_password or name in ("TOKEN", "PASS")):
        return is_plain and not (name == "TOKEN" and value.isdigit())
    if match["secret"][0] in "\"'":
        if is_password:
            return is_plain and not re.search(r"\s", value)
        return len(value) >= 12 and is_made_up(match)
    after = match.string[match.end("secret") :][:1]
    is_listed = match["secret"][-1] in ",):" or (after == ";" and sign != "=")
    if is_listed or not is_password:
        return len(value) >= 12 and is_made_up(match)
    stands_alone = sign == "=" or (sign.strip() == ":" and after in "\r\n")
    return is_made_up(match) or bool(stands_alone and is_plain and re.fullmatch("[a-z]{8,}", value))


def is_argument(match: re.Match[str]) -> bool:
    """A value given to an environment variable, a flag, a header or a URL's parameter."""
    before = match.string[max(match.start() - 60, 0) : match.start()]
    if not is_given(match) or re.match(r"[\w.]*[(\[{]", match["secret"]):
        return False
    if match["sign"] != "=":
        return bool(re.search(r"""(?:(?:-H|--header)[ =]?["']|["']\w+-)[\w-]*$""", before))
    is_variable = match["name"].isupper() and match["secret"][-1] not in ",)"
    return is_variable or bool(re.search(r"(?:(?<![\w-])--|[?&]|:_)[\w-]*$", before))


def _spaced(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
