"""The library's losses, as functions of a label and a score that need only NumPy.

Each one is generated from its derivation, and loads on first use. To make one again:

    derive compile NAME -o derive/losses/_NAME.py
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from derive.losses._cross_entropy import cross_entropy
    from derive.losses._exponential_loss import exponential_loss
    from derive.losses._focal_loss import focal_loss
    from derive.losses._gamma_loss import gamma_loss
    from derive.losses._hinge_loss import hinge_loss
    from derive.losses._huber_loss import huber_loss
    from derive.losses._log_cosh_loss import log_cosh_loss
    from derive.losses._logistic_loss import logistic_loss
    from derive.losses._poisson_loss import poisson_loss
    from derive.losses._probit_loss import probit_loss
    from derive.losses._sigmoidal_loss import sigmoidal_loss
    from derive.losses._squared_hinge_loss import squared_hinge_loss
    from derive.losses._squared_loss import squared_loss

__all__ = [
    "cross_entropy",
    "exponential_loss",
    "focal_loss",
    "gamma_loss",
    "hinge_loss",
    "huber_loss",
    "log_cosh_loss",
    "logistic_loss",
    "poisson_loss",
    "probit_loss",
    "sigmoidal_loss",
    "squared_hinge_loss",
    "squared_loss",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"there is no loss {name!r}: the losses are {', '.join(__all__)}")
    globals()[name] = loss = getattr(import_module(f"{__name__}._{name}"), name)
    return loss


def __dir__() -> list[str]:
    return __all__
