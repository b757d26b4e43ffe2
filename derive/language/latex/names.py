"""Symbols with their scripts, calls, and named functions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.errors import InputError
from derive.language.expression import EULER, ONE, PI, ZERO, App, Call, Expr, Num, Var, app, joined
from derive.language.functions import FUNCTIONS
from derive.language.latex import conditions, vocabulary
from derive.language.latex.conditions import split
from derive.language.latex.drafts import placed
from derive.language.latex.groups import Tokens
from derive.language.latex.notation import Doubt
from derive.language.latex.tokens import Token, spelled

if TYPE_CHECKING:
    from derive.language.latex.grammar import Reader

_SEPARATORS = {",": ",", ";": ";", "|": "|", r"\mid": "|", r"\|": "|"}
_MARKS = {"*": "star", r"\star": "star", r"\dagger": "dagger", "+": "plus", "-": "minus"}
_FUNCTION_LETTERS = frozenset("fgFGJLP")
_DOTS = {r"\bullet", "*", "."}
_INDICATORS = {"1_bb", "I_bb"}
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "sinh": "asinh"}


def named(reader: Reader) -> Expr:
    """A symbol, a call of one, or a moment."""
    first = reader.peek()
    name, indices, primes, power = _scripted(reader, _stem(reader))
    bracket = _bracket(reader)
    if name in _INDICATORS and (bracket or reader.peek().text == r"\{"):
        holds = reader.within(reader.take().inner, conditions.condition)
        return app("Piecewise", ONE, holds, ZERO, App("true"))
    stem = first.text
    if stem in vocabulary.MOMENTS and (bracket or (stem != "E" and reader.at_factor())):
        result = _moment(reader, vocabulary.MOMENTS[stem], _label(name, indices)[len(stem) :])
    elif bracket and _is_call(reader, name, bracket, bool(indices or power)):
        if spelled(power) == "-1":
            name, power = f"{name}_inverse", ()
        result = _call(reader, name, indices, primes)
    else:
        result = _symbol(reader, name, indices, primes, first)
    if not power:
        return result
    # The base has a stretch of text to itself only if its power comes last.
    before, caret, _ = reader.tokens[reader.position - 3 : reader.position]
    span = (first.start, before.end) if caret.text == "^" else None
    return reader.raised(placed(result, span), power)


def _stem(reader: Reader) -> str:
    for word in reader.notation.words:
        if all(reader.peek(k).text == letter for k, letter in enumerate(word)):
            reader.position += len(word)
            return word
    token = reader.take()
    if token.text == "Delta" and reader.peek().kind == "name":
        return f"Delta_{reader.take().text}"
    return token.text.strip()


def _symbol(reader: Reader, name: str, indices: list[Expr], primes: int, first: Token) -> Expr:
    if first.mark == "bold":
        reader.noticed.bold.add(name + "_" * bool(indices))
    transposed = primes == 1 and reader.unusual(Doubt.TRANSPOSE)
    name += "" if transposed else "'" * primes
    result: Expr = app("index", Var(name), *indices) if indices else Var(name)
    if name in ("e", "pi") and not (indices or first.mark or name in reader.notation.variables):
        result = EULER if name == "e" else PI
    return app("T", result) if transposed else result


def _scripted(reader: Reader, name: str) -> tuple[str, list[Expr], int, Tokens]:
    """Scripts that only label a symbol join its name; the others are indices or a power."""
    indices: list[Expr] = []
    primes, power = 0, Tokens()
    while sign := reader.accept("'", "_", *(() if power else ("^",))):
        script = (sign,) if sign.text == "'" else reader.argument()
        if script and all(token.text == "'" for token in script):
            primes += len(script)
        elif sign.text == "_":
            for part in _subscripts(reader, script):
                if isinstance(part, str):
                    name += f"_{part}"
                else:
                    indices.append(part)
        elif len(script) == 1 and script[0].text in _MARKS:
            name += f"_{_MARKS[script[0].text]}"
        elif len(script) == 1 and _is_word(script[0]):
            name += f"_{script[0].text}"
        elif name != "e" and (index := _raised_index(reader, script)):
            indices.append(index)
        else:
            power = script or reader.refuse()
    return name, indices, primes, power


def _is_word(token: Token) -> bool:
    plain = token.text.isalpha() and f"\\{token.text}" not in vocabulary.LETTERS
    return token.kind == "text" or (token.kind == "name" and plain and len(token.text) > 1)


def _raised_index(reader: Reader, script: Tokens) -> Expr | None:
    """The `i` of `x^{(i)}` or the `t+1` of `w^{[t+1]}`, but not the `1-y` of `p^{(1-y)}`."""
    if len(script) != 1 or script[0].kind != "group" or script[0].text not in "([":
        return None
    kinds = [token.kind for token in script[0].inner]
    shifted = kinds == ["name", "sign", "digit"] and script[0].inner[1].text in "+-"
    if shifted and script[0].inner[0].text not in "ijklnt":
        return None
    return reader.value_of(script[0].inner) if len(kinds) == 1 or shifted else None


def _subscripts(reader: Reader, script: Tokens) -> Iterator[Expr | str]:
    for part in split(script, {","}):
        texts = [token.text for token in part]
        letters = all(t.kind in ("name", "digit", "text") or t.text in _DOTS for t in part)
        if letters and len(part) > 2 and spelled(part).isalpha() and set(texts) - set("ijklmnt"):
            yield spelled(part)
        elif letters and not spelled(part).isdigit():
            for token in part:
                if token.text in _DOTS or _is_word(token):
                    yield "dot" if token.text in _DOTS else token.text.strip()
                else:
                    yield Var(token.text) if token.kind == "name" else reader.value_of((token,))
        elif len(part) == 1 and texts[0] in (r"\max", r"\min", r"\infty"):
            yield texts[0][1:]
        else:
            try:
                yield reader.value_of(part)
            except InputError:
                yield spelled(part).replace("\\", "")
                yield from _symbols_in(part)


def _symbols_in(tokens: Tokens) -> list[Expr]:
    """What a piece of unread notation may depend on."""
    found: dict[Expr, None] = {}
    for token in tokens:
        found |= dict.fromkeys(
            [Var(token.text)] if token.kind == "name" else _symbols_in(token.inner)
        )
    return list(found)


def _label(name: str, indices: list[Expr] | tuple[Expr, ...]) -> str:
    return "_".join([name, *map(str, indices)])


def subscripted(reader: Reader, base: Expr) -> Expr:
    """An entry of a bracketed value, such as `(Ax)_i`."""
    sign, parts = reader.take(), list(_subscripts(reader, reader.argument()))
    indices = [part for part in parts if isinstance(part, Expr)]
    if len(indices) < len(parts) or not indices or (isinstance(base, Num) and base.value > 1):
        reader.fail("this subscript is not read", sign)
    return app("index", base, *indices)


# Calls


def _bracket(reader: Reader) -> Token | None:
    token = reader.peek()
    while token.kind == "group" and token.text == "{" and len(token.inner) == 1:
        token = token.inner[0]
    return token if token.kind == "group" and token.text in "([" else None


def _separated(tokens: Tokens) -> tuple[list[Tokens], list[str]]:
    """Arguments and the marks between them. Bars that pair up are absolute values."""
    lone = {bar for bar in ("|", r"\|") if sum(token.text == bar for token in tokens) % 2}
    separators = {",", ";", r"\mid", *lone}
    return split(tokens, separators), [_SEPARATORS[t.text] for t in tokens if t.text in separators]


def _is_call(reader: Reader, name: str, bracket: Token, scripted: bool) -> bool:
    notation = reader.notation
    parts, _ = _separated(bracket.inner)
    if parts[1:] or any(token.text in vocabulary.RELATIONS for token in bracket.inner):
        return True
    if name == "Gamma" or notation.values is None:
        return name in notation.functions or (name == "Gamma" and not scripted)
    if name in ("e", "pi") and scripted:
        return False
    first, *rest = bracket.inner or (bracket,)
    single = first.kind == "name" and all(token.text in "_^'" for token in rest[::2])
    if single and name not in notation.values:
        usual = True
    elif single or all(token.kind == "digit" for token in bracket.inner):
        usual = name in notation.functions
    else:
        usual = name in notation.functions and name not in notation.values
    is_certain = usual and name.split("_")[0] in _FUNCTION_LETTERS - notation.values
    return is_certain or usual != reader.unusual(Doubt.CALL)


def _call(reader: Reader, name: str, indices: list[Expr], primes: int) -> Expr:
    bracket = _bracket(reader) or reader.refuse()
    reader.take()
    parts, marks = _separated(bracket.inner)
    try:
        labels, arguments = zip(*(_argument(reader, part) for part in parts), strict=True)
    except InputError:
        if reader.notation.values is None:
            raise
        return unread(_label(name, indices), bracket.inner)
    if name == "Gamma" and len(arguments) == 1 and not (indices or primes):
        return app("gamma", *arguments)
    # The `k` of `f_k(x)` varies as an argument does; the `X` of `f_X(x)` is part of the name.
    varying = [i for i in indices if i.names and i.names <= set("ijklmnt")]
    name = _label(name, [index if index not in varying else Var("") for index in indices])
    marks, labels = [*marks, *";" * len(varying)], (*labels, *[""] * len(varying))
    return Call(name, (*arguments, *varying), primes, tuple(marks), labels)


def unread(name: str, tokens: Tokens) -> Expr:
    """A value that is known only by its spelling and by the symbols that it depends on."""
    spelling = spelled(tokens).replace("\\", "")
    return Call(f"{name}<{spelling}>", tuple(_symbols_in(tokens)))


def _argument(reader: Reader, tokens: Tokens) -> tuple[str, Expr]:
    """A value with its label, as in `y=1`, or an event such as `X < x`."""
    sides = split(tokens, {"="})
    if len(sides) == 2:
        label = reader.value_of(sides[0])
        if spelled(sides[1]) == r"\pm1":
            return "", label
        if isinstance(label, Var):
            return label.name, reader.value_of(sides[1])
    if any(token.text in vocabulary.RELATIONS for token in tokens):
        return "", reader.within(tokens, conditions.condition)
    return "", reader.value_of(tokens)


def _moment(reader: Reader, head: str, distribution: str) -> Expr:
    if not (bracket := _bracket(reader)):
        arguments = [reader.term()]
    else:
        parts, marks = _separated(bracket.inner)
        if marks != [","] * (head == "Cov"):
            return _call(reader, head + distribution, [], 0)
        reader.take()
        arguments = [reader.value_of(part) for part in parts]
    if len(arguments) != 1 + (head == "Cov"):
        reader.fail("Cov takes two arguments")
    return app(head, *arguments, *([Call(distribution, ())] if distribution else []))


def angled(reader: Reader, group: Token) -> Expr:
    """An inner product or, with one argument, an expectation."""
    first, *others = map(reader.value_of, split(group.inner, {","}))
    if others[1:]:
        reader.fail("an inner product has two arguments", group)
    if others:
        return app("*", app("T", first), *others)
    below = spelled(reader.argument()) if reader.accept("_") else ""
    return app("E", first, *([Call(below, ())] if below else []))


# Named functions


def function(reader: Reader) -> Expr:
    command = reader.take()
    head = vocabulary.FUNCTIONS[command.text[1:]]
    below, above = reader.scripts()
    if below and head in ("Max", "Min"):
        return extremum(reader, head.lower(), below)
    if below and head != "log":
        reader.fail(f"a subscript of {command.text} is not read", below[0])
    if spelled(above) == "-1":
        head, above = _INVERSES.get(head) or reader.refuse(), ()
    arguments = _arguments(reader, head)
    arity = FUNCTIONS[head].arity if head in FUNCTIONS else 1
    if len(arguments) != (arity or max(2, len(arguments))):
        reader.fail(f"{command.text} has the wrong number of arguments", command)
    result: Expr = App(head, tuple(arguments))
    if below:
        result = result / app("log", reader.value_of(below))
    return reader.raised(result, above) if above else result


def extremum(reader: Reader, kind: str, below: Tokens) -> Expr:
    """`\\max_x f`: a value that is known only by its spelling."""
    start = reader.position
    reader.signed()
    return unread(f"{kind}_{spelled(below)}", reader.tokens[start : reader.position])


def _arguments(reader: Reader, head: str) -> list[Expr]:
    token, after = reader.peek(), reader.peek(1)
    if token.kind == "group" and token.text in ("(", "[", r"\{", "{"):
        raised = after.text in ("^", "!") and head not in ("Max", "Min")
        # In `\log(2\pi)^n` and `\log{n}!` the script is within reach of the function.
        if not (raised and (token.text == "{") != reader.unusual(Doubt.POWER)):
            group = _bracket(reader) or token
            reader.take()
            if any(part.text == r"\choose" for part in group.inner):
                return [reader.value_of(group.inner)]
            return [reader.value_of(part) for part in split(group.inner, {","})]
        return [reader.factor()]
    factors = [reader.signed(type(reader).factor)]
    while reader.at_factor() and not _at_operator(reader):
        # `\log 2\pi` and `\log p(x)q(x)` go on; `\log x (1-y)` and `\log \frac{a}{b} x` stop.
        goes_on = reader.peek().kind == "name" and token.text != r"\frac"
        if goes_on == reader.unusual(Doubt.ARGUMENT):
            break
        factors.append(reader.factor())
    argument = reader.since(token, joined("*", factors)) if factors[1:] else factors[0]
    if reader.peek().text == "/" and reader.unusual(Doubt.ARGUMENT):
        reader.take()
        argument = reader.since(token, argument / reader.factor())
    return [argument]


def _at_operator(reader: Reader) -> bool:
    text = reader.peek().text
    return text in (r"\sum", r"\prod", r"\int") or (
        text[0] == "\\" and text[1:] in vocabulary.FUNCTIONS
    )
