"""The beat network: dilated convolutions over frames of clock time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from score2lead.features.beats import feature_names
from score2lead.features.outputs import beat_widths
from score2lead.networks.layers import Recurrence
from score2lead.shape import Shape

_DILATIONS = (1, 2, 4, 8, 16, 32, 64)
_GROUP = 4  # frames
_SLOW_DILATIONS = ((1, 2, 4, 8), (3, 16))  # before and after its first recurrence


class DilatedBlock(nn.Module):
    """A gated convolution of width three, written as a matrix product, which CPUs run faster."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm, self.mix, self.out = nn.LayerNorm(width), nn.Linear(3 * width, 2 * width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        wide = functional.pad(normed, (0, 0, self.dilation, self.dilation))
        around = torch.cat([wide[:, : -2 * self.dilation], normed, wide[:, 2 * self.dilation :]], -1)
        value, gate = self.mix(around).chunk(2, -1)
        return x + self.out(value * gate.sigmoid())


class SlowStage(nn.Module):
    """Wider layers over groups of frames, which reach across several bars at a quarter of the cost."""

    def __init__(self, width: int, wide: int) -> None:
        super().__init__()
        self.gather = nn.Sequential(nn.LayerNorm(_GROUP * width), nn.Linear(_GROUP * width, wide))
        near, far = ([DilatedBlock(wide, dilation) for dilation in each] for each in _SLOW_DILATIONS)
        self.blocks = nn.Sequential(*near, Recurrence(wide), *far, Recurrence(wide))
        self.spread = nn.Sequential(nn.LayerNorm(wide), nn.Linear(wide, _GROUP * width))

    def forward(self, x: Tensor) -> Tensor:
        _, frames, width = x.shape
        whole = functional.pad(x, (0, 0, 0, -frames % _GROUP))
        slow = self.blocks(self.gather(whole.reshape(-1, whole.shape[1] // _GROUP, _GROUP * width)))
        return x + self.spread(slow).reshape(-1, whole.shape[1], width)[:, :frames]


class BeatNetwork(nn.Module):
    """With `feed_forward` above 0, a slow stage of that width stands before the last third of the layers."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.frames = nn.Linear(len(feature_names(shape.features)), shape.width)
        late = shape.layers // 3 if shape.feed_forward else 0
        slow = [SlowStage(shape.width, shape.feed_forward)] if shape.feed_forward else []
        self.blocks = nn.Sequential(*_run_of(shape.layers - late, shape.width), *slow, *_run_of(late, shape.width))
        self.head = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, sum(beat_widths(shape).values())))

    def example_inputs(self) -> dict[str, Tensor]:
        return {"frames": torch.ones(1, self.shape.window, self.frames.in_features)}

    def forward(self, frames: Tensor) -> Tensor:
        """To [B, N, columns], laid out as in features/outputs.py."""
        return self.head(self.blocks(self.frames(frames)))


def _run_of(layers: int, width: int) -> list[nn.Module]:
    return [DilatedBlock(width, _DILATIONS[layer % len(_DILATIONS)]) for layer in range(layers)]
