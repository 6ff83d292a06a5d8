"""Settings for reading agent logs and shell history. A committed file cannot turn reading on."""

from byway.project.option import Option

LOGS = Option("mining.logs", True, "Read the logs of this project's agent sessions.")
HISTORY = Option("mining.history", False, "Read your shells' history files.")
RTK = Option("mining.rtk", True, "Ask rtk for its findings, where it is installed.")
MIN_SESSIONS = Option("mining.min_sessions", 3, "Sessions that make a habit.", shared=True)
MIN_DAYS = Option("mining.min_days", 3, "Different days that make a habit.", shared=True)
MAX_CARDS = Option("mining.max_cards", 3, "The most items of one kind at a time.", shared=True)
