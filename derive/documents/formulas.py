"""Find the maths in a text, with its lines, the prose around it and the author's comments."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from derive.language.expression import Span
from derive.language.latex.macros import Macro, macro_definitions
from derive.language.tokens import MAX_LENGTH

_ENVIRONMENTS = (
    r"(?:equation|align|aligned|alignat|flalign|eqnarray|gather|multline|split|displaymath|math"
    r"|dmath)\*?"
)
_COMMON = rf"""(?P<comment><!--) | (?P<dollars>\$\$) | (?P<dollar>\$)
    | \\begin\s*\{{(?P<environment>{_ENVIRONMENTS})\}}"""
_OPENERS = {
    "tex": re.compile(
        rf"""{_COMMON} | (?P<bracket>\\[\[(]) | (?P<remark>%[^\n]*)
        | \\begin\{{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment)\}} | (?P<skip>\\iffalse)
        | \\verb\*?(?P<fence>\W).*?(?P=fence)
        | \\(?P<include>input|include|usepackage|subfile)\s*\{{(?P<path>[^}}\n]*)\}}
        | (?P<command>\\[A-Za-z]+) | \\.""",
        re.VERBOSE,
    ),
    "markdown": re.compile(
        rf"""{_COMMON} | (?P<bracket>\\\\?[\[(]) | (?P<liquid>\{{%\s*m(?:ath)?\s*%\}})
        | (?P<ticks>`+) | <(?P<html>pre|code|script|style)\b | (?P<command>\\[A-Za-z]+) | \\.""",
        re.VERBOSE,
    ),
}
_OPENERS["text"] = _OPENERS["markdown"]
_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_DIRECTIVE = re.compile(r"(?:%+|<!--)\s*derive:\s*(.*?)\s*(?:-->)?$", re.DOTALL)
_INLINE_END = re.compile(r"\\.|\$|\n[ \t]*\n", re.DOTALL)
_SIGN_OF_MATHS = re.compile(r"[\\^_=<>]")
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|providecommand|Declare\w+|[gex]?def|let)$")
_PROSE = 400  # how much of the text before a formula is kept, at its start and at its end


@dataclass(frozen=True)
class Directive:
    """A comment such as `<!-- derive: ignore -->`."""

    text: str
    line: int


@dataclass(frozen=True)
class Include:
    path: str
    line: int
    is_package: bool


@dataclass(frozen=True)
class Formula:
    text: str
    line: int  # of its first character
    is_display: bool
    prose: str  # since the formula before
    macros: dict[str, Macro]
    is_closed: bool = True
    directives: tuple[Directive, ...] = ()
    file: str = ""
    cell: int | None = None
    is_stripped: bool = False  # of its backslashes

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


@dataclass
class Scanner:
    """Reads one text after another; macros carry over from each to the next."""

    macros: dict[str, Macro] = field(default_factory=dict)
    ending: str = ""  # the prose since the last formula

    def scan(self, text: str, syntax: str) -> Iterator[Formula | Directive | Include]:
        fenced: dict[int, Span] = {}
        code: list[Span] = []
        if syntax == "markdown":
            text, code, fenced = _blocks(text)
        starts = [match.end() for match in re.finditer("\n", text)]

        def line_at(offset: int) -> int:
            return bisect(starts, offset) + 1

        position, prose = 0, self.ending + "\n\n"
        while opener := _OPENERS[syntax].search(text, position):
            prose += text[position : opener.start()]
            block = bisect(code, (opener.start(), len(text))) - 1
            if block >= 0 and opener.start() < code[block][1]:
                body, position = fenced.get(block), code[block][1]
            else:
                body, position = self._extent(text, opener)
            if body:
                yield from self._formula(text, opener, body, prose, line_at)
                prose = ""
            elif directive := _DIRECTIVE.match(text[opener.start() : position]):
                yield Directive(directive[1], line_at(opener.start()))
            elif opener.lastgroup == "path":
                is_package = opener["include"] == "usepackage"
                for path in opener["path"].split(","):
                    yield Include(path.strip(), line_at(position), is_package)
            elif opener.lastgroup == "command":
                prose += opener[0]
        self.ending = prose + text[position:]

    def _extent(self, text: str, opener: re.Match[str]) -> tuple[Span | None, int]:
        """The maths that starts here, if any, and where to go on."""
        kind, start = opener.lastgroup, opener.end()

        def until(closer: str, limit: int = MAX_LENGTH) -> re.Match[str] | None:
            return re.compile(closer).search(text, start, start + limit)

        if kind == "dollar":
            return _inline(text, start, is_tex=opener.re is _OPENERS["tex"])
        if kind == "command" and _DEFINES.match(opener[0]):
            return None, self._define(text, opener.start()) or start
        if kind in ("comment", "verbatim", "skip", "html"):
            closers = {"comment": "-->", "skip": r"\\fi\b", "html": f"</{opener[kind]}>"}
            closer = until(closers.get(kind, re.escape(rf"\end{{{opener[kind]}}}")), len(text))
            return None, closer.end() if closer else len(text)
        if kind == "ticks":
            closer = until(rf"(?<!`){opener[0]}(?!`)|\n[ \t]*\n")
            if closer and text.endswith("{math}", 0, opener.start()):
                return (start, closer.start()), closer.end()
            return None, closer.end() if closer and "`" in closer[0] else start
        if not (pattern := self._closer(opener)):
            return None, start
        if closer := until(pattern):
            first = opener.start() if kind == "environment" else start
            return (first, closer.end() if kind == "environment" else closer.start()), closer.end()
        return None if kind == "bracket" else (start, start), start

    def _closer(self, opener: re.Match[str]) -> str | None:
        """A pattern for the end of the display that `opener` begins."""
        match opener.lastgroup:
            case "dollars":
                return r"\$\$"
            case "bracket":
                return re.escape(opener[0][:-1] + {"[": "]", "(": ")"}[opener[0][-1]])
            case "liquid":
                return r"\{%\s*(?:endmath|em)\s*%\}"
            case "environment":
                return rf"\\end\s*\{{{re.escape(opener['environment'])}\}}"
            case "command" if opener[0] in self.macros:  # such as \beq
                body = self.macros[opener[0]].body.strip()
                if re.fullmatch(rf"\\begin\{{{_ENVIRONMENTS}\}}", body):
                    end = body.replace("begin", "end")
                    names = [name for name, m in self.macros.items() if m.body.strip() == end]
                    return "|".join([re.escape(end), *(re.escape(n) + r"\b" for n in names)])
        return None

    def _define(self, text: str, start: int) -> int | None:
        """Learn the macro that is defined here, and say where its definition ends."""
        for name, macro, (first, last) in macro_definitions(text[start : start + MAX_LENGTH]):
            if first > 0:
                break
            self.macros = {**self.macros, name: replace(macro, body=_COMMENT.sub("", macro.body))}
            return start + last
        return None

    def _formula(
        self,
        text: str,
        opener: re.Match[str],
        body: Span,
        prose: str,
        line_at: Callable[[int], int],
    ) -> Iterator[Formula]:
        maths, start = text[slice(*body)], body[0]
        directives = tuple(
            Directive(directive[1], line_at(start + comment.start()))
            for comment in _COMMENT.finditer(maths)
            if (directive := _DIRECTIVE.match(comment[0]))
        )
        for name, macro, (first, last) in macro_definitions(maths):
            self.macros = {**self.macros, name: macro}
            maths = maths[:first] + re.sub(r"[^\n]", " ", maths[first:last]) + maths[last:]
        is_display = opener.lastgroup != "dollar" and not opener[0].endswith("(")
        if len(prose) > 2 * _PROSE:
            markers = re.findall(r"\n#+ .*|\\(?:sub)*section|\\chapter", prose[_PROSE:-_PROSE])
            prose = "\n".join([prose[:_PROSE], *markers[-1:], prose[-_PROSE:]])
        is_closed = body[1] > start or text.startswith("$$", start)
        yield Formula(maths, line_at(start), is_display, prose, self.macros, is_closed, directives)


def _inline(text: str, start: int, is_tex: bool) -> tuple[Span | None, int]:
    """Outside TeX, a dollar may be money: `$5 and $10` is no formula."""
    marks = _INLINE_END.finditer(text, start, start + MAX_LENGTH)
    closer = next((mark for mark in marks if mark[0][0] != "\\"), None)
    if not closer or closer[0] != "$":
        return None, start
    maths, after = text[start : closer.start()], text[closer.end() : closer.end() + 1]
    is_loose = maths[0].isspace() or maths[-1].isspace()
    is_price = maths[0].isdigit() and (maths[-1].isspace() or after.isdigit())
    is_prose = is_loose and len(maths.strip()) > 3 and not _SIGN_OF_MATHS.search(maths)
    if not is_tex and (is_prose or (is_price and (after.isdigit() or "\\" not in maths))):
        return None, start
    return (start, closer.start()), closer.end()


def _blocks(text: str) -> tuple[str, list[Span], dict[int, Span]]:
    """The text without its quotation marks, its blocks of code, and which of those are maths."""
    from markdown_it import MarkdownIt

    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    code: list[Span] = []
    fenced: dict[int, Span] = {}
    lines = text.split("\n")
    for block in MarkdownIt("commonmark").disable(["inline", "html_block"]).parse(text):
        first, last = block.map or (0, 0)
        if block.type == "blockquote_open":
            lines[first:last] = (re.sub("^[ >]+", _blank, line) for line in lines[first:last])
        # Indented maths is common in lists and notebooks, and nobody means it as code.
        elif block.type == "fence" or (
            block.type == "code_block" and not re.match(r"\s*(\$|\\begin|\\\[)", block.content)
        ):
            if block.info.strip() in ("math", "{math}") and last > first + 1:
                fenced[len(code)] = (starts[first + 1], starts[last - 1])
            code.append((starts[first], starts[last]))
    return "\n".join(lines), code, fenced


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
