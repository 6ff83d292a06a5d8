"""Settings for carrying out accepted actions. None is shared: most name a command."""

from byway.project.option import Option

VERIFY = Option("verify", "", "A shell command that checks the project after an edit.")
TIMEOUT = Option("execution.timeout_seconds", 600.0, "How long a command may run.")
MAX_OUTPUT = Option(
    "execution.max_output", 32_000, "How many characters of a command's output are kept."
)
AGENT_COMMAND = Option(
    "execution.agent_command", "", "The command that starts an agent on a prompt."
)
ACP_COMMAND = Option(
    "execution.acp_command", "", "The command of an Agent Client Protocol agent to build with."
)
ACP_MODE = Option(
    "execution.acp_mode", "", "That agent's permission mode, in place of one that asks."
)
PARALLEL_BUILDS = Option("execution.parallel_builds", 2, "How many builds go on at a time.")
WORKFLOW_COMMAND = Option("execution.workflow_command", "", "The command that starts a workflow.")
AUTO = Option("execution.auto", False, "Run allow-listed, low-risk P3 commands when filed.")
AUTO_COMMANDS = Option(
    "execution.auto_commands",
    ["npm run lint", "npm run format", "npm run test"],
    "The commands that may run unasked.",
)
