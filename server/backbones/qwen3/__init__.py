"""Qwen3-TTS. Apart from `checkpoint`, `tokenizer` and `cloning`, this needs only torch."""
