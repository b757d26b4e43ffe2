"""How the pieces of a program are run in a framework that traces them.

No element can be picked out there, so every piece is computed everywhere, but only if some element
needs it. Derivatives come from the next output, never through a piece.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from derive.codegen.runtime.arrays import _limit, _Piece
from derive.codegen.runtime.with_jax import _differentiable, _floats, _known, _unless


class _Output(NamedTuple):
    pieces: dict[int, tuple[_Piece, ...]]  # by the bytes in a number
    usual: Callable[..., Any]  # where the inputs are finite and allowed
    check: Callable[..., None]  # raises if an input is not allowed
    refusals: tuple[str, ...]  # why an input has no derivative; "" for the one that has
    slope: Callable[..., Any] | None = None
    oscillates: bool = False


def _any(test: Any) -> bool:
    return _known(test.any()) is not False


def _require(holds: Any, message: str, **inputs: Any) -> None:
    for x in inputs.values():
        holds = holds | np.isnan(x)
    if _known(holds.all()) is False:
        message = message.format(", ".join(f"{k} = {_first(x, ~holds)}" for k, x in inputs.items()))
        raise ValueError(message)


def _first(x: Any, mask: Any) -> float:
    return float(np.broadcast_to(x, mask.shape)[mask][0].item())


def _piecewise(pieces: tuple[_Piece, ...], inputs: Any) -> Any:
    """Each element from the first piece that holds there."""
    result, holds = pieces[0](*inputs)
    if len(pieces) > 1:
        result = np.where(holds, result, _piecewise(pieces[1:], inputs))
    return _like(result, inputs)


def _like(result: Any, inputs: Any) -> Any:
    shape = np.broadcast_shapes(*(x.shape for x in inputs))
    is_whole = getattr(result, "shape", None) == shape and result.dtype == inputs[0].dtype
    return result if is_whole else np.astype(np.broadcast_to(result, shape), inputs[0].dtype)


def _evaluate(output: _Output, *inputs: Any) -> Any:
    pieces = output.pieces[inputs[0].dtype.itemsize]
    (first, holds), usual = pieces[0](*inputs), output.usual(*inputs)

    def anywhere() -> Any:
        output.check(*inputs)
        bounded = [np.where(np.isinf(x), np.sign(x) * np.finfo(x.dtype).max, x) for x in inputs]
        limit = _limit(pieces, list(inputs), output.oscillates)
        return _like(np.where(output.usual(*bounded), limit, np.nan), inputs)

    def mended() -> Any:
        return _unless(usual.all(), lambda: _piecewise(pieces, inputs), anywhere)

    return _unless((usual & holds).all(), lambda: _like(first, inputs), mended)


def _function(output: _Output) -> Callable[..., Any]:
    return _differentiable(
        lambda *inputs: _evaluate(output, *inputs), output.slope, output.refusals
    )


def _run(functions: tuple[Callable[..., Any], ...], inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """Half-precision inputs are worked on in float32."""
    converted, dtype = _floats(inputs)
    return tuple(np.astype(function(*converted), dtype) for function in functions)
