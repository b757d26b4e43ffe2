"""How a compiled loop is run. What it leaves undone, NumPy mends."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numba
import numpy as np

from derive.codegen.runtime.arrays import _DOUBLE, _block, _Plan, _result_type

_STRETCH = 65_536  # elements in one call of a loop
_WORTH_A_THREAD = 2 * _STRETCH


class _Loop:
    """A plan, with its everyday pieces as a loop that marks the elements where they hold."""

    def __init__(self, plan: _Plan, source: Callable[..., int] | None, inputs: int) -> None:
        self.plan, self.source, self.inputs = plan, source, inputs

    @cached_property
    def compiled(self) -> Callable[..., int]:
        given = [numba.types.Array(numba.float64, 1, "C", readonly=True)] * self.inputs
        made = [numba.float64[::1]] * len(self.plan.pieces)
        signature = numba.int64(*given, *made, numba.bool_[::1])
        return numba.njit(signature, nogil=True, error_model="numpy")(self.source)

    def fill(self, inputs: Any, outputs: Any) -> None:
        holds = np.empty(len(inputs[0]), np.bool_)
        if self.source is None:  # it has a function that Numba lacks
            with np.errstate(all="ignore"):
                _block(self.plan, inputs, outputs)
        elif self.compiled(*inputs, *outputs, holds) < len(holds):
            rest = (~holds).nonzero()[0]
            mended = np.empty((len(outputs), len(rest)))
            with np.errstate(all="ignore"):
                _block(self.plan, [x[rest] for x in inputs], mended)
            for output, values in zip(outputs, mended, strict=True):
                output[rest] = values


def _run(loop: Any, inputs: tuple[Any, ...], out: tuple[Any, ...]) -> tuple[Any, ...]:
    """Apply a loop as a ufunc would be applied, on several threads if there is enough to do."""
    shape: Any = getattr(inputs[0], "shape", ())
    if len(shape) == 1 and shape[0] < _WORTH_A_THREAD and out[0] is out[-1] is None:
        for x in inputs:
            is_plain = type(x) is np.ndarray and x.dtype is _DOUBLE and x.flags.c_contiguous
            if not is_plain or x.shape != shape:
                break
        else:
            loop.fill(inputs, outputs := [np.empty(shape) for _ in out])
            return tuple(outputs)
    flags: Any = ["external_loop", "buffered", "zerosize_ok", "copy_if_overlap", "ranged"]
    modes: Any = [["readonly", "contig"]] * len(inputs)
    modes += [["writeonly", "allocate", "contig"]] * len(out)
    made = np.nditer([*inputs, *out], ["zerosize_ok"], [m[:-1] for m in modes], _types(inputs, out))
    results = made.operands[len(inputs) :]
    types = [_DOUBLE] * len(modes)
    with np.nditer([*inputs, *results], [*flags, "delay_bufalloc"], modes, types, "K", "same_kind",
                   buffersize=_STRETCH) as whole:  # fmt: skip
        _in_threads(loop, whole, len(inputs))
    return tuple(new[()] if old is None else old for new, old in zip(results, out, strict=True))


def _types(inputs: tuple[Any, ...], out: tuple[Any, ...]) -> list[Any]:
    """The types of the outputs that are still to be made."""
    return [None] * len(inputs) + [_result_type(inputs) if old is None else None for old in out]


def _in_threads(loop: Any, whole: np.nditer, inputs: int) -> None:
    def fill(part: np.nditer, start: int, end: int) -> None:
        part.iterrange = start, end  # type: ignore[misc]
        for block in part:
            loop.fill(block[:inputs], block[inputs:])

    size = whole.itersize
    count = min(numba.config.NUMBA_NUM_THREADS, size // _WORTH_A_THREAD)
    if count < 2:
        return fill(whole, 0, size) if size else None
    _ = loop.source and loop.compiled  # once, and not in every thread
    cuts, parts = (
        [size * k // count for k in range(count + 1)],
        [whole.copy() for _ in range(count)],
    )
    with ThreadPoolExecutor(count - 1) as pool:
        others = pool.map(fill, parts[1:], cuts[1:], cuts[2:])
        fill(parts[0], 0, cuts[1])
        list(others)
    for part in parts:
        part.close()
