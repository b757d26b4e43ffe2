"""Random identities and near-identities, with random domains. A seed gives one case."""

import ast
import re
from dataclasses import dataclass
from random import Random

from tests.soundness.laws import LAWS

_SCALARS = """@ + @; @ - @; @*@; @*@; @/@; -@; @**2; @**3; 1/@; 2*@; @ + 1; 1 - @; exp(@); log(@);
    sqrt(@); Abs(@); sin(@); cos(@); tanh(@); sigmoid(@); atan(@); Max(@, @); sign(@); erf(@)"""
_POSITIVES = "exp(@); 1 + @**2; sigmoid(@); softplus(@); 2 + sin(@); cosh(@); Abs(@) + 1/2; 2"
_MATRICES = "@ + @; @ - @; @ AT @; @ AT @; @.T; @.T; inv(@); x*@; @*@; @ + eye(d); diag(z)"
_VECTORS = "@ + @; @ - @; A AT @; @ AT B; x*@; @*@; sigmoid(@); exp(@)"
_RANDOMS = "@ + @; @ - @; @*@; @**2; x*@; @ + 1; @ - E[@]; exp(@)"
_CONDITIONS = """@ > 0; @ > 0; @ < 0; @ >= 0; @ <= 0; @ != 0; 0 < @ < 1; 0 <= @ <= 1; -1 < @ < 1;
    @ > 1; @ >= 2; @ < -1; @ in {0, 1}; @ in {-1, 1}; @ in Z; x < y; x >= y; x*y > 0; x + y < 0;
    @**2 > 1; Abs(@) < 1/2; exp(@) < 0; 1 <= @ <= 1"""
_CONTEXTS = "@ + {c}; {c}*@; @/{p}; exp(@); @**2; Abs(@); -@; 1/@; log(@); Max(@, {c})"
_DECLARATIONS = {
    "A": ["A in R^(d,d)"], "B": ["B in R^(d,d)", "B in Sym(d)"], "S": ["S in SPD(d)"],
    "w": ["w in R^d"], "z": ["z in R^d"], "X": ["X random"], "W": ["W random"],
    "Y": ["Y random", "X independent of Y", "X independent of Y ;; X independent of W"],
    "u": ["", "u[i] > 0", "u[i] != 0", "u[i] in {-1, 1}"], "v": ["", "v[i] > 0", "v[i] <= 0"],
    "n": ["", "", "n >= 0", "n >= 3"],
}  # fmt: skip
_SWAPS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.USub: ast.UAdd,
    "x": "y", "y": "x", "A": "B", "B": "A", "u": "v", "X": "Y", "Y": "W", "sin": "cos",
    "Max": "Min", "exp": "cosh", "Abs": "sign", "sigmoid": "tanh",
}  # fmt: skip


@dataclass(frozen=True)
class Case:
    topic: str
    left: str
    relation: str
    right: str
    where: tuple[str, ...]

    @property
    def claim(self) -> str:
        return f"{self.left} {self.relation} {self.right}"

    def __str__(self):
        return " ;; ".join((self.claim, *self.where))


def _options(text):
    return [option.strip() for option in text.split(";")]


def _grown(rng, forms, leaves, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(leaves)
    form = rng.choice(_options(forms))
    filled = re.sub("@", lambda _: _grown(rng, forms, leaves, depth - 1), form)
    return f"({filled})"


def _holes(rng, depth):
    def scalar(depth):
        return _grown(rng, _SCALARS, ["x", "x", "x", "y", "y", "y", "2", "(1/2)"], depth)

    return {
        **{name: scalar(depth) for name in "abc"},
        **{
            n: f"({rng.choice(_options(_POSITIVES)).replace('@', scalar(depth - 1))})" for n in "pq"
        },
        **{name: _grown(rng, _SCALARS, ["u[i]", "u[i]", "v[i]", "i", "x"], 1) for name in "gh"},
        **{name: _grown(rng, _MATRICES, ["A", "B", "S"], depth) for name in "MN"},
        **{name: _grown(rng, _VECTORS, ["w", "z"], 1) for name in "rs"},
        **{name: _grown(rng, _RANDOMS, ["X", "Y", "W"], 1) for name in "UV"},
        "k": rng.choice("1223"),
        "m": rng.choice(["(1/2)", "(-1)", "(3/2)", "(1/3)", "(-1/2)", "2"]),
    }


def _slipped(rng, side):
    """One small edit, of the kind that people make."""
    tree = ast.parse(side, mode="eval")
    nodes = list(ast.walk(tree))
    calls = [n for n in nodes if isinstance(n, ast.Call) and n.func.id.startswith(("diff", "arg"))]
    fixed = {id(call.args[-1]) for call in calls}
    for node in rng.sample(nodes, len(nodes)):
        match node:
            case ast.BinOp(op=ast.MatMult()):
                node.left, node.right = node.right, node.left
            case ast.BinOp(op=op) | ast.UnaryOp(op=op) if type(op) in _SWAPS:
                node.op = _SWAPS[type(op)]()
            case ast.Name(id=name) if name in _SWAPS and id(node) not in fixed:
                node.id = _SWAPS[name]
            case ast.Constant(value=value) if type(value) is int and id(node) not in fixed:
                node.value = value + 1 if rng.random() < 0.5 else max(0, value - 1)
            case _:
                continue
        break
    return ast.unparse(tree)


def _split(claim):
    depth = 0
    for position, character in enumerate(claim):
        depth += (character in "([") - (character in ")]")
        if not depth and (sign := re.match(r" (=|!=|<=|>=|<|>) ", claim[position:])):
            return claim[:position], sign[1], claim[position + len(sign[0]) :]
    raise ValueError(claim)


def generate(seed):
    rng = Random(seed)
    topic = rng.choice(list(LAWS))
    holes = _holes(rng, 1 if topic == "integrals and limits" else rng.choice((1, 1, 2)))
    law = rng.choice(LAWS[topic].strip().splitlines()).format(**holes).replace("AT", "@")
    claim, *where = (part.strip() for part in law.split(";;"))
    left, relation, right = _split(claim)
    is_plain = topic not in {"optima", "arrays", "derivatives", "integrals and limits"}
    if is_plain and rng.random() < 0.25:
        context = rng.choice(_options(_CONTEXTS)).format(**holes)
        left, right = (context.replace("@", f"({side})") for side in (left, right))
    match rng.randrange(12):
        case 0 | 1:
            right = _slipped(rng, right)
        case 2:
            left = _slipped(rng, left)
        case 3 if topic != "optima":
            relation = rng.choice(["=", "!=", "<=", ">=", "<", ">"])
        case 4 if topic != "optima":
            right += rng.choice([" + 10**(-9)", " + Max(x - 45, 0)", " + KroneckerDelta(x, 3/2)"])
    names = set(re.findall(r"[A-Za-z]+", f"{left} {right} {' '.join(where)}"))
    names |= {"A"} if "d" in names else set()
    for name, options in _DECLARATIONS.items():
        where += filter(None, rng.choice(options).split(" ;; ")) if name in names else ()
    for name in sorted(names & {"x", "y"}):
        count = rng.choice((0, 0, 1, 1, 1, 1, 1, 2))
        where += [rng.choice(_options(_CONDITIONS)).replace("@", name) for _ in range(count)]
    return Case(topic, left, relation, right, tuple(dict.fromkeys(where)))
