"""How the pieces of a program are run on NumPy arrays.

A piece is a function of arrays that returns its results, then for each a mask of where it holds.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
_Piece = Callable[..., tuple[Any, ...]]
_BLOCK = 12_000  # elements at a time, so that intermediate results stay in the cache
_DOUBLE = np.dtype(np.float64)


class _Plan(NamedTuple):
    first: _Piece  # run on every element
    usual: Callable[..., Any]  # where the inputs are finite and allowed
    check: Callable[..., None]  # raises if an input is not allowed
    pieces: tuple[tuple[_Piece, ...], ...]  # for each result, what to try on the other elements
    oscillates: bool = False  # growth at huge inputs is then no sign of an infinite limit


def _result_type(inputs: tuple[Any, ...]) -> np.dtype[Any]:
    """The widest type among the floating-point arrays; plain numbers and integers follow it."""
    types = [np.asarray(x).dtype for x in inputs if type(x) not in (int, float)]
    return max((t for t in types if t.kind == "f" and t.itemsize <= 8), default=_DOUBLE)


def _require(holds: Any, message: str, **inputs: Any) -> None:
    for x in inputs.values():
        holds = holds | np.isnan(x)
    if not np.all(holds):
        at = np.argmin(holds)
        raise ValueError(message.format(", ".join(f"{k} = {x[at]}" for k, x in inputs.items())))


def _piecewise(pieces: tuple[_Piece, ...], inputs: list[Array]) -> Array:
    """Each element from the first piece that holds there."""
    result = np.empty(len(inputs[0]))
    result[:], holds = pieces[0](*inputs)
    if len(pieces) > 1 and (rest := (~holds).nonzero()[0]).size:
        result[rest] = _piecewise(pieces[1:], [x[rest] for x in inputs])
    return result


def _limit(pieces: tuple[_Piece, ...], inputs: list[Array], oscillates: bool) -> Array:
    """The limit at infinite inputs, from the trend between two huge ones; NaN if there is none."""
    limits = np.finfo(inputs[0].dtype)
    near, far = (
        _piecewise(pieces, [np.where(np.isinf(x), np.sign(x) * size, x) for x in inputs])
        for size in (float(limits.max) ** 0.487, float(limits.max) ** 0.99)
    )
    settles = (far == near) | (abs(far / near - 1) < 45 * limits.eps)
    grows = (far / near > 1.5) & (not oscillates) | np.isinf(far) & (far * near > 0)
    vanishes = abs(far) < limits.eps**0.64 * abs(near)
    return np.where(settles, far, np.where(vanishes, 0.0, np.where(grows, far * np.inf, np.nan)))


def _unusual(plan: _Plan, inputs: list[Array]) -> list[Array]:
    plan.check(*inputs)
    results = [_limit(pieces, inputs, plan.oscillates) for pieces in plan.pieces]
    return [np.where(np.isnan(inputs).any(axis=0), np.nan, result) for result in results]


def _block(plan: _Plan, inputs: Any, outputs: Any) -> None:
    """Run the first piece on everything, then mend the elements where it does not hold."""
    results, usual = plan.first(*inputs), plan.usual(*inputs)
    masks, settled = results[len(outputs) :], usual
    for output, result, holds in zip(outputs, results, masks, strict=False):
        output[...] = result
        settled = settled if holds is True else settled & holds
    if np.count_nonzero(settled) == len(usual):
        return
    for output, holds, pieces in zip(outputs, masks, plan.pieces, strict=True):
        if holds is not True and (rest := (usual & ~holds).nonzero()[0]).size:
            output[rest] = _piecewise(pieces[1:], [x[rest] for x in inputs])
    if (rest := (~usual).nonzero()[0]).size:
        for output, result in zip(outputs, _unusual(plan, [x[rest] for x in inputs]), strict=True):
            output[rest] = result


@np.errstate(all="ignore")
def _run(plan: _Plan, inputs: tuple[Any, ...], out: tuple[Any, ...]) -> tuple[Any, ...]:
    """Apply a plan as a ufunc would be applied. The arithmetic is always in float64."""
    shape: tuple[int, ...] = getattr(inputs[0], "shape", ())
    if len(shape) == 1 and out[0] is out[-1] is None:
        for x in inputs:
            if type(x) is not np.ndarray or x.dtype is not _DOUBLE or x.shape != shape:
                break
        else:  # plain vectors need no iterator
            # One allocation: the C library would hand two back to the system after every call.
            outputs = tuple(np.empty((len(out), *shape)))
            if shape[0] <= _BLOCK:
                _block(plan, inputs, outputs)
                return outputs
            for start in range(0, shape[0], _BLOCK):
                part = slice(start, start + _BLOCK)
                _block(plan, [x[part] for x in inputs], [x[part] for x in outputs])
            return outputs
    flags: Any = ["external_loop", "buffered", "zerosize_ok", "copy_if_overlap"]
    modes: Any = [["readonly"]] * len(inputs) + [["writeonly", "allocate"]] * len(out)
    types = [_DOUBLE] * len(inputs) + [_result_type(inputs)] * len(out)
    with np.nditer([*inputs, *out], flags, modes, types, "K", "same_kind", buffersize=_BLOCK) as it:
        for block in it:
            _block(plan, block[: len(inputs)], block[len(inputs) :])
        made = it.operands[len(inputs) :]
    return tuple(new[()] if given is None else given for new, given in zip(made, out, strict=True))
