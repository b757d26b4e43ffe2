"""Tests for mathematics: check a derivation, typeset it, and compile it to stable code."""

from importlib import import_module

# Each name loads on first use, so that `import derive.losses` never pays for the prover.
_HOMES = {
    "Derivation": "derive.derivation",
    "FitError": "derive.errors",
    "InputError": "derive.errors",
    "Verdict": "derive.verify",
    "audit": "derive.codegen",
    "compile": "derive.codegen",
    "fit": "derive.fitting",
    "prove": "derive.verify",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
