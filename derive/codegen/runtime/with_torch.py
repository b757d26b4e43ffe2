"""What `tensors` needs from PyTorch."""

import math
from collections.abc import Callable
from functools import reduce
from types import SimpleNamespace
from typing import Any

import torch

Array = torch.Tensor
ArrayLike = torch.Tensor | float


def _tensor(x: Any) -> Any:
    """A plain number keeps all of its digits, and takes the type of the tensors that it meets."""
    return torch.tensor(x, dtype=torch.float64) if isinstance(x, float) else torch.as_tensor(x)


def _ldexp(x: Any, twos: Any) -> Any:
    """In steps, since PyTorch's own forms 2**twos first, which may be out of range."""
    reach = math.frexp(torch.finfo(x.dtype).max)[1] - 2
    for _ in range(3):
        step = twos.clamp(-reach, reach)
        x, twos = x * torch.exp2(step.to(x.dtype)), twos - step
    return x


def _cbrt(x: Any) -> Any:
    rough = x.sign() * x.abs() ** (1 / 3)
    return torch.where((x != 0) & x.isfinite(), rough - (rough - x / rough**2) / 3, x)


def _gamma(x: Any) -> Any:
    sign = torch.where((x < 0) & (x.floor() % 2 == 1), -1.0, 1.0)
    return (sign * x.double().lgamma().exp()).to(x.dtype)


# The names of NumPy and SciPy, for PyTorch's functions.
np = SimpleNamespace(
    **{name: getattr(torch, name) for name in (
        "abs", "sign", "floor", "ceil", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan",
        "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh",
        "isfinite", "isinf", "isnan", "finfo", "broadcast_shapes", "nan", "inf",
    )},
    where=lambda test, a, b: torch.where(_tensor(test), _tensor(a), _tensor(b)),
    maximum=lambda a, b: torch.maximum(_tensor(a), _tensor(b)),
    minimum=lambda a, b: torch.minimum(_tensor(a), _tensor(b)),
    broadcast_to=lambda x, shape: _tensor(x).expand(shape).clone(),
    frexp=lambda x: torch.frexp(_tensor(x)),
    astype=torch.Tensor.to, rint=torch.round, int32=torch.int32, ldexp=_ldexp, cbrt=_cbrt,
)  # fmt: skip
scipy = SimpleNamespace(
    special=SimpleNamespace(
        erf=torch.erf, erfc=torch.erfc, gamma=_gamma, gammaln=torch.lgamma, digamma=torch.digamma
    )
)


def _floats(inputs: tuple[Any, ...]) -> tuple[list[Any], Any]:
    """The inputs in one type of 32 or 64 bits, and the type of the result."""
    tensors = [torch.as_tensor(x) for x in inputs if not isinstance(x, int | float)]
    types = [x.dtype for x in tensors if x.is_floating_point()] or [torch.get_default_dtype()]
    dtype, device = reduce(torch.promote_types, types), tensors[-1].device if tensors else None
    working = torch.promote_types(dtype, torch.float32)
    return [torch.as_tensor(x, dtype=working, device=device) for x in inputs], dtype


def _known(test: Any) -> bool | None:
    if torch.compiler.is_compiling():
        return None
    try:
        return bool(test)
    except RuntimeError:  # under vmap
        return None


def _unless(test: Any, quick: Callable[[], Any], full: Callable[[], Any]) -> Any:
    """`full()`, which `quick()` equals if the test holds."""
    return quick() if _known(test) else full()


def _differentiable(evaluate: Callable[..., Any], slope: Any, refusals: tuple[str, ...]) -> Any:
    def times_slope(ctx: Any, factor: Any, wanted: Any) -> Any:
        for refusal, is_wanted in zip(refusals, wanted, strict=True):
            if refusal and is_wanted:
                raise ValueError(refusal)
        return None if factor is None else factor * slope(*ctx.saved_tensors)

    class Function(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(*inputs: Any) -> Any:
            result = evaluate(*inputs)
            return result.clone() if any(result is x for x in inputs) else result

        @staticmethod
        def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
            ctx.set_materialize_grads(False)
            ctx.save_for_backward(*inputs)
            ctx.save_for_forward(*inputs)

        @staticmethod
        def backward(ctx: Any, incoming: Any) -> Any:
            outgoing = times_slope(ctx, incoming, ctx.needs_input_grad)
            return tuple(None if refusal else outgoing for refusal in refusals)

        @staticmethod
        def jvp(ctx: Any, *tangents: Any) -> Any:
            own = next((t for t, no in zip(tangents, refusals, strict=True) if not no), None)
            return times_slope(ctx, own, [tangent is not None for tangent in tangents])

    return Function.apply
