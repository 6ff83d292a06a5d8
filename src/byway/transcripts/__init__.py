"""Agents' session logs, and the compact observations kept from them."""
