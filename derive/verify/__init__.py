"""The one place where verdicts are made. Only the workers import the two checks."""

from derive.verify.checking import TIME_LIMIT, prove, verify_all
from derive.verify.decision import at_best_tested, cited, decide, given, unchecked
from derive.verify.results import Result, Step, Verdict, weakest
from derive.verify.workers import Stopped, run_all

__all__ = [
    "TIME_LIMIT",
    "Result",
    "Step",
    "Stopped",
    "Verdict",
    "at_best_tested",
    "cited",
    "decide",
    "given",
    "prove",
    "run_all",
    "unchecked",
    "verify_all",
    "weakest",
]
