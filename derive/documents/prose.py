"""What the words around a formula say about it.

Words only ever add or remove confidence, so a language that is missing here costs some findings,
and the mathematics is read all the same.
"""

import re
from enum import Enum, auto


class Part(Enum):
    THEOREM = auto()
    PROOF = auto()
    OTHER = auto()


def _words(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{spaced})\b|{unspaced}", re.IGNORECASE)


# The formula may be wrong on purpose, or may lean on a property that only the prose states.
DOUBTFUL = _words(
    r"mistakes?|mistaken\w*|wrong\w*|incorrect\w*|false|fallacy|tempt\w+|misconception|pitfall"
    r"|naive\w*|not (?:true|hold|equal|valid|the case|the same|always|in general)|n't (?:true|hold)"
    r"|fails?|contradict\w+|absurd|nonsense|bogus|spot the|find the error|prove or disprove"
    r"|idempotent|orthogonal|orthonormal|unitary|diagonal matri\w+"
    r"|commute\w*|centred|centered|modulo|mod|boolean"
    r"|in binary|taylor|linearis\w+|lineariz\w+|roughly|integer division|rounded"
    r"|up to (?:an? |the )?(?:\w+ )?(?:constant|factor|sign|scal\w+)s?|proportional|approximate\w*"
    r"|(?:ignor|dropp?|omitt?|neglect|absorb|discard)(?:ing|ed|s)?|first[- ]order|floating"
    r"|falsch|fehler\w*|faux|fausse|erreur|falso|incorrecto|errado|ошибк\w+|неверн\w+",
    "错误|錯誤|误以为|誤以為|不成立|不等于|矛盾|忽略|省略|近似|正交|誤り|間違",
)
# The formula is put forward, not derived.
SUPPOSING = _words(
    r"let(?!'s| us)|suppose|supposing|assum\w+|defin\w+(?<!definition)|take|set|put|consider"
    r"|denot\w+|write|call|choose|pick|solv(?:e|es)|need|want|requir\w+|such that|subject to"
    r"|satisf\w+|constraints?|conditions?|equations?|instead|updat\w+"
    r"|(?:if|iff|when|whenever|where|with|for|at|since|because|here|given|setting|taking)"
    r"(?=(?:\W+\w+){0,2}\W*$)|sei|seien|setze\w*|soit|posons|sea|seja|пусть",
    "令|设|設|假|定义|定義|记|記|取|若|如果|当|當|其中|满足|滿足|方程|因为|因為|由于|由於|とおく|とする",
)
# The formula follows from what came before.
CONCLUDING = _words(
    r"so|thus|therefore|hence|then|gives?|giving|yields?|yielding|becomes?|get|obtain\w*|have|find"
    r"|follows|implies|simplif\w+|rearrang\w+|reduces?|rewrit\w+|solving(?: for)?|finally|leads?"
    r"|equivalently|also|daher|folgt|ergibt|donc|entonces|portanto|получаем|следовательно",
    "因此|所以|可得|得到|得|则|則|故|即|于是|於是|从而|從而|よって|したがって",
)
RETRACTING = re.compile(
    r"[\s.,]*(?:but |however,? )?(?:this|that|it|which)\b[^.]{0,30}"
    r"\b(?:wrong|false|incorrect|mistake)",
    re.IGNORECASE,
)
SETTING_TO_ZERO = _words(r"zero|vanish\w*|to 0|stationary", "零|为0|為0|等于0")
CITING = _words("identity|identities|recall|the fact that", "恒等式|恆等式")

_HEADING = re.compile(
    r"^#+ |\\(?:sub)*section|\\chapter|^\W*(?:\d+\.\*\*|Example|Exercise|Problem)", re.MULTILINE
)
_PART = re.compile(
    r"(?:^[#*_ ]*|\\begin\{|\\textbf\{)"
    r"(?:(?P<result>theorem|lemma|proposition|corollary|claim|定理)|proof|证明|證明)"
    r"|(?P<end>\\end\{(?:proof|theorem|lemma|proposition|corollary)\})",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？]")
_LINK = re.compile(r"\]\([^)]*\)")
_JOINING = re.compile(r"[\s,;，、]*(?:and|和|与|且|und|et)?[\s,]*")


def last_sentence(prose: str) -> str:
    """The words that lead up to a formula."""
    sentences = _SENTENCE_END.split(_LINK.sub("", prose).rstrip(" \n.。"))
    return sentences[-1]


def first_sentence(prose: str) -> str:
    return _SENTENCE_END.split(_LINK.sub("", prose).lstrip(" \n.,。"))[0]


def ends_sentence(prose: str) -> bool:
    return bool(_SENTENCE_END.search(prose))


def only_joins(prose: str) -> bool:
    return bool(_JOINING.fullmatch(prose))


def latest_cue(words: str) -> re.Pattern[str] | None:
    """Of supposing and concluding, the one that is said last: "setting it to zero *gives*"."""
    cues = [(m.end(), cue) for cue in (CONCLUDING, SUPPOSING) for m in cue.finditer(words)]
    return max(cues, key=lambda cue: cue[0])[1] if cues else None


def has_heading(prose: str) -> bool:
    return bool(_HEADING.search(prose))


def part_after(prose: str, before: Part) -> Part:
    """Whether what follows is a theorem's statement, a proof, or neither."""
    if not (marks := list(_PART.finditer(prose))):
        return Part.OTHER if has_heading(prose) else before
    return Part.OTHER if marks[-1]["end"] else Part.THEOREM if marks[-1]["result"] else Part.PROOF
