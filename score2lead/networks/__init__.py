"""The torch networks. Converting on a CPU runs graphs exported from these, and never imports this package."""

from collections.abc import Callable

from torch import nn

from score2lead.networks.beats import BeatNetwork
from score2lead.networks.harmony import harmony_network
from score2lead.networks.lead2roll import decoder_network
from score2lead.networks.reviser import Reviser
from score2lead.networks.score2lead import Score2Lead
from score2lead.shape import Shape

NETWORKS: dict[str, Callable[[Shape], nn.Module]] = {
    "scorer": Score2Lead,
    "reviser": Reviser,
    "decoder": decoder_network,
    "harmony": harmony_network,
    "beats": BeatNetwork,
}
