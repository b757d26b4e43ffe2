"""One relation in LaTeX, as a claim."""

from collections.abc import Iterable

from derive.errors import InputError
from derive.language.claim import Claim, read_domain, sequences
from derive.language.domain import Domain
from derive.language.expression import RELATIONS, App, Call, Expr, app, joined
from derive.language.latex.arrays import declarations, with_arrays
from derive.language.latex.drafts import rewritten
from derive.language.latex.grammar import Reader
from derive.language.latex.groups import Tokens, read_tokens
from derive.language.latex.notation import Doubt, Notation, Noticed
from derive.language.latex.subscripts import with_deltas

_DELIMITERS = {"$", r"\[", r"\]", r"\(", r"\)", "&", "\\\\", r"\quad"}
_WRAPPERS = {"equation", "align", "aligned", "split", "gather", "multline", "displaymath"}


def read_latex_claim(text: str, where: str | Iterable[str] = ()) -> Claim:
    """`where` is claim text: `\\hat{y}` is `y_hat` there, and `x_1` is `x_1`."""
    domain = read_domain(where)
    conditions = joined("and", domain.conditions)
    notation = Notation(functions=domain.functions, variables=conditions.names & {"e"})
    noticed = Noticed()
    reader = Reader(_bare(read_tokens(text)), text, notation, noticed)
    relation = reader.within(reader.tokens, _relation)
    if Doubt.DIVISOR in noticed.doubts:
        message = r"a/bc can be read in two ways; use \frac or brackets"
        raise InputError(message, text, text.find("/"))
    draft = rewritten(with_deltas(relation), lambda node: _complete(node, domain, text))
    declared = {name: domain.shapes.get(name, ()) for name in conditions.names}
    entries = sequences(conditions, domain).items()
    statement, shapes = with_arrays(draft, declared, noticed.bold, entries)
    guessed = declarations({name: shapes[name] for name in shapes if name not in domain.shapes})
    left, right = statement.children
    claim = Claim(left, relation.head, right, domain.also(*guessed), text=text)
    _ = claim.explicit  # so that a mistake is reported now
    return claim


def _bare(tokens: Tokens) -> Tokens:
    """The formula without its delimiters, alignment marks and closing punctuation."""
    kept = [token for token in tokens if token.text not in _DELIMITERS]
    while kept and kept[-1].text in (".", ",", ";"):
        kept.pop()
    wrapped = len(kept) == 1 and kept[0].kind == "environment" and kept[0].text in _WRAPPERS
    return _bare(kept[0].inner) if wrapped else tuple(kept)


def _relation(reader: Reader) -> App:
    signs = [k for k, token in enumerate(reader.tokens) if token.text in RELATIONS]
    if not signs:
        reader.value()
        reader.fail("expected a relation such as '=' or '\\le'")
    if signs[1:]:
        message = "a claim has one relation; make each link of a chain a claim of its own"
        reader.fail(message, reader.tokens[signs[1]])
    reader.position = len(reader.tokens)
    before, sign, after = (
        reader.tokens[: signs[0]],
        reader.tokens[signs[0]],
        reader.tokens[signs[0] + 1 :],
    )
    if not (before and after):
        reader.fail(f"{sign.text} needs a value on each side", sign)
    return app(sign.text, reader.value_of(before), reader.value_of(after))


def _complete(node: Expr, domain: Domain, text: str) -> Expr:
    """Refuse what a document may leave to its reader, but a claim has to say."""
    match node:
        case App("Sum" | "Product" | "Integral", args) if len(args) < 4:
            missing = "this needs a lower and an upper limit"
        case App("E" | "Var" | "Cov") if not node.names & domain.random:
            missing = "say which variables are random, as in the condition 'X random'"
        case Call(name) if name not in domain.functions:
            missing = f"{name} is not a known function; declare '{name}: R -> R'"
        case _:
            return node
    raise InputError(missing, text, node.span and node.span[0])
