"""Rigorous enclosures of an expression's value at a point, with derivatives by power series."""

from derive.balls.evaluation import evaluate
from derive.balls.numbers import Undefined, Unknown, exact
from derive.balls.reference import reference

__all__ = ["Undefined", "Unknown", "evaluate", "exact", "reference"]
