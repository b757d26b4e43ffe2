"""Back ends: each writes programs out as the source of a module that stands alone.

A back end is a module with:

    PRECISIONS        the arithmetics that it needs a program for, the default one first
    write(programs)   the module's source below its docstring; it binds `identifier(problem)`
    caller(function)  a function of NumPy arrays that calls one of that object's methods
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from derive.errors import InputError

NAMES = ("numpy", "numba", "jax", "torch")


def load(name: str) -> ModuleType:
    if name not in NAMES:
        raise InputError(f"unknown back end {name!r}: choose one of {', '.join(NAMES)}")
    if find_spec(name) is None:
        raise InputError(f"the {name} back end needs a package: python -m pip install {name}")
    return import_module(f"{__name__}.{name}")
