"""The embedding model's network in PyTorch, with a small trainable addition to each matrix (LoRA; Hu et al., 2021).

The fixed weights come from the very file that users download, so that training sees what they will run.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn
from torch.nn import functional

from loomtui.memory.reading.network import HEADS

WIDTH, ATTENTION_HEADS, LAYERS, EPSILON = 384, 12, 6, 1e-12
_RANK, _DROPOUT = 16, 0.1


@dataclass(frozen=True)
class Quantised:
    whole: np.ndarray  # one byte for each weight
    scale: np.ndarray
    zero: np.ndarray

    def tensor(self) -> torch.Tensor:
        return torch.tensor((self.whole.astype(np.float32) - self.zero) * self.scale)


class Base:
    """The weights in the embedding model's file."""

    def __init__(self, path: Path) -> None:
        self.content = path.read_bytes()
        graph = onnx.load_from_string(self.content).graph
        self._arrays = {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}
        self._matrices = {node.name: node.input[1] for node in graph.node if node.op_type == "MatMulInteger"}

    def parameter(self, name: str) -> nn.Parameter:
        return nn.Parameter(torch.tensor(self._arrays[name]))

    def quantised(self, name: str) -> Quantised:
        return Quantised(*(self._arrays[f"{name}_{part}"] for part in ("quantized", "scale", "zero_point")))

    def matrix(self, name: str) -> Quantised:
        """The file numbers its matrices, so one is found by the step that uses it."""
        path = name.replace(".", "/").replace("layer/", "layer.")
        return self.quantised(self._matrices[f"/{path}/MatMul_quant"].removesuffix("_quantized"))


class Adapted(nn.Module):
    """Matrices that take the same input, side by side, plus the product of two narrow ones."""

    def __init__(self, base: Base, *names: str) -> None:
        super().__init__()
        self.parts = [base.matrix(name) for name in names]
        self.fixed = torch.cat([part.tensor() for part in self.parts], dim=1).T.contiguous().bfloat16()
        self.bias = nn.Parameter(torch.cat([base.parameter(f"{name}.bias").data for name in names]))
        outputs, inputs = self.fixed.shape
        self.down = nn.Parameter(torch.randn(inputs, _RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, outputs))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        fixed = functional.linear(rows, self.fixed, self.bias.bfloat16())
        return fixed.addmm_(rows @ self.down.bfloat16(), self.up.bfloat16())


class Norm(nn.Module):
    def __init__(self, base: Base, name: str) -> None:
        super().__init__()
        self.weight, self.bias = base.parameter(f"{name}.LayerNorm.weight"), base.parameter(f"{name}.LayerNorm.bias")

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(rows, (WIDTH,), self.weight, self.bias, EPSILON)


class Layer(nn.Module):
    def __init__(self, base: Base, name: str) -> None:
        super().__init__()
        self.asking = Adapted(base, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        self.mixing = Adapted(base, f"{name}.attention.output.dense")
        self.widening = Adapted(base, f"{name}.intermediate.dense")
        self.narrowing = Adapted(base, f"{name}.output.dense")
        self.first_norm, self.second_norm = Norm(base, f"{name}.attention.output"), Norm(base, f"{name}.output")

    def forward(self, rows: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        query, key, value = self.asking(rows).view(*padding.shape, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
        # Written out, because PyTorch's own attention takes twice as long to train on a processor.
        fits = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3) + padding[:, None, None, :]
        attended = fits.softmax(dim=-1) @ value
        rows = self.first_norm(rows + self.mixing(attended.transpose(1, 2).reshape(-1, WIDTH)))
        return self.second_norm(rows + self.narrowing(functional.gelu(self.widening(rows))))


class Encoder(nn.Module):
    def __init__(self, base: Base) -> None:
        super().__init__()
        self.words = base.quantised("embeddings.word_embeddings.weight")
        self.places = base.quantised("embeddings.position_embeddings.weight")
        self._words, self._places = self.words.tensor(), self.places.tensor()
        self.offset = base.quantised("embeddings.token_type_embeddings.weight").tensor()[0]
        self.norm = Norm(base, "embeddings")
        self.layers = nn.ModuleList(Layer(base, f"encoder.layer.{number}") for number in range(LAYERS))
        self.heads = nn.Linear(WIDTH, len(HEADS))
        nn.init.constant_(self.heads.bias, -1.2)  # Most answers are no.

    def forward(self, tokens: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        """Token 0 is padding. `pooling` has a row for each answer, which averages the tokens that give it."""
        given = self.norm(self._words[tokens] + self._places[: tokens.shape[1]] + self.offset)
        rows = functional.dropout(given, _DROPOUT, self.training).bfloat16().view(-1, WIDTH)
        padding = torch.where(tokens == 0, -torch.inf, 0.0).bfloat16()
        for layer in self.layers:
            rows = layer(rows, padding)
        return self.heads(functional.dropout(pooling @ rows.float(), _DROPOUT, self.training))
