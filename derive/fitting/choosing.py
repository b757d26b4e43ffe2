"""Find the loss that a user means, and check that a fit can use it."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from derive import losses
from derive.errors import InputError
from derive.fitting.inputs import Loss, suggestion

_OWN = "a loss of your own is FILE.py, FILE.py:NAME or a result of derive.compile"


def read_loss(loss: str | Loss, params: Mapping[str, float]) -> tuple[Loss, dict[str, float]]:
    """The loss, and a value for each of its parameters."""
    if isinstance(loss, str):
        loss = _named(loss)
    _require_label_and_score(loss)
    for name in params:
        if name not in loss.parameters:
            hint = suggestion(name, list(loss.parameters)) if loss.parameters else "it takes none"
            raise InputError(f"{loss.name} has no parameter {name!r}; {hint}")
        if not (isinstance(params[name], Real) and math.isfinite(params[name])):
            raise InputError(f"{name} must be a finite number, not {params[name]!r}")
    try:
        # A missing label breaks no condition, so a complaint can only be about the parameters.
        trial = loss.value(np.full(1, np.nan), np.zeros(1), **params)
    except ValueError as error:
        raise InputError(str(error)) from None
    if not isinstance(trial, np.ndarray):
        raise InputError(f"a fit needs the numpy or numba back end: compile {loss.name} for one")
    return loss, {**loss.parameters, **params}


def _named(name: str) -> Loss:
    if name in losses.__all__:
        return getattr(losses, name)
    if name.endswith(".py") or ".py:" in name:
        from derive.codegen.compiled import from_file

        return from_file(name)
    raise InputError(f"no loss is named {name!r} ({_OWN}); {suggestion(name, losses.__all__)}")


def _require_label_and_score(loss: Loss) -> None:
    if not hasattr(loss, "value_and_gradient"):
        raise InputError(f"loss must be a library loss or its name, not {loss!r:.60}; {_OWN}")
    if len(loss.args) != 2:
        raise InputError(
            f"a fit needs a function of a label and a score, but {loss.name} takes "
            f"{', '.join(loss.args)}; for a parameter, put a number in the formula, or export the "
            "loss from a derivation with parameters={...}"
        )
    if getattr(loss, "wrt", None) == loss.args[0]:
        raise InputError(f"the score comes second: compile with args={list(loss.args[::-1])}")
