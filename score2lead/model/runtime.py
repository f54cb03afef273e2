"""A loaded model: scores in, network outputs out."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from score2lead.errors import ModelError, OptionError
from score2lead.features.beats import beat_inputs
from score2lead.features.harmony import harmony_inputs
from score2lead.features.outputs import BeatLogits, HarmonyLogits, beat_outputs, chord_classes, harmony_outputs
from score2lead.model.find import DEFAULT, SKYLINE, chosen_name, find_model
from score2lead.model.folder import ModelFolder
from score2lead.score import Array, Score
from score2lead.shape import Shape
from score2lead.windows import Inputs, Network, run_in_windows

_OVERLAP = {"scorer": 1 / 8, "reviser": 1 / 8, "harmony": 1 / 4, "beats": 1 / 4}  # of a window
_MOST_OVERLAP = {"scorer": 32, "harmony": 24}  # rows; more gains nothing on validation data
# In windows of its training. Longer ones have fewer overlaps to run twice, but attention knows no greater distance.
_LONGEST_WINDOW = {"scorer": 1, "reviser": 2, "harmony": 2, "beats": 4}
_USUAL_NETWORKS = ("harmony", "scorer")  # in the order of their use; the others are small or seldom needed
_DEVICES = ("auto", "cpu", "cuda", "mps")


def resolve_device(name: str) -> str:
    """`auto` asks torch only where there is a driver, since importing it takes longer than converting a song."""
    if name not in _DEVICES:
        raise OptionError(f"--device must be one of {', '.join(_DEVICES)}, not {name!r}")
    if name == "cpu" or (name == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    from score2lead.model.weights import pick_device

    return pick_device(name).type


def converting_device(name: str) -> str:
    """The networks are the lesser part of a conversion, so a GPU saves less than the cores that it leaves idle."""
    return resolve_device("cpu" if name == "auto" else name)


class Model:
    def __init__(self, name: str | os.PathLike[str] | None = None, device: str = "auto", threads: int = 1) -> None:
        self.name, self.device, self.threads = chosen_name(name), resolve_device(device), threads
        self.folder = None if self.name == SKYLINE else find_model(self.name)
        self._networks: dict[str, Network] = {}
        self._loading: dict[str, Future[Network]] = {}

    def source_of(self, network: str) -> ModelFolder:
        """A model that lists no chord or beat network of its own shares the default model's."""
        if self.folder and (network in self.folder.shapes or network == "scorer"):
            return self.folder
        return find_model(DEFAULT)

    def verify(self) -> None:
        """Fails now, and once, where a conversion would find the model unusable."""
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(self._verify, _OVERLAP if self.folder else ()))

    def _verify(self, network: str) -> None:
        source = self.source_of(network)
        if network != "reviser" or network in source.shapes:
            source.shape(network)
            for suffix in ("onnx", "safetensors"):
                source.read(f"{network}.{suffix}")

    def load_ahead(self, pool: Executor) -> None:
        """A failure is raised only when that network is needed."""
        for network in _USUAL_NETWORKS if self.folder else ():
            if network not in self._networks:
                self._loading[network] = pool.submit(self._load, self.source_of(network), network)

    def run(self, network: str, sequences: Sequence[Inputs]) -> list[Array]:
        source = self.source_of(network)
        window = source.shape(network).window
        if network not in self._networks:
            loading = self._loading.pop(network, None)
            self._networks[network] = loading.result() if loading else self._load(source, network)
        overlap, longest = int(window * _OVERLAP[network]), None
        if source.takes_any_length(network):
            overlap, longest = min(overlap, _MOST_OVERLAP.get(network, window)), window * _LONGEST_WINDOW[network]
        return run_in_windows(self._networks[network], sequences, window, overlap, longest)

    def shape_of(self, network: str) -> Shape:
        return self.source_of(network).shape(network)

    def harmony(self, score: Score, with_bars: bool = True) -> HarmonyLogits:
        shape = self.shape_of("harmony")
        columns = self.run("harmony", [harmony_inputs(score, with_bars, shape.features)])[0]
        return HarmonyLogits(chord_classes(shape), **harmony_outputs(columns, shape))

    def beats(self, score: Score) -> BeatLogits:
        shape = self.shape_of("beats")
        return BeatLogits(**beat_outputs(self.run("beats", [beat_inputs(score, shape.features)])[0], shape))

    def _load(self, source: ModelFolder, network: str) -> Network:
        if self.device == "cpu":
            return _exported(source, network, self.threads)
        from score2lead.model.weights import batched_network

        return batched_network(source, network, self.device)


def _exported(source: ModelFolder, network: str, threads: int) -> Network:
    """Each window runs alone on one thread, so that results do not depend on the number of cores."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # Further fusions take longer to find, and run no faster.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    graph = source.read(f"{network}.onnx")
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower base
        raise ModelError(f"model {source.name}: {network}.onnx cannot be loaded") from error

    def run_one(window: Inputs) -> Array:
        return session.run(None, {name: rows[None] for name, rows in window.items()})[0][0]

    def run(windows: list[Inputs]) -> list[Array]:
        with ThreadPoolExecutor(threads) as pool:
            return list((pool.map if threads > 1 else map)(run_one, windows))

    return run
