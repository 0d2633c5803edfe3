"""The token encoder, over a whole utterance and a frame at a time."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

DILATIONS = (1, 2, 4, 8)
_RING = 2 * DILATIONS[-1]


def causal_conv(conv: nn.Conv1d, x: Tensor) -> Tensor:
    """Apply `conv` to [rows, time, width], padded with zeros on the left."""
    (kernel,), (dilation,), time = conv.kernel_size, conv.dilation, x.shape[1]
    x = F.pad(x, (0, 0, (kernel - 1) * dilation, 0))
    taps = torch.cat([x[:, i * dilation : i * dilation + time] for i in range(kernel)], dim=2)
    return F.linear(taps, conv.weight.transpose(1, 2).flatten(1), conv.bias)


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.conv = nn.Conv1d(width, width, kernel_size=3, dilation=dilation)


class TokenEncoder(nn.Module):
    """Four dilated residual blocks, of which the last looks ahead. Names are the checkpoint's."""

    def __init__(self, tokens: int, labels: int, width: int, lookahead: int) -> None:
        super().__init__()
        self.lookahead = lookahead
        self.emb = nn.Sequential(nn.Embedding(tokens, width), nn.Dropout(0.1))
        self.blocks = nn.ModuleList(_Block(width, dilation) for dilation in DILATIONS)
        self.out = nn.Linear(width, labels)
        self.dropout = nn.Dropout(0.1)

    def forward(self, tokens: Tensor) -> Tensor:
        """[rows, frames], padded with -1 -> h: [rows, frames, width]."""
        x, real = self.emb(tokens.clamp(min=0)), (tokens >= 0)[..., None]
        for block in self.each_block():
            ahead = self.lookahead if block is self.blocks[-1] else 0
            normalized = F.pad(block.norm(x) * real, (0, 0, 0, ahead))
            x = x + self.dropout(F.gelu(causal_conv(block.conv, normalized)[:, ahead:]))
        return x

    def each_block(self) -> list[_Block]:
        return [block for block in self.blocks if isinstance(block, _Block)]


class TokenStream:
    """Runs a TokenEncoder on one new token per slot, keeping what its convolutions need."""

    def __init__(self, encoder: TokenEncoder, slots: int) -> None:
        self.lookahead = encoder.lookahead
        self.embedding = encoder.emb[0].get_parameter("weight")
        blocks, width = encoder.each_block(), self.embedding.shape[1]
        self.norms = [(block.norm.weight, block.norm.bias) for block in blocks]
        kernels = torch.stack([block.conv.weight.permute(2, 1, 0) for block in blocks])
        self.biases = torch.stack([block.conv.get_parameter("bias") for block in blocks])[:, None]
        self.for_past = kernels[:, :2].flatten(1, 2).contiguous()  # [blocks, 2 * width, width]
        self.for_now = [kernel[2].contiguous() for kernel in kernels]

        # Each slot has a ring for each block's normalized input, and one for the last block's
        # residual, which waits there for the lookahead.
        rings, device = len(blocks) + 1, kernels.device
        self.history = torch.zeros(slots, rings * _RING, width, device=device)
        self.seen = torch.zeros(slots, dtype=torch.long, device=device)  # Tokens so far.
        reads = [(ring, back) for ring, d in enumerate(DILATIONS) for back in (2 * d, d)]
        cells = [*reads, (len(blocks), self.lookahead), *((ring, 0) for ring in range(rings))]
        self.cells = torch.tensor(  # By phase: the cells to read, then the cells to write.
            [[ring * _RING + (now - back) % _RING for ring, back in cells] for now in range(_RING)],
            device=device,
        )

    def reset(self, slot: int) -> None:
        self.history[slot], self.seen[slot] = 0, 0

    def step(self, slots: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Return h for the frame `lookahead` tokens ago, and how many tokens came before.

        A token outside the vocabulary is padding after the end.
        """
        rows, (_, per_slot, width), blocks = len(slots), self.history.shape, len(self.norms)
        seen, history = self.seen[slots], self.history.view(-1, width)
        cells = self.cells[seen % _RING].add_(slots[:, None], alpha=per_slot)
        past = F.embedding(cells[:, : 2 * blocks + 1], history)
        taps = past[:, :-1].view(rows, blocks, 2 * width).transpose(0, 1)
        partial = torch.baddbmm(self.biases, taps, self.for_past)
        known = tokens.clamp(0, len(self.embedding) - 1)
        x, written = F.embedding(known, self.embedding), []
        for block, (norm, for_now) in enumerate(zip(self.norms, self.for_now, strict=True)):
            normalized = F.layer_norm(x, [width], *norm)
            written.append(normalized)
            if block == blocks - 1:
                written.append(x)
                normalized.mul_((known == tokens)[:, None])
                x = past[:, -1] if self.lookahead else x
            x = x + F.gelu(torch.addmm(partial[block], normalized, for_now))
        history[cells[:, 2 * blocks + 1 :]] = torch.stack(written, dim=1)
        self.seen[slots] = seen + 1
        return x, seen
