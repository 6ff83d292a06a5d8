"""Coding-agent hosts: their payloads, their logs, and the wiring that connects them to Byway."""
