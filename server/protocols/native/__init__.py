"""`/v1/ws`: the Qwen3TTS-Streaming contract, with flush, interrupt and sampling added."""
