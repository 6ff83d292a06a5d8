"""Picks the model that the settings name, or the first one that this machine has."""

import shutil
from urllib.parse import urlsplit

from byway.core.checks import Check
from byway.core.errors import BywayError, InvalidInput
from byway.core.secrets import redact
from byway.hosts.table import HOSTS
from byway.llm.calls import Limits
from byway.llm.model import Model, ModelUnavailable
from byway.project.option import Option
from byway.project.options import models
from byway.project.project import Project

CLIENTS = {host.name: client for host in HOSTS if (client := host.headless())}
_INSTALLS = " or ".join(f"the {name} CLI ({it.INSTALL_COMMAND})" for name, it in CLIENTS.items())
HOW_TO_GET_ONE = (
    f"Install {_INSTALLS} and log in; or set BYWAY_MODELS_ENDPOINT to an "
    "OpenAI-compatible server, such as http://localhost:11434/v1; or let your agent answer, "
    "with `byway suggest --export-prompts`."
)


def provider(project: Project) -> str:
    """A host's name or `endpoint`, once it is known to be there."""
    chosen = project.settings.get(models.PROVIDER).strip().lower()
    if chosen not in ("auto", "endpoint", *CLIENTS):
        raise InvalidInput(f"models.provider is {chosen!r}.", f"Use {models.PROVIDER.help}")
    present = ["endpoint"] if project.settings.get(models.ENDPOINT) else []
    present += [name for name in CLIENTS if shutil.which(name)]
    for name in present:
        if chosen in ("auto", name):
            return name
    lack = "" if chosen == "auto" else f": models.provider is {chosen}, which is not set up"
    raise ModelUnavailable(f"No model is available{lack}.", HOW_TO_GET_ONE)


def main_model(project: Project) -> Model:
    settings = project.settings
    chosen = provider(project)
    name, timeout = settings.get(models.NAME), settings.get(models.TIMEOUT)
    if chosen == "endpoint":
        return _endpoint(project, models.ENDPOINT, name, timeout, _key(project))
    return CLIENTS[chosen].model(project, shutil.which(chosen) or chosen)


def local_judge(project: Project) -> Model | None:
    settings = project.settings
    if not settings.get(models.JUDGE_ENDPOINT):
        return None
    name, timeout = settings.get(models.JUDGE_NAME), settings.get(models.JUDGE_TIMEOUT)
    return _endpoint(project, models.JUDGE_ENDPOINT, name, timeout, key="")


def destination(project: Project) -> str:
    """Where prompts go, for a person who is asked to agree. A URL's password is left out."""
    name = main_model(project).name
    options = [models.ENDPOINT] if provider(project) == "endpoint" else []
    urls = (project.settings.get(option).strip() for option in (*options, models.JUDGE_ENDPOINT))
    servers = [redact(url) for url in urls if url]
    return f"{name}, by way of {' and '.join(servers)}" if servers else name


def limits(project: Project) -> Limits:
    get = project.settings.get
    return Limits(get(models.RETRIES), max(get(models.PARALLEL), 1), get(models.MAX_CALLS))


def checks(project: Project) -> list[Check]:
    """For `doctor`. Having no model is no fault, since the inbox needs none."""
    try:
        return [Check("model", True, f"byway suggest would use {provider(project)}")]
    except ModelUnavailable as error:
        was_chosen = project.settings.get(models.PROVIDER) != models.PROVIDER.default
        return [Check("model", not was_chosen, error.cause, error.remedy)]
    except BywayError as error:
        return [Check("model", False, error.cause, error.remedy)]


def _key(project: Project) -> str:
    variable = project.settings.get(models.API_KEY_VARIABLE)
    if variable and not project.environ.get(variable):
        # The value is not repeated, in case someone put the key itself there.
        raise ModelUnavailable(
            "The environment variable that models.api_key_variable names is not set.",
            "Export it. The setting takes the variable's name, not the key.",
        )
    key = project.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailable(
            "The endpoint's key holds a character that no key has.",
            "Export it again, without typographic quotes or line breaks.",
        )
    return key


def _endpoint(project: Project, option: Option[str], name: str, timeout: float, key: str) -> Model:
    from byway.llm.endpoint import Endpoint  # The client takes most of a second to import.

    url = project.settings.get(option).strip()
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url:
        raise InvalidInput(
            f"{option.name} is not a URL.", "Write it like http://localhost:8080/v1."
        )
    return Endpoint(url, name, timeout, key)
