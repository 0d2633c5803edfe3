"""The number format for the parts of a waveform backbone that torch runs on the CPU."""

import torch


def fastest_dtype(precision: str) -> torch.dtype:
    """bfloat16 on a CPU that multiplies it twice as fast, unless `precision` asks for float32."""
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_bfloat16 and precision != "float32" else torch.float32
