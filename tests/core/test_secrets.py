"""Secrets leave text; everything else stays."""

from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from byway.core.secrets import REDACTED, holding_known, redact, redact_known

# Built from parts, so that no secret scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PLAIN = "hunter2swordfish"


@pytest.mark.parametrize(
    "template",
    [
        "export GITHUB_TOKEN={} && make",
        "PGPASSWORD='{}' psql",
        "MYSQL_PWD={} mysql",
        "GITHUB_TOKEN_READ_ONLY={} gh api user",
        "age-keygen -y <<< AGE-SECRET-KEY-{}",
        "STRIPE_KEY={} npm start",
        "AWS_SECRET_ACCESS_KEY={} aws s3 ls",
        "aws configure set aws_secret_access_key {}",
        "git clone https://bob:{}@example.com/r.git",
        "git clone https://{}@example.com/r.git",
        "psql postgres://bob:p@{}@db/app",
        "psql postgres://bob:a/{}@db/app",
        "redis-cli -u redis://:{}@db",
        "redis-cli -a {} ping",
        'curl -H "Authorization: Bearer {}" https://example.com',
        "curl -H 'X-Api-Key: {}' https://example.com",
        "curl -H 'Cookie: a=1; sid={}' https://example.com",
        "curl -u bob:{} https://example.com",
        "curl 'https://example.com/?access_token={}&page=2'",
        'curl -d "{{\\"password\\":\\"{}\\"}}"',
        "deploy --token {} --prod",
        "deploy --db-password={}",
        "mysql -u root -p{} app",
        "sshpass -p {} ssh host",
        "docker login -u bob -p {}",
        "echo {} | docker login --password-stdin",
        "gh secret set NAME --body {}",
        "npm config set //registry.example.com/:_authToken={}",
        '{{"api_key": "{}"}}',
        "password: {}",
        "my password is {}",
        "npm config set //registry.example.com/:_authToken {}",
        "set -gx API_TOKEN {}",
        "Connect-Server -Password {}",
        "ConvertTo-SecureString '{}' -AsPlainText",
        "htpasswd -bc users bob {}",
        "zip -P {} a.zip",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_known_by_its_place(template: str) -> None:
    if not template.startswith("my "):  # in prose, only a digit tells a secret from a word
        assert "swordfish" not in redact(template.format("swordfish"))
    cleaned = redact(template.format(PLAIN))
    assert PLAIN not in cleaned
    assert REDACTED in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "secret",
    [
        "ghp_" + "x" * 36,
        "sk-ant-" + "x" * 30,
        "xoxb-" + "1" * 12,
        "AKIA" + "X" * 16,
        f"eyJ{'x' * 12}.{'y' * 12}.{'z' * 12}",
        BODY,
        "0f" * 16,
    ],
)
def test_a_secret_is_known_by_its_shape(secret: str) -> None:
    assert redact(f"use {secret} here") == f"use {REDACTED} here"


@pytest.mark.parametrize(
    "text",
    [
        "TOKEN=$GITHUB_TOKEN gh api user",
        'curl -H "Authorization: Bearer ${API_TOKEN}"',
        "git checkout f446dcfc09fda981a5c373a5f47c54363761fa6e",
        "go test -run TestSessionStateV2MigratesOldCheckpoints ./...",
        "--- PASS: TestLogin (0.01s)",
        "git clone ssh://git@example.com/r.git",
        "curl http://localhost:3000/@scope/name",
        "docker run -p 8080:80 nginx && mkdir -p out",
        "git log --author=bob",
        "git config user.name bob && unzip -p a.zip notes",
        "pytest tests/test_token.py::test_expiry",
        "Count tokens: the password field is required.",
    ],
)
def test_ordinary_text_is_unchanged(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize(
    "code",
    [
        "for _, token := range tokens {",
        "pass_repo = click.make_pass_decorator(Repo)",
        "connect(user=user, password=password, token=self.token2)",
        "def login(password: str, secret: SecretStr = None) -> Token:",
        'PASSWORD_FIELD = "password"',
        'const token = await getToken({ apiKey: process.env.API_KEY, sort_key: "name" });',
        'req.Header.Set("Authorization", "Bearer "+token)',
        'if "-----BEGIN PRIVATE KEY-----" in text:\n    load(text)',
        "import styles from './global-settings-page-layout.css'",
    ],
)
def test_ordinary_code_is_unchanged(code: str) -> None:
    assert redact(code) == code


@pytest.mark.parametrize(
    "prose",
    [
        "Fix token: expiry is never checked",
        "Authorization: the handler skips the check",
        "Pass --token twice and the second wins",
        "Hash the password sha256 no longer; use the key ed25519",
        "Set MAX_TOKEN=4096 and PASSWORD_FILE=/run/secrets/db",
        "The digest is " + "0f" * 32,
        "Use postgres://user:password@localhost/app",
    ],
)
def test_what_is_stored_loses_only_secrets_of_known_forms(prose: str) -> None:
    assert redact_known(prose) == prose


@pytest.mark.parametrize(
    "template",
    [
        'password = "{}"',
        "DB_PASSWORD={}",
        "password: {}",
        '{{"access_token": "{}"}}',
        "Authorization: Bearer {}",
        "host=db password={} dbname=app",
        "postgres://bob:{}@db/app",
        "aws_secret_access_key = {}",
        "form: name=x&token={}",
        'api_key=load(password="{}")',
    ],
)
def test_a_secret_of_a_known_form_is_not_stored(template: str) -> None:
    assert PLAIN not in redact_known(template.format(PLAIN))


WORDS = st.sampled_from(
    "token password --secret Bearer set key = : is aBcDeFgHiJkLmNoP abcdefghijklmnopq a1b2c3 "
    "12345678 ab٣def swordfish https:// @ \" ' \n Cookie".split(" ")
)


@given(st.lists(st.tuples(WORDS, st.sampled_from(["", " "])), max_size=6))
@example([("token", " "), ("aBcDeFgHiJkLmNoP", "")])
@example([("Bearer", " "), ("a1b2c3", ""), ("swordfish", "")])
def test_the_quick_looks_pass_over_nothing_that_the_patterns_find(pieces):
    text = "".join(word + gap for word, gap in pieces)
    with mock.patch("byway.core.secret_values.may_hold", return_value=True):
        known, likely = redact_known(text), redact(text)
    assert (redact_known(text), redact(text)) == (known, likely)
    assert holding_known(["plain", text]) == ({text} if known != text else set())
