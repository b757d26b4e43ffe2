"""A strict reader of LaTeX: it reads a side wholly, or declines with the reason."""

from derive.language.latex.claims import read_latex_claim

__all__ = ["read_latex_claim"]
