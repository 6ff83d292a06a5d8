"""Turns text into unit vectors with all-MiniLM-L6-v2. An `Embedder` loads ONNX Runtime."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from byway.inbox.memory.model_files import NETWORK, TOKENIZER, BrokenModel

_MOST_TOKENS = 128


class Embedder:
    def __init__(self, folder: Path) -> None:
        # Read as the runtime loads. Without it, a device id and usage events are kept for upload.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are short, and the machine is the agent's
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()  # Windows has a second channel
        try:
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                str(folder / NETWORK), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a base class for its errors
            raise BrokenModel(
                f"Cannot load the model in {folder}: {error}",
                "Download it afresh with `byway semantic --again`.",
            ) from None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # One at a time: a quantised model's result depends on the rest of its batch.
        return np.stack([self._embed_one(text) for text in texts])

    def _embed_one(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


@functools.cache
def load(folder: Path) -> Embedder:
    return Embedder(folder)
