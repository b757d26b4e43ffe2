"""LaTeX as a flat list of tokens, with macros expanded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.errors import InputError
from derive.language.latex import vocabulary
from derive.language.latex.macros import Macro, macro
from derive.language.tokens import MAX_LENGTH, plain_name

MAX_EXPANSION = 50_000

_TOKEN = re.compile(
    r"""(?P<environment>\\(?:begin|end)\s*\{[A-Za-z]+\*?\})
      | (?P<row>\\\\\*?(?:\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?)
      | (?P<command>\\(?:[A-Za-z]+|.))
      | (?P<letters>[A-Za-z]+)
      | (?P<digit>[0-9])
      | (?P<space>\s+|%[^\n]*)
      | (?P<parameter>\#[1-9])
      | (?P<sign>&(?:lt|gt|amp);|:=|=:|==|<=|>=|\|\||\.\.\.|.)""",
    re.VERBOSE | re.DOTALL,
)
_USUAL = {name: macro(body) for name, body in vocabulary.USUAL_MACROS.items()}
_LONGEST_FIRST = sorted(vocabulary.STRIPPED, key=len, reverse=True)
_STRIPPED = re.compile("|".join(command[1:] for command in _LONGEST_FIRST) + "|.")
_THIN_SPACE = re.compile(r"(?:(?<=ln)|(?<=log|exp|sin|cos))[,;]")  # what is left of `\ln\,`
_GLUED = re.compile("(.{0,2}?)(exp|log|ln|sinh?|cos(?!t)h?|tanh?)(.?)")
_WORD = re.compile("(?=.*[aeiou])(?!abc)[A-Za-z][a-z]{3,}|Var|var|Cov|cov|Pr|ReLU")


@dataclass(frozen=True)
class Token:
    """A token or, once they are nested, a bracketed group of them."""

    kind: str  # name, digit, command, sign, text, group or environment
    text: str  # of a group, its opening bracket
    start: int
    end: int
    inner: tuple["Token", ...] = ()
    mark: str = ""  # a group's closing bracket, a bar's "open" or "close", a name's "bold"

    def __str__(self) -> str:
        return self.text + (spelled(self.inner) + self.mark if self.kind == "group" else "")


def spelled(tokens: tuple[Token, ...] | list[Token]) -> str:
    return "".join(map(str, tokens))


def tokenize(text: str, macros: Mapping[str, Macro], stripped: bool = False) -> list[Token]:
    """`stripped` says that the text has lost its backslashes, as some web pages lose them."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
    waiting, tokens, expanded = list(_lex(text, stripped))[::-1], [], 0
    while waiting:
        token = waiting.pop()
        if not (found := macros.get(token.text) or _USUAL.get(token.text)):
            tokens.append(token)
            continue
        body = _expansion(token, found, waiting)
        waiting.extend(reversed(body))
        if (expanded := expanded + len(body) + 1) > MAX_EXPANSION:
            raise InputError(f"the macro {token.text} never stops expanding", text, token.start)
    return tokens


def _lex(text: str, stripped: bool) -> Iterator[Token]:
    pattern = _with_bare_environments() if stripped else _TOKEN
    for match in pattern.finditer(text):
        kind, spelling, start = str(match.lastgroup), match[0], match.start()
        if kind == "letters":
            for piece_kind, piece in _pieces(spelling, stripped):
                name = f"\\{piece}" if piece_kind == "command" else piece
                yield Token(piece_kind, name, start, start := start + len(piece))
            continue
        if kind == "environment":
            spelling = "\\" + re.sub(r"[\s*\\]", "", spelling)
        elif kind == "row":
            kind, spelling = "sign", "\\\\"
        elif kind == "space" or (stripped and _THIN_SPACE.match(text, start)):
            kind = "space"
            spelling = " "
        elif spelling.isalpha() and spelling not in _USUAL:
            name = plain_name(spelling)
            kind, spelling = ("name", name) if name.isascii() else ("prose", spelling)
        yield Token(kind, spelling, *match.span())


@lru_cache
def _with_bare_environments() -> re.Pattern[str]:
    return re.compile(_TOKEN.pattern.replace(r"\\(?:begin", "(?:begin"), _TOKEN.flags)


def _pieces(run: str, stripped: bool) -> list[tuple[str, str]]:
    """A run of letters is a product, unless it spells a function or a word."""
    if run in vocabulary.OPERATORS or (run in vocabulary.FUNCTIONS and run != "lg"):
        return [("command", run)]
    if stripped:
        return [("command" if part[1:] else "name", part) for part in _STRIPPED.findall(run)]
    if glued := _GLUED.fullmatch(run):
        before, after = ([("name", letter) for letter in glued[k]] for k in (1, 3))
        return [*before, ("command", glued[2]), *after]
    return [("name", name) for name in ([run] if _WORD.fullmatch(run) else run)]


@lru_cache(maxsize=1024)
def _body(text: str) -> tuple[Token, ...]:
    return tuple(_lex(text, False))


def _expansion(use: Token, found: Macro, waiting: list[Token]) -> list[Token]:
    """A macro's own tokens and its two ends take the span of the whole use; others keep theirs."""
    arguments: list[list[Token]] = []
    end = use.end
    while len(arguments) < found.count and waiting:
        optional = found.default is not None and not arguments
        if waiting[-1].text in (" ", "*"):
            waiting.pop()
        elif optional and waiting[-1].text != "[":
            default = _body(found.default or "")
            arguments.append([replace(token, start=use.start, end=end) for token in default])
        else:
            argument, end = _take(waiting, "[]" if optional else "{}")
            arguments.append(argument)
    tokens = []
    for token in _body(found.body):
        if token.kind == "parameter" and int(token.text[1]) <= len(arguments):
            tokens.extend(arguments[int(token.text[1]) - 1])
        else:
            tokens.append(replace(token, start=use.start, end=end))
    is_wrapper = re.fullmatch(r"#\d", found.body)
    for edge in (0, -1) if tokens and not is_wrapper else ():
        tokens[edge] = replace(tokens[edge], start=use.start, end=end)
    return tokens


def _take(waiting: list[Token], brackets: str) -> tuple[list[Token], int]:
    taken, depth = [], 0
    while waiting:
        taken.append(token := waiting.pop())
        depth += (token.text == brackets[0]) - (token.text == brackets[1])
        if depth <= 0:
            break
    return taken[1:-1] if taken[0].text == brackets[0] else taken, taken[-1].end
