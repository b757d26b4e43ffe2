"""What LaTeX's commands mean: the tables that the reader works from."""

from derive.language.functions import SPELLINGS
from derive.language.tokens import GREEK


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _spelled(table: dict[str, str]) -> dict[str, str]:
    """Turn `meaning: "spelling spelling"` into `spelling: meaning`."""
    return {one: meaning for meaning, several in table.items() for one in several.split()}


LETTERS = {f"\\{name}": name for name in (*GREEK, "ell", "hbar", "varepsilon", "varphi")} | {
    f"\\var{name}": f"var{name}" for name in ("theta", "rho", "sigma", "kappa", "pi")
}

# Operator names, with or without their backslash, and the heads that they stand for.
FUNCTIONS = {
    name: head
    for name, head in SPELLINGS.items()
    if name not in {*GREEK, "inv", "eye", "norm", "total", "sqrt"}
} | {"tr": "trace", "Tr": "trace", "lg": "log10"}
MOMENTS = {"E": "E", "E_bb": "E", "Var": "Var", "var": "Var", "V_bb": "Var"} | dict.fromkeys(
    ("Cov", "cov"), "Cov"
)
OPERATORS = frozenset({"argmax", "argmin", "arg", "lim", "sup", "inf"})

SYNONYMS = _spelled({
    "-": "− –",
    "*": r"\cdot \ast \centerdot \cdotp · ⋅ ∗ \*",
    r"\times": "×",
    "/": r"\div ÷",
    "<": r"\lt &lt;",
    ">": r"\gt &gt;",
    "&": "&amp;",
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
    ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
    "!=": r"\ne \neq ≠",
    "=": "== ＝",
    ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq \eqdef \equiv ≡ ≔ ≜",
    "=:": r"\eqqcolon",
    r"\approx": r"\simeq \cong \approxeq ≈",
    r"\gets": r"\leftarrow \longleftarrow ←",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\implies": r"\Rightarrow \Longrightarrow \therefore ⇒ ⟹ ∴",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
    r"\in": "∈",
    r"\infty": "∞",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\int": "∫",
    r"\partial": "∂",
    r"\nabla": r"\triangledown \bigtriangledown ∇",
    r"\sqrt": "√",
    r"\top": r"\intercal ⊤",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \vdots ... … ⋯",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\quad": r"\qquad",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "(": "（",
    ")": "）",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "|": r"\vert ∣",
    r"\|": r"\Vert \parallel || ‖",
    "'": r"\prime \' ′ ’",
    "_": r"\_",
    ",": "， 、",
    ";": "；",
    ":": r"\colon ：",
    ".": "。",
    "\\\\": r"\cr \newline",
})  # fmt: skip

RELATIONS = frozenset({"=", "!=", "<", "<=", ">", ">=", ":=", "=:"}) | _commands(
    "approx gets to in notin sim propto ll gg succ succeq prec preceq subset subseteq perp mapsto"
)
BRACKETS = {
    "(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor", r"\lceil": r"\rceil",
}  # fmt: skip
SIDED_BARS = {
    r"\lvert": ("|", "open"), r"\rvert": ("|", "close"),
    r"\lVert": (r"\|", "open"), r"\rVert": (r"\|", "close"),
}  # fmt: skip

SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | _commands("left right middle")
INVISIBLE = frozenset({"~", "\\ ", "\\\n", "\u200b", "\ufeff"}) | _commands(
    ", ; : ! > limits nolimits displaystyle textstyle scriptstyle nonumber notag thinspace enspace "
    "space small large Large normalsize footnotesize hfill qedhere allowbreak displaybreak strut "
    "mathstrut smallskip medskip mathop mathrel mathbin"
)
# Commands that vanish with their argument.
ANNOTATIONS = _commands("label tag hspace vspace phantom hphantom vphantom color noalign")

TEXT = _commands("text textrm textnormal textit textsf texttt textsc mbox hbox intertext")
UPRIGHT = _commands("mathrm operatorname mathit mathsf mathtt mathnormal")
BOLD = _commands("mathbf boldsymbol bm pmb vec textbf bold overrightarrow mathbfit")
SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\it": r"\mathit"}
# An accent or a typeface makes another name: `\hat{y}` is `y_hat`.
ACCENTS = _spelled({
    "hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde",
    "dot": r"\dot", "ddot": r"\ddot", "check": r"\check", "under": r"\underline",
    "cal": r"\mathcal \mathscr", "bb": r"\mathbb \Bbb \mathbbm \mathds", "frak": r"\mathfrak",
})  # fmt: skip

# Shorthand that is so common that documents use it without a definition in sight.
USUAL_MACROS = {
    r"\E": r"\mathbb{E}", r"\R": r"\mathbb{R}", r"\Z": r"\mathbb{Z}", r"\T": r"\top",
    r"\Pr": r"\mathrm{Pr}", r"\Var": r"\mathrm{Var}", r"\Cov": r"\mathrm{Cov}",
    r"\var": r"\mathrm{Var}", r"\cov": r"\mathrm{Cov}", r"\dd": "d", "ℝ": r"\mathbb{R}",
    r"\abs": r"\lvert #1\rvert", r"\norm": r"\lVert #1\rVert", r"\boxed": "#1",
    r"\ensuremath": "#1", r"\textcolor": "#2", r"\cancel": "{#1}", r"\bcancel": "{#1}",
    r"\smash": "{#1}", r"\mathclap": "#1", r"\lefteqn": "#1", r"\substack": "#1",
    "²": "^2", "³": "^3", "ᵀ": "^T",
}  # fmt: skip

# The commands that are looked for in maths that has lost its backslashes.
STRIPPED = frozenset(LETTERS) | _commands(
    "frac dfrac sum prod int sqrt left right cdot cdots ldots times partial nabla infty exp log ln "
    "sin cos tan tanh max min arg lim hat bar tilde vec mathbf mathbb mathrm mathcal boldsymbol "
    "text quad leq geq neq approx sim mid top limits Rightarrow"
)
