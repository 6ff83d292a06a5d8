"""Detectors that learn from agent logs and shell history. Their findings are all private."""
