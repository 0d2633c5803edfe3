"""Speaks through another server, which has OpenAI's speech API."""
