"""Which model answers, and at what cost. None is shared: they name endpoints and spend money."""

from byway.project.option import Option

PROVIDER = Option(
    "models.provider", "auto", "Which model answers: claude, codex, endpoint or auto."
)
NAME = Option("models.name", "", "The model to ask for, instead of the provider's default.")
ENDPOINT = Option("models.endpoint", "", "The base URL of an OpenAI-compatible server.")
API_KEY_VARIABLE = Option(
    "models.api_key_variable", "", "The environment variable that holds the endpoint's key."
)
USE_API_KEY = Option(
    "models.use_api_key", False, "Let ANTHROPIC_API_KEY override a Claude subscription."
)
TIMEOUT = Option("models.timeout_seconds", 600.0, "How long one call may take.")
RETRIES = Option("models.retries", 2, "Further attempts after a failed call.")
PARALLEL = Option("models.parallel", 4, "How many calls run at once.")
MAX_CALLS = Option("models.max_calls", 200, "The most calls in one run, retries included.")
JUDGE_ENDPOINT = Option("models.judge_endpoint", "", "A local server that judges first.")
JUDGE_NAME = Option("models.judge_name", "", "The local judge's model.")
JUDGE_TIMEOUT = Option(
    "models.judge_timeout_seconds", 60.0, "How long to wait for the local judge."
)
