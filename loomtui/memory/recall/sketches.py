"""One bit for each dimension of each passage's vector, held in memory and compared with a query all at once."""

import numpy as np
from numpy.typing import NDArray

_AGREEMENT = 0.94  # the cosine between a normal vector and itself at two bits a dimension
_BLOCK = 16_384  # sketches at a time, so that the working arrays stay in the processor's cache


def as_words(bits: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Rows of bytes as columns of machine words."""
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64).T


def rough_cosines(sketches: NDArray[np.uint64], vector: bytes) -> NDArray[np.float32]:
    """Good to about 0.05: a Hamming distance in which the query's larger dimensions count for more."""
    query = np.frombuffer(vector, np.int8).astype(np.float32)
    size = np.abs(query)
    large = size > size.mean() * 1.2
    heavy, light = size[large].sum() / max(large.sum(), 1), size[~large].mean()
    signs, masks = (as_words(np.packbits(bits, bitorder="little")[None]) for bits in (query > 0, large))
    distance = np.empty(sketches.shape[1], np.float32)
    for start in range(0, len(distance), _BLOCK):
        unlike = sketches[:, start : start + _BLOCK] ^ signs
        differing = np.bitwise_count(unlike).sum(axis=0, dtype=np.uint16)
        unlike &= masks
        differing_large = np.bitwise_count(unlike).sum(axis=0, dtype=np.uint16)
        distance[start : start + _BLOCK] = np.float32(light) * differing + np.float32(heavy - light) * differing_large
    scale = max(float(np.linalg.norm(np.where(large, heavy, light))), 1) * (2 * len(query) / np.pi) ** 0.5
    cosines: NDArray[np.float32] = (size.sum() - 2 * distance) / np.float32(scale * _AGREEMENT)
    return cosines
