"""Small helpers for the words that commands print."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """Users' text with its control codes spelled out, so that none acts on the terminal."""
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return " " if character.isspace() else ascii(character)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, list(known), 1))
