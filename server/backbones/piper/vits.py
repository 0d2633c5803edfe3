"""A Piper voice, cut into stages so that a phrase is heard before all of it is rendered.

The planner turns phonemes into a sequence of columns in one go. The flow and the vocoder, which
cost most, are convolutions, and so can work through that sequence a stretch at a time.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx.helper import make_node, make_tensor_value_info
from onnx.utils import Extractor
from piper import PiperConfig

Floats = NDArray[np.float32]

# How many columns on either side reach one column of a stage's output.
_FLOW_CONTEXT = 32
_VOCODER_CONTEXT = 14

_NOISE = np.random.default_rng(0).standard_normal(1 << 22, dtype=np.float32)
"""A phrase takes its noise from a random place in the first half of this."""


@dataclass
class Plan:
    durations: Floats  # Columns for each phoneme id.
    prior: Floats  # [1, channels, columns]
    latent: Floats  # The flow's output, as far as it has been needed.

    @property
    def columns(self) -> int:
        return self.prior.shape[2]


class Vits:
    def __init__(self, path: Path, config: PiperConfig, threads: int) -> None:
        self.hop = config.hop_length
        scales = [config.noise_scale, config.length_scale, config.noise_w_scale]
        self._scales = np.array(scales, np.float32)
        model = onnx.load(path)
        self._joints = durations, prior, mask, latent = _find_joints(model.graph)
        _feed_noise(model.graph)
        model.graph.value_info.extend(_floats(name, rank=3) for name in self._joints)
        cut, inputs = Extractor(model).extract_model, [value.name for value in model.graph.input]
        self._planner = _session(cut(inputs, [durations, prior]), threads)
        self._flow = _session(cut([prior, mask], [latent]), threads)
        self._vocoder = _session(cut([latent], ["output"]), threads)

    def plan(self, phoneme_ids: list[int], random: np.random.Generator) -> Plan:
        inputs = {
            "input": np.array([phoneme_ids]),
            "input_lengths": np.array([len(phoneme_ids)]),
            "scales": self._scales,
            "noise": _NOISE[random.integers(len(_NOISE) // 2) :],
        }
        durations, prior = self._planner.run(None, inputs)
        return Plan(durations.ravel(), prior, latent=prior[..., :0])

    def render(self, plan: Plan, start: int, end: int) -> Floats:
        """The audio of columns start…end, as the uncut model would give it."""
        first, last = max(start - _VOCODER_CONTEXT, 0), min(end + _VOCODER_CONTEXT, plan.columns)
        if plan.latent.shape[2] < last:
            self._extend_latent(plan, last + start)  # Further the later it is: fewer overlaps.
        (audio,) = self._vocoder.run(None, {self._joints.latent: plan.latent[..., first:last]})
        return audio.ravel()[(start - first) * self.hop : (end - first) * self.hop]

    def _extend_latent(self, plan: Plan, end: int) -> None:
        start = plan.latent.shape[2]
        first = max(start - _FLOW_CONTEXT, 0)
        prior = plan.prior[..., first : end + _FLOW_CONTEXT]
        inputs = {self._joints.prior: prior, self._joints.mask: np.ones_like(prior[:, :1])}
        (latent,) = self._flow.run(None, inputs)
        plan.latent = np.append(plan.latent, latent[..., start - first : end - first], axis=2)


class _Joints(NamedTuple):
    """The names of the tensors between the stages."""

    durations: str
    prior: str
    mask: str
    latent: str


def _find_joints(graph: onnx.GraphProto) -> _Joints:
    readers = {name: node for node in graph.node for name in node.input}
    last_of = {node.op_type: node for node in graph.node}
    sampler = last_of["RandomNormalLike"]
    while sampler.op_type != "Add":  # prior = mean + noise * spread
        sampler = readers[sampler.output[0]]
    latent = readers["dec.conv_pre.weight"].input[0]
    masking = next(node for node in graph.node if latent in node.output)
    return _Joints(last_of["Ceil"].output[0], sampler.output[0], masking.input[1], latent)


def _feed_noise(graph: onnx.GraphProto) -> None:
    """Make the graph's random draws an input, so that a seed repeats its speech."""
    graph.input.append(_floats("noise", rank=1))
    nodes = [make_node("Constant", [], ["zero"], value_ints=[0])]
    for node in graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        shape, size, drawn = (f"{node.name}/{part}" for part in ("shape", "size", "drawn"))
        nodes += [
            make_node("Shape", node.input, [shape]),
            make_node("ReduceProd", [shape], [size]),
            make_node("Slice", ["noise", "zero", size], [drawn]),
            make_node("Reshape", [drawn, shape], node.output),
        ]
    del graph.node[:]
    graph.node.extend(nodes)


def _floats(name: str, rank: int) -> onnx.ValueInfoProto:
    return make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * rank)


def _session(model: onnx.ModelProto, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Inputs come in every size, and it would keep a plan and memory for each.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    # Its threads would go on spinning on the cores that torch needs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
