"""Running a converted network."""

import ctypes
import mmap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from inference import cores
from inference.backends.inputs import Tokens, padded
from inference.backends.openvino import vocabulary
from inference.backends.openvino.library import core, ov
from inference.backends.tensors import Tensors

GRAPH = "graph.xml"
_MOST_TOKENS = 384  # in one call, padding included. More are no faster, and take more memory.
_LARGE = 128 * 768  # tokens times width


class Graph:
    is_thread_safe = True

    def __init__(self, converted: Path, original: Path, precision: str) -> None:
        self.layout = vocabulary.load(converted)
        self._tensors = Tensors(original / "model.safetensors")
        self._words = next(name for name in self._tensors.names if name.endswith("word_embeddings.weight"))
        with (converted / GRAPH).with_suffix(".bin").open("rb") as file:
            self._weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        weights = ov.Tensor(np.frombuffer(self._weights, np.uint8), shared_memory=True)
        options = {
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "NUM_STREAMS": cores.lanes(),
            "INFERENCE_NUM_THREADS": cores.count(),
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": True,
        }
        graph = core.read_model((converted / GRAPH).read_bytes(), weights)
        self._compiled = core.compile_model(graph, "CPU", options)
        self._own = threading.local()
        self._shapes: set[tuple[int, ...]] = set()
        self._counting, self._running, self._is_swollen = threading.Lock(), 0, False
        self._give_memory_back()  # a model may wait long for its first text

    def rows(self, batch: Sequence[Tokens]) -> Sequence[np.ndarray]:
        found: dict[int, np.ndarray] = {}
        for numbers in _groups([len(each.ids) for each in batch]):
            found.update(zip(numbers, self._run([batch[number] for number in numbers]), strict=True))
        return [found[number] for number in range(len(batch))]

    def _run(self, batch: Sequence[Tokens]) -> np.ndarray:
        ids, *others = padded(batch, _rounded_up(max(len(each.ids) for each in batch)))
        distinct, places = np.unique(ids, return_inverse=True)
        words = self._tensors.rows(self._words, distinct.tolist())[places]
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        with self._shrinking_after(is_large=words[0].size > _LARGE):
            rows: np.ndarray = self._own.request.infer([words, *others], share_inputs=True)[0]
        if ids.shape not in self._shapes:
            self._shapes.add(ids.shape)
            self._give_memory_back()
        return rows

    @contextmanager
    def _shrinking_after(self, is_large: bool) -> Iterator[None]:
        """Each lane keeps room for its longest text, and that can be freed only while no lane runs."""
        with self._counting:
            self._running += 1
            self._is_swollen |= is_large
        try:
            yield
        finally:
            with self._counting:
                self._running -= 1
                if self._is_swollen and not self._running:
                    self._is_swollen = False
                    self._compiled.release_memory()
                    self._give_memory_back()

    def _give_memory_back(self) -> None:
        """The kernels keep the weights in an order of their own, and glibc keeps what making those freed."""
        self._weights.madvise(mmap.MADV_DONTNEED)
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def _groups(lengths: list[int]) -> Iterator[list[int]]:
    """The texts' numbers, in groups of about one length."""
    group: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = _rounded_up(lengths[number])
        padding = sum(length - _rounded_up(lengths[each]) for each in group)
        if group and (length * (len(group) + 1) > _MOST_TOKENS or padding > 32):
            yield group
            group = []
        group.append(number)
    yield from filter(None, [group])


def _rounded_up(length: int) -> int:
    """Kernels are made for each new shape, which takes as long as running it, so there are few lengths."""
    step = 4 if length <= 16 else 8 if length <= 128 else 16 if length <= 256 else 32
    return -(-length // step) * step
