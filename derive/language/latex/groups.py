"""Nest tokens by their brackets, and resolve what is only typesetting.

Afterwards a symbol with its typeface and accents is one `name` token, prose is one `text` token,
and spacing, sizes, labels and decorations are gone.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from derive.errors import InputError
from derive.language.latex import vocabulary as words
from derive.language.latex.macros import Macro
from derive.language.latex.tokens import Token, spelled, tokenize

MAX_NESTING = 40

Tokens = tuple[Token, ...]
_STACKED = {r"\overset", r"\stackrel", r"\underset"}
_FACES = {*words.UPRIGHT, *words.BOLD, *words.ACCENTS}
_COLUMNS = {"array", "alignat", "alignedat", "subarray"}


def read_tokens(text: str, macros: Mapping[str, Macro] = {}, stripped: bool = False) -> Tokens:
    return _tidy(_nest(_brackets(tokenize(text, macros, stripped)), text))


def _brackets(tokens: list[Token]) -> Iterator[Token]:
    """Respell synonyms, and fold each size command into the bracket that it sizes."""
    size: Token | None = None
    for token in tokens:
        text = words.SYNONYMS.get(token.text, token.text)
        if text in words.SIZES:
            size = token
        elif text in words.SIDED_BARS:
            bar, side = words.SIDED_BARS[text]
            yield Token("sign", bar, (size or token).start, token.end, mark=side)
            size = None
        elif size and token.kind != "space":
            opens, closes = size.text.endswith(("left", "l")), size.text.endswith(("right", "r"))
            mark = "open" if opens else "close" if closes else ""
            text = {"<": r"\langle", ">": r"\rangle", ".": "nothing"}.get(text, text)
            yield Token("sign", text, size.start, token.end, mark=mark)
            size = None
        else:
            yield token if text == token.text else replace(token, kind="sign", text=text)


def _nest(tokens: Iterator[Token], text: str) -> Tokens:
    """A bracket that is never closed stays a plain sign, for the reader to refuse."""
    stack: list[list[Token]] = [[]]

    def close(token: Token) -> None:
        opening, *inner = stack.pop()
        stack[-1].append(
            Token("group", opening.text, opening.start, token.end, tuple(inner), token.text)
        )

    def abandon() -> None:
        unclosed = stack.pop()
        stack[-1].extend(unclosed)

    for token in tokens:
        opened = [level[0].text for level in stack[1:]]
        wanted = "{" if token.text == "}" else token.text.replace(r"\end{", r"\begin{")
        if token.text in words.BRACKETS or token.text == "{" or token.text.startswith(r"\begin{"):
            stack.append([token])
            if len(stack) > MAX_NESTING:
                limit = f"nested deeper than the limit of {MAX_NESTING} levels"
                raise InputError(limit, text, token.start)
        elif wanted != token.text and wanted in opened:
            while stack[-1][0].text != wanted:
                abandon()
            close(token)
        elif token.text in words.BRACKETS.values() and opened and opened[-1] in words.BRACKETS:
            close(token)
        elif token.text != "nothing":
            stack[-1].append(token)
        elif token.mark == "close" and opened[-1:] == [r"\{"] and _ends_with_rows(stack[-1]):
            close(token)
    while len(stack) > 1:
        abandon()
    return tuple(stack[0])


def _ends_with_rows(tokens: list[Token]) -> bool:
    return [token for token in tokens if token.kind != "space"][-1].text.startswith(r"\begin{")


def _tidy(tokens: Tokens) -> Tokens:
    waiting = [t for t in reversed(tokens) if t.kind != "space" and t.text not in words.INVISIBLE]
    done: list[Token] = []
    while waiting:
        done.extend(_next(waiting))
    return _join_prose(done)


def _next(waiting: list[Token], depth: int = 0) -> Tokens:
    """Take one token with its arguments, and return what it comes to."""
    token = waiting.pop()
    text = token.text
    if token.kind == "group":
        return _group(token)
    if text in words.LETTERS:
        return (replace(token, kind="name", text=words.LETTERS[text]),)
    if not waiting or depth > MAX_NESTING:
        return (token,)
    if text in words.ANNOTATIONS or text == r"\operatorname":
        if waiting[-1].text == "*" and waiting[1:]:
            waiting.pop()
        if text in words.ANNOTATIONS:
            waiting.pop()
            return ()
    if text in words.TEXT:
        return _text(token, waiting.pop())
    if text in words.SWITCHES:
        rest = _tidy(tuple(reversed(waiting)))
        waiting.clear()
        return _styled(words.SWITCHES[text], rest, token.start, token.end)
    if text in _FACES:
        end = waiting[-1].end
        return _styled(text, _unbraced(_next(waiting, depth + 1)), token.start, end)
    if text in _STACKED and waiting[1:]:
        note = waiting.pop()
        return _stacked(token, note, _unbraced(_next(waiting, depth + 1)))
    if text in (r"\underbrace", r"\overbrace"):
        body, end = _next(waiting, depth + 1), token.end
        if waiting[1:] and waiting[-1].text == ("_" if text == r"\underbrace" else "^"):
            _, end = waiting.pop(), waiting[-1].end
            _next(waiting, depth + 1)
        return tuple(replace(t, start=token.start, end=max(end, t.end)) for t in body)
    if text == r"\not" and waiting[-1].text == "=":
        return (replace(waiting.pop(), text="!="),)
    return (token,)


def _group(group: Token) -> Tokens:
    inner = _tidy(group.inner)
    if group.text.startswith(r"\begin{"):
        name = group.text[7:-1]
        inner = inner[1:] if name in _COLUMNS else inner
        return (replace(group, kind="environment", text=name, inner=inner),)
    if group.mark == "nothing":  # a lone brace before rows
        return (replace(group, kind="environment", text="cases", inner=inner[-1].inner),)
    if group.text == "{" and len(inner) == 1 and inner[0].text in words.RELATIONS:
        return inner
    return (replace(group, inner=inner),)


def _unbraced(tokens: Tokens) -> Tokens:
    while len(tokens) == 1 and tokens[0].text == "{" and tokens[0].kind == "group":
        tokens = tokens[0].inner
    return tokens


def _text(command: Token, argument: Token) -> Tokens:
    prose = spelled(argument.inner or (argument,)).replace("\\", "").replace("{}", "")
    if re.fullmatch(r"[\d.]+", prose):
        return argument.inner or (argument,)
    if re.fullmatch(r"[A-Za-z]+", prose) and (prose in words.FUNCTIONS or prose in words.OPERATORS):
        return (Token("command", f"\\{prose}", command.start, argument.end),)
    kind = "name" if re.fullmatch("[A-Za-z]", prose) else "text"
    return (Token(kind, prose, command.start, argument.end),) if prose.strip() else ()


def _styled(face: str, tokens: Tokens, start: int, end: int) -> Tokens:
    plain = all(token.kind in ("name", "command") and not token.mark for token in tokens)
    word = spelled(tokens).replace("\\", "")
    if face in words.UPRIGHT:
        if not (plain and tokens and (tokens[1:] or tokens[0].kind == "command")):
            return tuple(replace(t, start=start, end=end) for t in tokens[:1]) + tokens[1:]
        if word in words.FUNCTIONS or word in words.OPERATORS:
            return (Token("command", f"\\{word}", start, end),)
        unknown = tokens[0].kind == "command" and not tokens[1:]
        return tokens if unknown else (Token("name", word, start, end),)
    if face in words.BOLD:
        bold = tuple(replace(t, mark="bold") if t.kind == "name" else t for t in tokens)
        return (replace(bold[0], start=start, end=end),) if len(bold) == 1 else bold
    accent = words.ACCENTS[face]
    scripted = [token.text for token in tokens[1:2]] == ["_"] and len(tokens) == 3
    if tokens and tokens[0].kind in ("name", "digit", "text") and (not tokens[1:] or scripted):
        name = Token("name", f"{tokens[0].text}_{accent}", start, end, mark=tokens[0].mark)
        return (name, *(replace(token, end=end) for token in tokens[1:]))
    if plain and accent in ("cal", "hat") and word.isupper():
        return (Token("name", f"{word}_{accent}", start, end),)
    return (Token("command", face, start, end),)


def _stacked(command: Token, note: Token, base: Tokens) -> Tokens:
    if len(base) == 1 and base[0].text in words.RELATIONS | {r"\implies", r"\iff"}:
        remark = re.sub(r"\\(text|math)[a-z]*|[{}\\ .]", "", str(note))
        sign = base[0].text
        if sign == "=":
            sign = ":=" if remark.lower() in ("def", "delta", "triangle") else sign
            sign = r"\to" if remark in ("!", "?", "set", "d", "D") else sign
        return (replace(base[0], text=sign),)
    if command.text == r"\underset":
        return (*base, Token("sign", "_", command.start, command.end), *_tidy((note,)))
    return (command,)


def _join_prose(tokens: list[Token]) -> Tokens:
    """Letters of other scripts are prose, even outside `\\text`."""
    joined: list[Token] = []
    for token in tokens:
        if token.kind == "prose":
            token = replace(token, kind="text")
            if joined and joined[-1].kind == "text":
                token = replace(joined[-1], text=joined.pop().text + token.text, end=token.end)
        joined.append(token)
    return tuple(joined)
