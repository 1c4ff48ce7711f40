"""Linear layers in 8-bit integers, for CPUs that multiply those quickly and have no bfloat16."""

from typing import Any

import torch
from scipy.linalg import hadamard

_BLOCK = 32
_ROTATION = torch.tensor(hadamard(_BLOCK) / _BLOCK**0.5, dtype=torch.float32)


class Int8Linear(torch.nn.Module):
    """Each row has its own scale, so a result never depends on the rest of its batch."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.weight, self.weight_scales = _rounded(linear.weight.detach())
        self.bias = linear.bias.detach()

    def forward(self, rows: Any) -> Any:
        integers, scales = _rounded(rows)
        products = torch._int_mm(integers, self.weight.T).float().mul_(scales)
        return torch.addcmul(self.bias, products, self.weight_scales.T, out=products)


class FrozenInt8Linear(Int8Linear):
    """For training what surrounds it: gradients pass through it in 8 bits too, and it learns nothing."""

    def __init__(self, linear: Any) -> None:
        super().__init__(linear)
        transposed = torch.nn.Linear(*linear.weight.shape)
        transposed.weight.data = linear.weight.detach().T.contiguous()
        transposed.bias.data.zero_()
        self.transposed = Int8Linear(transposed)

    def forward(self, rows: Any) -> Any:
        return _Product.apply(rows, super().forward, self.transposed)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Any, layer: Any, transposed: Any) -> Any:
        context.transposed = transposed
        return layer(rows)

    @staticmethod
    def backward(context: Any, *slopes: Any) -> Any:
        return context.transposed(slopes[0].contiguous()), None, None


def _rounded(rows: Any) -> tuple[Any, Any]:
    """A few huge values would leave no precision for the others, so a rotation first spreads them out.

    Both sides of a product are rotated alike, which leaves the product as it was.
    """
    rotated = (rows.unflatten(1, (-1, _BLOCK)) @ _ROTATION).flatten(1)
    scales = rotated.abs().amax(1, keepdim=True).clamp_(min=1e-20).div_(127)
    return rotated.div_(scales).round_().to(torch.int8), scales
