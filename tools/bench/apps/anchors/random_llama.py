"""Writes a GGUF file with the shape of Llama-3.2-1B and random F16 weights, for timing GPULlama3.java.

Usage: random_llama.py OUT.gguf [LAYERS]
"""

import math
import struct
import sys
from pathlib import Path

import numpy as np

WIDTH, HIDDEN, HEADS, KEY_HEADS, VOCABULARY, LAYERS = 2048, 8192, 32, 8, 128256, 16
ALIGNMENT = 32
# GGUF's numbers for the types of values.
INT, FLOAT, TEXT, LIST = 4, 6, 8, 9
CHAT_TOKENS = {
    128000: "<|begin_of_text|>",
    128001: "<|end_of_text|>",
    128006: "<|start_header_id|>",
    128007: "<|end_header_id|>",
    128009: "<|eot_id|>",
}


def text(value: str) -> bytes:
    encoded = value.encode()
    return struct.pack("<Q", len(encoded)) + encoded


def typed(value: float | str | list[str]) -> bytes:
    if isinstance(value, list):
        return struct.pack("<IIQ", LIST, TEXT, len(value)) + b"".join(map(text, value))
    if isinstance(value, str):
        return struct.pack("<I", TEXT) + text(value)
    return struct.pack("<II", INT, value) if isinstance(value, int) else struct.pack("<If", FLOAT, value)


def tokens() -> list[str]:
    """One for each byte, as the tokenizer spells them, and numbers for the rest."""
    letters = [chr(code) for code in [*range(33, 127), *range(161, 173), *range(174, 324)]]
    return letters + [CHAT_TOKENS.get(index, f"{index},") for index in range(len(letters), VOCABULARY)]


def shapes(layers: int) -> dict[str, tuple[int, ...]]:
    """The length of a row comes first."""
    keys = WIDTH // HEADS * KEY_HEADS
    layer = {
        "attn_norm": (WIDTH,),
        "ffn_norm": (WIDTH,),
        "attn_q": (WIDTH, WIDTH),
        "attn_k": (WIDTH, keys),
        "attn_v": (WIDTH, keys),
        "attn_output": (WIDTH, WIDTH),
        "ffn_gate": (WIDTH, HIDDEN),
        "ffn_up": (WIDTH, HIDDEN),
        "ffn_down": (HIDDEN, WIDTH),
    }
    blocks = {f"blk.{number}.{name}": shape for number in range(layers) for name, shape in layer.items()}
    return {"token_embd": (WIDTH, VOCABULARY), "output_norm": (WIDTH,), **blocks}


def header(layers: int) -> bytes:
    settings: dict[str, float | str | list[str]] = {
        "general.architecture": "llama",
        "general.name": "random llama",
        "general.file_type": 1,
        "llama.vocab_size": VOCABULARY,
        "llama.embedding_length": WIDTH,
        "llama.feed_forward_length": HIDDEN,
        "llama.block_count": layers,
        "llama.attention.head_count": HEADS,
        "llama.attention.head_count_kv": KEY_HEADS,
        "llama.context_length": 8192,
        "llama.rope.freq_base": 50000.0,
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.tokens": tokens(),
        "tokenizer.ggml.merges": [],
    }
    tensors = shapes(layers)
    result = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(settings))
    result += b"".join(text(key) + typed(value) for key, value in settings.items())
    offset = 0
    for name, shape in tensors.items():
        is_half = len(shape) > 1
        result += text(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, is_half, offset)
        offset += math.prod(shape) * (2 if is_half else 4)
    return result + bytes(-len(result) % ALIGNMENT)


def main(out: str, layers: int) -> None:
    random = np.random.default_rng(1)
    # Drawing a billion numbers takes long, so the weights are stretches of one pool.
    stretch = WIDTH * 256
    pool = random.normal(0, 0.02, 16 * stretch).astype(np.float16)
    with Path(out).open("wb") as file:
        file.write(header(layers))
        for shape in shapes(layers).values():
            if len(shape) == 1:
                file.write(np.ones(shape, np.float32).data)
            for start in random.integers(0, len(pool) - stretch, math.prod(shape) // stretch):
                file.write(pool[start : start + stretch].data)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else LAYERS)
