"""Cut a formula into statements: chains of sides with relation signs between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.language.latex.groups import Tokens
from derive.language.latex.tokens import Token
from derive.language.latex.vocabulary import RELATIONS

_ROWS = {
    "equation", "align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "gather",
    "gathered", "multline", "multlined", "split", "displaymath", "math", "dmath", "array",
}  # fmt: skip
ARROWS = {r"\implies", r"\iff"}
_OPERATORS = {"+", "-", "*", "/", r"\times", r"\pm", r"\mp", r"\odot", "_", "^"}
_PAUSES = {",", ";", ".", ":", r"\forall", r"\exists", r"\because"}
_GAPS = {"\\\\", r"\quad", "&&"}
_CONNECTIVE = re.compile(
    r"\W*(?:and|or|where|with|for|if|iff|when|so|thus|hence|then|since|because|by|as|otherwise"
    r"|i\.e|s\.t|subject to|such that|let)\b|\W*[\u3000-\u9fff]|\s*[(,.;]",
    re.IGNORECASE,
)


@dataclass
class Statement:
    sides: list[Tokens]
    signs: list[Token]
    joint: str = ""  # what stands between it and the statement before: signs and prose
    also: list[Tokens] = field(default_factory=list)  # the `a` of `a, b > 0`


@dataclass
class _Clause:
    joint: list[Token]  # the separators before it
    tokens: list[Token]

    @property
    def has_relation(self) -> bool:
        return any(map(_is_relation, self.tokens))

    def after(self, *separators: str) -> bool:
        return any(token.text in separators for token in self.joint)


def statements(tokens: Tokens) -> list[Statement]:
    found: list[Statement] = []
    listed: list[Tokens] = []
    clauses = _glued(_clauses(list(_flat(tokens))))
    for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
        listed = listed if clause.after(",") else []
        if not clause.has_relation:
            listed.append(tuple(clause.tokens))
            continue
        # `i = 1, \dots, n` and `x = 1, 2` are lists, and no equations.
        if following and not following.has_relation and [t.text for t in following.joint] == [","]:
            continues = following.tokens[0].kind == "digit" or following.tokens[0].text == r"\dots"
            if continues and sum(map(_is_relation, clause.tokens)) == 1:
                continue
        signs = [k for k, token in enumerate(clause.tokens) if _is_relation(token)]
        ends = zip([-1, *signs], [*signs, len(clause.tokens)], strict=True)
        sides = [tuple(clause.tokens[first + 1 : last]) for first, last in ends]
        joint = " ".join(token.text for token in clause.joint)
        found.append(Statement(sides, [clause.tokens[k] for k in signs], joint, listed))
        listed = []
    return found


def _is_relation(token: Token) -> bool:
    return token.text in RELATIONS and token.kind != "text"


def _flat(tokens: Tokens) -> Iterator[Token]:
    """Open the environments and braces that only arrange rows."""
    for before, token in zip((None, *tokens), tokens, strict=False):
        is_argument = before and (before.kind in ("command", "group") or before.text in "_^")
        is_argument = is_argument or (before and before.text in (r"\frac", r"\sqrt", r"\binom"))
        if (token.kind == "environment" and token.text in _ROWS) or (
            token.text == "{" and not is_argument and any(map(_is_relation, _flat(token.inner)))
        ):
            yield from _flat(token.inner)
        else:
            yield token


def _unaligned(tokens: Tokens) -> Tokens:
    """Brackets may span rows; what arranges those rows means nothing."""
    return tuple(
        Token(t.kind, t.text, t.start, t.end, _unaligned(t.inner), t.mark)
        if t.kind == "group"
        else t
        for t in tokens
        if t.text not in ("&", *_GAPS)
    )


def _clauses(tokens: list[Token]) -> list[_Clause]:
    clauses, aligned = [_Clause([], [])], 0
    for position, token in enumerate(tokens):
        before = tokens[position - 1] if position else token
        after = tokens[position + 1] if position + 1 < len(tokens) else token
        aligned = 0 if token.text == "\\\\" else aligned + (token.text == "&")
        if token.text == "&":
            # A later `&` in a row starts a new column, unless it only sets off a relation sign.
            if aligned < 2 or _is_relation(before) or _is_relation(after):
                continue
            token = Token("sign", "&&", token.start, token.end)
        if _separates(before, token, after, clauses[-1]):
            if clauses[-1].tokens:
                clauses.append(_Clause([], []))
            clauses[-1].joint.append(token)
        else:
            clauses[-1].tokens.extend(_unaligned((token,)))
    return [clause for clause in clauses if clause.tokens]


def _separates(before: Token, token: Token, after: Token, clause: _Clause) -> bool:
    if token.kind == "text":
        in_value = bool(clause.tokens) and _is_open(clause.tokens[-1])
        remark = not clause.tokens and " " in token.text and not _is_open(after)
        ends_word = clause.tokens and _is_relation(after)
        return not (in_value or ends_word) and bool(remark or _CONNECTIVE.match(token.text))
    if token.text in (",", ".") and after.kind == "digit" and token.end == after.start:
        is_decimal = token.text == "." or (before.kind == "digit" and before.end == token.start)
        return not is_decimal
    return token.text in _PAUSES | _GAPS | ARROWS


def _is_open(token: Token) -> bool:
    """Whether a value must stand on either side of it."""
    return _is_relation(token) or token.text in _OPERATORS


def _glued(clauses: list[_Clause]) -> list[_Clause]:
    """Join each row that only continues the one before."""
    glued: list[_Clause] = []
    for clause in clauses:
        if glued and _continues(glued[-1], clause):
            if _is_open(last := glued[-1].tokens[-1]) and last.text == clause.tokens[0].text:
                glued[-1].tokens.pop()  # a sign that is repeated across the break
            glued[-1].tokens.extend(clause.tokens)
        elif clause.has_relation or not (glued and _is_remark(clause)):
            glued.append(clause)
    return glued


def _is_remark(clause: _Clause) -> bool:
    """Something set apart at the end of a row, such as `&& \\text{by } (3)`."""
    ends = [token.text for token in clause.joint]
    aside = ends[ends.index("\\\\") :] if "\\\\" in ends else ends
    prose = any(token.kind == "text" for token in (*clause.joint, clause.tokens[0]))
    bracketed = clause.tokens[0].text in "([" and len(clause.tokens) == 1
    return "\\\\" not in aside and bool(ends) and (prose or bracketed or "&&" in ends)


def _continues(previous: _Clause, clause: _Clause) -> bool:
    first = clause.tokens[0]
    if clause.after(*ARROWS):
        return False
    if _is_relation(first) or _is_open(previous.tokens[-1]):
        return True
    if clause.after(*_PAUSES) or _is_remark(clause) or any(t.kind == "text" for t in clause.joint):
        return False
    if not clause.has_relation:
        return True
    # `- a = b` on a row of its own is a new equation, but `+ a = b` goes on.
    return first.text in _OPERATORS and (first.text != "-" or not previous.has_relation)
