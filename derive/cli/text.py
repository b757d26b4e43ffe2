"""Small helpers for the words that commands print."""


def printable(text: str) -> str:
    """Users' text with its control codes spelled out, so that none acts on the terminal."""
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable() or character == "\n":
        return character
    return " " if character.isspace() else ascii(character)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
