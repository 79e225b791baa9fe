"""Writes the trained encoder as an ONNX graph that points into the embedding model's file for the fixed weights."""

import itertools

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from loomtui.memory.reading import network
from training.encoder import ATTENTION_HEADS, EPSILON, WIDTH, Adapted, Base, Encoder, Layer, Norm, Quantised

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_INPUTS = ("tokens", "places")


def write(encoder: Encoder, base: Base) -> None:
    graph = _Graph(base)
    rows = graph.step("Add", graph.lookup(encoder.words, "tokens"), graph.lookup(encoder.places, "places"))
    rows = graph.norm(encoder.norm, graph.step("Add", rows, graph.learnt(encoder.offset)))
    for layer in encoder.layers:
        rows = graph.layer(layer, rows)
    scores = graph.step("Gemm", rows, graph.learnt(encoder.heads.weight.T), graph.learnt(encoder.heads.bias))
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["length"]) for name in _INPUTS]
    outputs = [helper.make_tensor_value_info(scores, TensorProto.FLOAT, ["length", len(network.HEADS)])]
    model = helper.make_model(
        helper.make_graph(graph.steps, "reader", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=9,
    )
    network.GRAPH.write_bytes(model.SerializeToString())


class _Graph:
    """Each method adds to the graph, and returns the name of its result."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._names = (f"v{number}" for number in itertools.count())
        self.steps: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def step(self, operator: str, *inputs: str, **options: object) -> str:
        self.steps.append(helper.make_node(operator, inputs, [next(self._names)], **options))
        return self.steps[-1].output[0]

    def constant(self, values: object) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values), next(self._names)))
        return self.constants[-1].name

    def learnt(self, values: torch.Tensor) -> str:
        """Stored in two bytes a weight."""
        return self.step("Cast", self.constant(values.detach().half().numpy()), to=TensorProto.FLOAT)

    def borrowed(self, values: np.ndarray) -> str:
        name, offset = self.constant(values), self._base.content.index(values.tobytes())
        onnx.external_data_helper.set_external_data(self.constants[-1], network.BASE, offset, values.nbytes)
        self.constants[-1].ClearField("raw_data")
        return name

    def lookup(self, table: Quantised, numbers: str) -> str:
        rows = self.step("Gather", self.borrowed(table.whole), numbers)
        return self.step("DequantizeLinear", rows, self.constant(table.scale), self.constant(table.zero))

    def norm(self, norm: Norm, rows: str) -> str:
        return self.step("LayerNormalization", rows, self.learnt(norm.weight), self.learnt(norm.bias), epsilon=EPSILON)

    def adapted(self, adapted: Adapted, rows: str) -> list[str]:
        narrow, count = self.step("MatMul", rows, self.learnt(adapted.down)), len(adapted.parts)
        results = []
        for part, up, bias in zip(adapted.parts, adapted.up.chunk(count, 1), adapted.bias.chunk(count), strict=True):
            weights = self.borrowed(part.whole), self.constant(part.scale), self.constant(part.zero)
            fixed = self.step("DynamicQuantizeMatMul", rows, *weights, self.learnt(bias), domain=_RUNTIME)
            results.append(self.step("Gemm", narrow, self.learnt(up), fixed))
        return results

    def layer(self, layer: Layer, rows: str) -> str:
        size = WIDTH // ATTENTION_HEADS
        by_head = self.constant([-1, ATTENTION_HEADS, size])
        query, key, value = (
            self.step("Transpose", self.step("Reshape", part, by_head), perm=order)
            for part, order in zip(self.adapted(layer.asking, rows), ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        )
        fits = self.step("Mul", self.step("MatMul", query, key), self.constant(np.float32(size**-0.5)))
        attended = self.step("Transpose", self.step("MatMul", self.step("Softmax", fits), value), perm=[1, 0, 2])
        [mixed] = self.adapted(layer.mixing, self.step("Reshape", attended, self.constant([-1, WIDTH])))
        rows = self.norm(layer.first_norm, self.step("Add", rows, mixed))
        [wide] = self.adapted(layer.widening, rows)
        [narrow] = self.adapted(layer.narrowing, self.step("Gelu", wide))
        return self.norm(layer.second_norm, self.step("Add", rows, narrow))
