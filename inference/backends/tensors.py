"""Reading single rows of a safetensors file.

Most of a multilingual model is word vectors that are never used. The format's library maps the file, and the
pages around each row that is read would stay in memory: nearly a gigabyte for the default models.
"""

import json
import math
import os
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Tensors:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    @property
    def names(self) -> Collection[str]:
        return [name for name in self._header if name != "__metadata__"]

    def whole(self, name: str) -> np.ndarray:
        return self.rows(name, range(self._header[name]["shape"][0]))

    def rows(self, name: str, numbers: Iterable[int]) -> np.ndarray:
        """The rows, in float32."""
        entry = self._header[name]
        stored, width = np.dtype(_TYPES[entry["dtype"]]), math.prod(entry["shape"][1:])
        start, size = self._start + entry["data_offsets"][0], width * stored.itemsize
        with self._path.open("rb", buffering=0) as file:
            data = b"".join([os.pread(file.fileno(), size, start + number * size) for number in numbers])
        values = np.frombuffer(data, stored).reshape(-1, width)
        if entry["dtype"] == "BF16":  # the upper half of a float32
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32)
