"""Follows a voice through its text by reading its codebook-0 tokens."""
