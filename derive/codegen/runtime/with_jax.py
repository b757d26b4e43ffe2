"""What `tensors` needs from JAX."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as np
from jax import scipy  # noqa: F401  (for the operations that are spelt scipy.special...)

Array = jax.Array
ArrayLike = jax.typing.ArrayLike


def _floats(inputs: tuple[Any, ...]) -> tuple[list[Any], Any]:
    """The inputs in one type of 32 or 64 bits, and the type of the result."""
    arrays = [np.asarray(x) for x in inputs]
    dtype = np.result_type(float, *arrays)
    return [x.astype(np.promote_types(dtype, np.float32)) for x in arrays], dtype


def _known(test: Any) -> bool | None:
    return None if isinstance(test, jax.core.Tracer) else bool(test)


def _unless(test: Any, quick: Callable[[], Any], full: Callable[[], Any]) -> Any:
    """`full()`, which `quick()` equals if the test holds."""
    if (known := _known(test)) is None:
        return jax.lax.cond(test, quick, full)
    return quick() if known else full()


def _differentiable(evaluate: Callable[..., Any], slope: Any, refusals: tuple[str, ...]) -> Any:
    function = jax.custom_jvp(evaluate)

    def forward(inputs: Any, tangents: Any) -> tuple[Any, Any]:
        for refusal, tangent in zip(refusals, tangents, strict=True):
            if refusal and not isinstance(tangent, jax.custom_derivatives.SymbolicZero):
                raise ValueError(refusal)
        return function(*inputs), slope(*inputs) * tangents[refusals.index("")]

    function.defjvp(forward, symbolic_zeros=True)
    return function
