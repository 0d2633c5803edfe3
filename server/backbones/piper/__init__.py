"""The embedded voice: Piper speaks, and Mimi turns its audio into codebook-0 tokens."""
