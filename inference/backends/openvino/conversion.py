"""Converts one model. It runs as a process of its own, so that PyTorch's memory ends with it."""

import argparse
import warnings
from pathlib import Path

import numpy as np
import torch
import transformers

from inference.backends.inputs import Layout, Tokens
from inference.backends.openvino import int8, vocabulary
from inference.backends.openvino.graph import GRAPH, Graph
from inference.backends.openvino.library import ov
from inference.backends.pytorch import networks
from inference.protocol import Kind

_TEXTS = (
    "O reembolso é pago em até 30 dias úteis, após a aprovação do gestor.",
    "Refunds of  US$ 1,250.50 or more need\ntwo “signatures” (see ﬁgure ½; Ελλάδα, 東京). " * 9,
    "Refunds take 45 days.",
)
# The largest difference from PyTorch, as a share of the largest result. A wrong graph is off by about 1.
_TOLERANCE = {"float32": 0.002, "bfloat16": 0.15, "int8": 0.15, "int8-weights": 0.15}


def convert(kind: Kind, folder: Path, weights: Path | None, precision: str, output: Path) -> None:
    network = networks.trained(kind, folder, weights)
    example = network.inputs(_trials(kind, network.layout)[::2])
    shapes = [[-1, -1, example[0].size(2)], [-1, -1], [-1, -1, -1]][: len(example)]
    graph = ov.convert_model(network, example_input=example, input=shapes)
    if precision == "int8":
        int8.quantize(graph)
    elif precision == "int8-weights":
        int8.compress(graph)
    ov.save_model(graph, output / GRAPH, compress_to_fp16=False)
    vocabulary.save(network.tokenizer, network.layout, output)

    converted = Graph(output, folder, precision)
    trials = _trials(kind, network.layout)
    if _trials(kind, converted.layout) != trials:
        raise SystemExit("its tokenizer splits text in a way of its own")
    expected, found = np.array(network.rows(trials)), np.array(converted.rows(trials))
    if not np.abs(found - expected).max() <= _TOLERANCE[precision] * np.abs(expected).max():
        raise SystemExit(f"it gave other results in {precision} once converted")


def _trials(kind: Kind, layout: Layout) -> list[Tokens]:
    if kind == "read":
        return [layout.passage(("How long do refunds take?", "Refunds", text, _TEXTS[-1])) for text in _TEXTS]
    return [layout.pair((text, _TEXTS[-1])) for text in _TEXTS]


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("kind", "precision"):
        parser.add_argument(name)
    for name in ("folder", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("weights", type=Path, nargs="?")
    warnings.simplefilter("ignore")  # tracing warns of every branch
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.no_grad():
        convert(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
