"""The JAX back end."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from derive.codegen.backends import frameworks
from derive.codegen.program import Precision, Program

PRECISIONS = (Precision("float32", flushes=True), Precision("float64", flushes=True))


def write(programs: Sequence[Program]) -> str:
    return frameworks.write(programs, "with_jax")


def caller(function: Callable[..., Any]) -> Callable[..., Any]:
    """Under `jit`, so that what the compiler does to the arithmetic is measured too."""
    import jax

    def call(*inputs: Any) -> Any:
        with jax.enable_x64(inputs[0].dtype == np.float64):
            return np.asarray(jax.jit(function)(*inputs))

    return call
