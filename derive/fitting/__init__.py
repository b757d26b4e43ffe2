"""Linear models on any compiled loss."""

from derive.fitting.fitter import fit
from derive.fitting.model import Model

__all__ = ["Model", "fit"]
