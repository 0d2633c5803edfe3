"""Matrix products. Every weight of every model goes through here.

At the batch sizes of speech, a CPU spends its time reading weights. So it gets them packed for
its kernels, and as narrow as the precision allows, while activations stay in float32.
"""

import warnings
from collections.abc import Callable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

Linear = Callable[[Tensor], Tensor]
Precision = Literal["float32", "bfloat16", "int8"]

HAS_NARROW_KERNELS = "fbgemm" in torch.backends.quantized.supported_engines
_LARGEST_BATCH = 64


def make_linear(weight: Tensor, bias: Tensor | None, precision: Precision) -> Linear:
    """x -> x @ weight.T + bias. No row of x has any effect on another's result."""
    if weight.is_cpu and precision != "float32" and HAS_NARROW_KERNELS:
        return _Int8(weight, bias) if precision == "int8" else _half(weight, bias)
    if weight.is_cpu and torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 8)
        product = torch.ops.mkldnn._linear_pointwise.default
        return lambda x: product(x, packed, bias, "none", [], "")
    return lambda x: F.linear(x, weight, bias)


def _half(weight: Tensor, bias: Tensor | None) -> Linear:
    """float16 holds a bfloat16 weight to within 3e-8, and its kernel needs no more than AVX2."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    product = torch.ops.quantized.linear_dynamic_fp16.default

    def linear(x: Tensor) -> Tensor:
        # A block of one or two rows is summed in another order, and the last bit of a logit is
        # enough to change seeded speech. Batches are padded so that there is no such block.
        rows = x.numel() // x.shape[-1]
        if rows % 3 == 0 or rows > _LARGEST_BATCH:
            return product(x, packed)
        padded = F.pad(x.reshape(rows, -1), (0, 0, 0, -rows % 3))
        return product(padded, packed)[:rows].view(*x.shape[:-1], -1)

    return linear


class _Int8:
    """Weights in 8 bits, with a scale for each output.

    The kernel takes 7-bit inputs, in which one outlier would drown the rest of its row. So each
    row goes in twice, rounded and as what the rounding left, for 14 bits on one read of weights.
    """

    _LEVELS = 63

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        scales = (weight.abs().amax(dim=1) / 127).clamp(min=1e-12)
        zeros = torch.zeros(len(weight), dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # Deprecated, but the kernel's only door.
            narrow = torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8)
        self._packed, self._bias = torch.ops.quantized.linear_prepack(narrow, None), bias
        self._product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default

    def __call__(self, x: Tensor) -> Tensor:
        step = x.abs().amax(dim=-1, keepdim=True).clamp_(min=1e-30).div_(self._LEVELS)
        scaled = x / step
        coarse = scaled.round()
        both = torch.stack([coarse, scaled.sub_(coarse).mul_(2 * self._LEVELS)])
        coarse, fine = self._product(both, 1.0, self._LEVELS + 1, self._packed).unbind()
        result = coarse.add_(fine, alpha=0.5 / self._LEVELS).mul_(step)
        return result if self._bias is None else result.add_(self._bias)
