"""From a formula to a stable program, and from that to source for a back end.

problems    what is to be compiled           calculus    its exact derivatives
sampling    points of its domain             forms/      equal forms that suit a point
rounding    the error of a form              guards      where to use a form
trials      the choice among forms           proofs      the check of each chosen form
search      the loop over all of those       backends/   source for a program
accuracy    the measured error of the code   stamps      its header, and its freshness
"""

from importlib import import_module
from typing import Any

_HOMES = {"audit": "auditing", "compile": "compiled"}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
