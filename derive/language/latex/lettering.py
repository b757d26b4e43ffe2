"""A name in LaTeX: Greek letters, accents and subscripts, from its spelling."""

from derive.language.latex.vocabulary import LETTERS
from derive.language.tokens import GREEK

_ACCENTS = {"hat": r"\hat", "bar": r"\bar", "tilde": r"\tilde", "dot": r"\dot", "ddot": r"\ddot"}
_ACCENTS |= {"check": r"\check", "cal": r"\mathcal", "bb": r"\mathbb"}
# Greek letters that look like Latin ones have no command.
_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))


def lettered(name: str, below: list[str], bold: bool) -> str:
    """`below` has further subscripts, in LaTeX."""
    if not name.strip("_'"):
        return r"{\bullet}"
    stem, *labels = filter(None, name.rstrip("'").split("_"))
    text, above = _letter(stem), "'" * name.count("'")
    if bold:
        is_latin = len(stem) == 1 or text.startswith(r"\mathrm")
        text = rf"\mathbf{{{stem}}}" if is_latin else rf"\boldsymbol{{{text}}}"
    while labels and labels[0] in _ACCENTS:
        text = f"{_ACCENTS[labels.pop(0)]}{{{text}}}"
    if labels and labels[-1] == "star" and not above:
        labels, above = labels[:-1], "^{*}"
    below = [*map(_letter, labels), *below]
    return text + (f"_{{{','.join(below)}}}" if below else "") + above


def _letter(name: str) -> str:
    if GREEK.get(name) in _LOOKALIKES:
        return rf"\mathrm{{{_LOOKALIKES[GREEK[name]]}}}"
    if f"\\{name}" in LETTERS:
        return f"\\{name}"
    return name if len(name) == 1 or name.isdigit() else rf"\mathrm{{{name}}}"
