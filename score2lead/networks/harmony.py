"""The harmony network: chords, key signatures and downbeats. It is equivariant to transposition,
because the same weights read the music from the viewpoint of each of the twelve roots."""

import numpy as np
import torch
from torch import Tensor, nn

from score2lead.features.harmony import BAR_FEATURES, channel_names
from score2lead.features.outputs import METER_OUTPUTS, chord_classes, harmony_widths
from score2lead.networks.layers import Recurrence, feed_forward
from score2lead.shape import Shape
from score2lead.vocabulary import SEVENTH, TENSIONS, TRIAD

_SHARED_WIDTH = 8  # what each root tells the other eleven
_PITCH_CLASS_WIDTH = 20  # what is known of one pitch class in one frame


class AcrossRoots(nn.Linear):
    """[B, N, 12, channels] to [B, N, 12, width]. Each root reads all twelve pitch classes, from its own upwards."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__(12 * channels, width)

    def forward(self, x: Tensor) -> Tensor:
        turned = torch.cat([self.weight.roll(root * x.shape[3], 1) for root in range(12)])
        return nn.functional.linear(x.flatten(2), turned, self.bias.repeat(12)).unflatten(2, (12, self.out_features))


class HarmonyBlock(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.recurrence = Recurrence(shape.width, batch_first=False)  # so that one window needs no reordering
        self.tell = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, _SHARED_WIDTH))
        self.hear = AcrossRoots(_SHARED_WIDTH, shape.width)
        self.feed_forward = feed_forward(shape.width, shape.feed_forward, shape.dropout)

    def forward(self, x: Tensor) -> Tensor:
        x = self.recurrence(x.transpose(0, 1).flatten(1, 2)).unflatten(1, (-1, 12)).transpose(0, 1)
        x = x + self.hear(self.tell(x))
        return x + self.feed_forward(x)


class _Network(nn.Module):
    """`forward` leads to [B, N, 12, columns], laid out as in features/outputs.py."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.channels = shape, channel_names(shape.features)
        self.combine = feed_forward(shape.width, shape.feed_forward)
        self.blocks = nn.Sequential(*(HarmonyBlock(shape) for _ in range(shape.layers)))

    def example_inputs(self) -> dict[str, Tensor]:
        return {
            "chroma": torch.ones(1, self.shape.window, 12, len(self.channels["chroma"])),
            "context": torch.ones(1, self.shape.window, len(self.channels["context"])),
        }


def _head(width: int, columns: int) -> nn.Sequential:
    return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, columns))


class Format1Network(_Network):
    """It sees the bars from its first layer on, so they must be hidden in a run of its own to find downbeats."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.chroma = AcrossRoots(len(self.channels["chroma"]), shape.width)
        self.context = nn.Linear(len(self.channels["context"]), shape.width)
        self.head = _head(shape.width, sum(harmony_widths(shape).values()))

    def forward(self, chroma: Tensor, context: Tensor) -> Tensor:
        x = self.chroma(chroma) + self.context(context)[:, :, None]
        return self.head(self.blocks(x + self.combine(x)))


class QualityHead(nn.Module):
    """A class's logit is the sum of those of its triad, its seventh and its tensions, so rare classes learn from
    common ones, and of one of its own."""

    def __init__(self, width: int, classes: np.ndarray) -> None:
        super().__init__()
        parts = [each[classes, None] == np.unique(each[classes]) for each in (TRIAD, SEVENTH, TENSIONS)]
        self.sums = torch.from_numpy(np.column_stack([*parts, np.eye(len(classes))])).float()
        self.parts = nn.Linear(width, self.sums.shape[1])

    def forward(self, x: Tensor) -> Tensor:
        sums = self.sums.to(x.device)
        return nn.functional.linear(x, sums @ self.parts.weight, sums @ self.parts.bias)


class HarmonyNetwork(_Network):
    """The meter is read before the last block, and only that block sees the declared bars. So one run judges the
    bar lines without bias, and names the chords with their help."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        width, wide, widths = shape.width, shape.feed_forward, harmony_widths(shape)
        self.of_meter = {name: each for name, each in widths.items() if name in METER_OUTPUTS}
        self.of_roots = {name: each for name, each in widths.items() if name not in (*METER_OUTPUTS, "quality")}
        self.is_blind = torch.tensor([name not in BAR_FEATURES for name in self.channels["context"]]).float()
        self.pitch_class = nn.Sequential(nn.Linear(len(self.channels["chroma"]), _PITCH_CLASS_WIDTH), nn.ReLU())
        self.chroma = AcrossRoots(_PITCH_CLASS_WIDTH, width)
        self.context = nn.Linear(len(self.is_blind), width)
        self.gather = nn.Linear(2 * width + len(self.is_blind), wide)
        self.meter = nn.Sequential(Recurrence(wide), Recurrence(wide))
        self.meter_head = _head(wide, sum(self.of_meter.values()))
        self.spread = nn.Linear(wide + len(self.is_blind), width)
        self.norm = nn.LayerNorm(width)
        self.quality_head = QualityHead(width, chord_classes(shape))
        self.head = nn.Linear(width, sum(self.of_roots.values()))

    def forward(self, chroma: Tensor, context: Tensor) -> Tensor:
        blind = context * self.is_blind.to(context.device)
        x = self.chroma(self.pitch_class(chroma)) + self.context(blind)[:, :, None]
        x = self.blocks[:-1](x + self.combine(x))
        pooled = self.meter(self.gather(torch.cat([x.mean(2), x.amax(2), blind], -1)))  # [B, N, wide]
        x = self.norm(self.blocks[-1](x + self.spread(torch.cat([pooled, context], -1))[:, :, None]))
        meter = self.meter_head(pooled)[:, :, None].expand(-1, -1, 12, -1)
        named = {"quality": self.quality_head(x)}
        for columns, widths in ((self.head(x), self.of_roots), (meter, self.of_meter)):
            named |= dict(zip(widths, columns.split(list(widths.values()), -1)))
        return torch.cat([named[name] for name in self.shape.outputs], -1)


def harmony_network(shape: Shape) -> nn.Module:
    return HarmonyNetwork(shape) if shape.outputs else Format1Network(shape)
