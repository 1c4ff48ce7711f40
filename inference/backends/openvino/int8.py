"""Linear layers in 8-bit integers, for CPUs that multiply those quickly.

The usual way, with one scale for a whole tensor, changes verdicts. Here each token has its own scale, so a
result doesn't depend on its batch, and a rotation first spreads out the few huge values that would leave no
precision for the others. Both sides of a product are rotated alike, which leaves the product as it was.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import hadamard

from inference.backends.openvino.library import core, ops, ov

_BLOCK = 32
_ROTATION = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)
_NARROWEST = 256  # narrower layers are the heads, which cost nothing and decide everything


def quantize(graph: Any) -> None:
    rounded: dict[Any, tuple[Any, Any]] = {}  # queries, keys and values have one input
    for product in filter(_is_wide_linear, graph.get_ordered_ops()):
        rows, weights = product.input_value(0), product.input_value(1).get_node().get_data()
        if rows not in rounded:
            rounded[rows] = _rounded_rows(rows)
        integers, scales = rounded[rows]
        result = ops.multiply(ops.matmul(integers, _rounded_weights(weights), False, True), scales)
        for reader in product.output(0).get_target_inputs():
            reader.replace_source_output(result.output(0))


def compress(graph: Any) -> None:
    """Stores the weights in 8 bits and computes in float32: a little slower, in a quarter of the memory."""
    for product in filter(_is_wide_linear, graph.get_ordered_ops()):
        integers, scales = _in_8_bits(product.input_value(1).get_node().get_data())
        # The kernels that unpack as they go take unsigned weights.
        stored, zeros = (integers + 128).astype(np.uint8), np.full(scales.shape, 128, np.uint8)
        weights = ops.multiply(ops.subtract(_as_floats(stored), _as_floats(zeros)), scales)
        product.input(1).replace_source_output(weights.output(0))


@cache
def is_fast_and_exact() -> bool:
    """Tries the largest products. A CPU without VNNI takes a slow kernel for them, or one that overflows."""
    rows, row = (
        ops.parameter([-1, -1, _NARROWEST], np.float32),
        np.tile(_ROTATION.sum(0), _NARROWEST // _BLOCK),
    )
    graph = ov.Model([ops.matmul(rows, np.tile(row, (_NARROWEST, 1)), False, True)], [rows])
    quantize(graph)
    compiled = core.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32", "PERF_COUNT": True})
    request = compiled.create_infer_request()
    is_exact = np.allclose(request.infer([np.tile(row, (1, 32, 1))])[0], _NARROWEST, rtol=0.01)
    kernels = [each.exec_type.lower() for each in request.profiling_info]
    return is_exact and any(kernel.startswith("brgemm") and kernel.endswith("i8") for kernel in kernels)


def _is_wide_linear(node: Any) -> bool:
    return bool(
        node.get_type_name() == "MatMul"
        and node.get_transpose_b()
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and len(node.get_input_partial_shape(0)) == 3
        and min(node.get_input_shape(1)) >= _NARROWEST
        and node.get_input_shape(1)[1] % _BLOCK == 0
    )


def _rounded_rows(rows: Any) -> tuple[Any, Any]:
    blocks = ops.matmul(ops.reshape(rows, [-1, _BLOCK], False), _ROTATION, False, True)
    rotated = ops.reshape(blocks, ops.shape_of(rows), False)
    scales = ops.maximum(ops.reduce_max(ops.absolute(rotated), [-1], True), np.float32(1e-12))
    low, high = np.float32(-128 / 127), np.float32(1)
    return ops.fake_quantize(ops.divide(rotated, scales), low, high, low, high, 256), scales


def _rounded_weights(weights: np.ndarray) -> Any:
    integers, scales = _in_8_bits((weights.reshape(-1, _BLOCK) @ _ROTATION).reshape(weights.shape))
    return ops.multiply(_as_floats(integers.astype(np.int8)), scales)


def _in_8_bits(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to 127, and each row's scale."""
    scales = np.maximum(np.abs(weights).max(axis=1, keepdims=True), 1e-12) / np.float32(127)
    return np.round(weights / scales), scales


def _as_floats(integers: np.ndarray) -> Any:
    return ops.convert(ops.constant(integers), "f32")
