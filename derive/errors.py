"""The errors that derive raises on purpose, and the hint for a misspelt name."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be read, or that contradicts itself.

    `position` is a 0-based offset into `text`, where the mistake has one.
    """

    def __init__(self, message: str, text: str | None = None, position: int | None = None) -> None:
        super().__init__(message, text, position)
        self.message, self.text, self.position = message, text, position

    def __str__(self) -> str:
        if self.text is None or self.position is None:
            return self.message
        start = max(0, self.position - 60)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : start + 100])
        pointer = " " * (self.position - start) + "^"
        return f"column {self.position + 1}: {self.message}\n  {excerpt}\n  {pointer}"


class FitError(ValueError):
    """A fit that has no finite optimum, or that did not reach it."""


class InternalError(RuntimeError):
    """The symbolic and the numerical check contradict each other: a bug in derive."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that was probably meant, whatever its letter case."""
    from difflib import get_close_matches

    lowered = {choice.lower(): choice for choice in known}
    return next((lowered[match] for match in get_close_matches(name.lower(), lowered, n=1)), None)
