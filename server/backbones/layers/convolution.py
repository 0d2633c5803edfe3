"""Causal convolutions that continue, per slot, from where their last input ended."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from server.backbones.layers.weights import Weights


@dataclass(frozen=True)
class Tail:
    """Declares that a layer needs its last `columns` inputs again. `name` is unique in a model."""

    name: str
    columns: int
    channels: int


class Tails:
    """The kept inputs of all of a model's convolutions: each [slots, columns, channels]."""

    def __init__(self, tails: Iterable[Tail], slots: int, like: Weights) -> None:
        self.kept = {
            tail.name: torch.zeros(
                slots, tail.columns, tail.channels, device=like.device, dtype=like.dtype
            )
            for tail in tails
        }

    def prepend(self, tail: Tail, x: Tensor, slots: Tensor) -> Tensor:
        """Put the kept columns before `x`, and keep the newest ones for the next call."""
        if not tail.columns:
            return x
        kept = self.kept[tail.name]
        x = torch.cat([kept.index_select(0, slots), x], dim=1)
        kept.index_copy_(0, slots, x[:, -tail.columns :])
        return x


class Conv:
    """A causal convolution, as one matrix product over its windows."""

    def __init__(
        self,
        weights: Weights,
        inputs: int,
        outputs: int,
        kernel: int,
        stride: int = 1,
        dilation: int = 1,
        bias: bool = True,
    ) -> None:
        weight = weights.exact("weight", outputs, inputs, kernel).transpose(1, 2).flatten(1)
        self.linear = weights.pack(weight, weights.exact("bias", outputs) if bias else None)
        self.span, self.stride, self.dilation = (kernel - 1) * dilation + 1, stride, dilation
        self.tail = Tail(weights.prefix, self.span - stride, inputs)

    def __call__(self, x: Tensor, tails: Tails, slots: Tensor) -> Tensor:
        x = tails.prepend(self.tail, x, slots)
        return self.linear(_windows(x, self.span, self.stride, self.dilation))


class Upsample:
    """A transposed convolution whose kernel is `taps` times its stride, right end trimmed."""

    def __init__(self, weights: Weights, inputs: int, outputs: int, stride: int, taps: int) -> None:
        weight = weights.exact("weight", inputs, outputs, taps * stride)
        # Each input column writes `stride` output columns; the kernel's later parts belong to
        # older inputs, which come first in a window.
        weight = weight.unflatten(2, (taps, stride)).flip(2).permute(3, 1, 2, 0)
        bias = weights.exact("bias", outputs).repeat(stride)
        self.linear = weights.pack(weight.reshape(stride * outputs, taps * inputs), bias)
        self.taps, self.outputs = taps, outputs
        self.tail = Tail(weights.prefix, taps - 1, inputs)

    def __call__(self, x: Tensor, tails: Tails, slots: Tensor) -> Tensor:
        x = tails.prepend(self.tail, x, slots)
        return self.linear(_windows(x, self.taps)).view(len(x), -1, self.outputs)


def _windows(x: Tensor, span: int, stride: int = 1, dilation: int = 1) -> Tensor:
    """[rows, time, channels] -> [rows, windows, taps * channels], oldest tap first."""
    return x.unfold(1, span, stride)[..., ::dilation].transpose(2, 3).flatten(2).contiguous()
