"""The PyTorch back end."""

from collections.abc import Callable, Sequence
from typing import Any

from derive.codegen.backends import frameworks
from derive.codegen.program import Precision, Program

PRECISIONS = (Precision("float32"), Precision("float64"))


def write(programs: Sequence[Program]) -> str:
    return frameworks.write(programs, "with_torch")


def caller(function: Callable[..., Any]) -> Callable[..., Any]:
    import torch

    return lambda *inputs: function(*map(torch.tensor, inputs)).numpy()
