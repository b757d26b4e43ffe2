"""Walk through a document in order, turning each relation sign into a question or a verdict."""

from dataclasses import dataclass, replace

from derive.documents import prose
from derive.documents.definitions import Definition
from derive.documents.facts import Context, Fact
from derive.documents.formulas import Formula
from derive.documents.lessons import conditions, lessons
from derive.documents.questions import Question, Role
from derive.documents.roles import Meaning, Setting, meaning
from derive.documents.sides import Chain, read_chains
from derive.documents.sources import Document
from derive.errors import InputError
from derive.language.claim import read_domain
from derive.language.expression import Expr
from derive.verify import Result, given, unchecked

_SWITCHES = ("ignore", "identity", "off", "on")
_NO_CLAIMS = (r"\sim", r"\to", r"\mapsto", r"\gets", r"\perp", r"\subset", r"\subseteq", r"\notin")
_MAX_OPEN = 30


@dataclass
class Relation:
    """One relation sign. `otherwise` is its verdict, unless the question is answered."""

    formula: Formula
    line: int
    text: str
    question: Question | None = None
    otherwise: Result | None = None


def relations(document: Document) -> list[Relation]:
    """Every relation of the document. A comment that makes no sense joins its problems."""
    walker, formulas = _Walker(), document.formulas
    following = [*(formula.prose for formula in formulas[1:]), document.ending]
    is_off = False
    for formula, chains, after in zip(formulas, read_chains(formulas), following, strict=False):
        walker.listen(formula)
        switches = _obey(formula, walker.context, document)
        is_off = "off" in switches or (is_off and "on" not in switches)
        if is_off or "ignore" in switches:
            continue
        if isinstance(chains, InputError):
            text = " ".join(formula.text.split())[:80]
            result = unchecked(text, f"not read: {chains.message}")
            walker.relations.append(Relation(formula, formula.line, text, otherwise=result))
            continue
        for chain in chains:
            is_first = chain is chains[0]
            walker.read(chain, walker.setting(formula, chain, is_first, after, switches))
    return walker.relations


def _obey(formula: Formula, context: Context, document: Document) -> set[str]:
    """Take up the `where` comments, and return the others."""
    for directive in formula.directives:
        keyword, _, rest = directive.text.partition(" ")
        try:
            if keyword == "where":
                for condition in read_domain(rest).conditions:
                    context.add(condition)
            elif directive.text not in _SWITCHES:
                known = ", ".join(_SWITCHES)
                raise InputError(f"unknown comment {directive.text!r}; use where, {known}")
        except InputError as error:
            cell = f" cell {formula.cell}" if formula.cell else ""
            document.problems.append(f"{formula.file}{cell}:{directive.line}: {error.message}")
    return {directive.text for directive in formula.directives}


class _Walker:
    def __init__(self) -> None:
        self.context, self.section = Context(), Context()  # since the start, and the last heading
        self.relations: list[Relation] = []
        self.open: list[Relation] = []  # those that a "where ..." may still add to
        self.theorems: dict[Expr, tuple[Relation, Definition]] = {}
        self.sentence = self.lead = ""  # the sentence so far, and its last words
        self.part, self.has_ended = prose.Part.OTHER, False

    def listen(self, formula: Formula) -> None:
        """Take in the prose that leads up to a formula."""
        words, has_heading = prose.last_sentence(formula.prose), prose.has_heading(formula.prose)
        is_new = self.has_ended or has_heading or prose.ends_sentence(formula.prose)
        # In "let a = 1 and b = 2", the second formula shares the words of the first.
        self.lead = (
            self.lead if prose.only_joins(words) and not (is_new or formula.is_display) else words
        )
        self.sentence = words if is_new else (self.sentence + words)[-400:]
        self.part = prose.part_after(formula.prose, self.part)
        self.has_ended = formula.text.rstrip().endswith(".")
        if has_heading:
            self.context.section_start = self.context.clock + 1
            self.section = Context()
        if is_new or (formula.is_display and prose.latest_cue(self.lead) is not prose.SUPPOSING):
            self.open = []

    def setting(
        self, formula: Formula, chain: Chain, is_first: bool, after: str, switches: set[str]
    ) -> Setting:
        own_words = " ".join(word for word in chain.joint.split() if word[0] != "\\")
        shares_lead = is_first or not (chain.is_row or chain.follows_arrow)
        cue = prose.latest_cue(own_words) or (prose.latest_cue(self.lead) if shares_lead else None)
        if cue is None and is_first and prose.latest_cue(self.sentence) is prose.CONCLUDING:
            cue = prose.CONCLUDING
        rest = "" if self.has_ended else prose.first_sentence(after)
        doubtful = prose.DOUBTFUL.search(f"{self.sentence} {rest}") or prose.RETRACTING.match(after)
        return Setting(
            formula,
            is_supposed=cue is prose.SUPPOSING,
            is_concluded=cue is prose.CONCLUDING or chain.follows_arrow,
            is_stated=self.part is prose.Part.THEOREM,
            in_proof=self.part is prose.Part.PROOF,
            is_cited=bool(prose.CITING.search(self.lead)),
            sets_to_zero=bool(prose.SETTING_TO_ZERO.search(self.sentence)),
            doubt=f'the text says "{doubtful[0].split()[-1]}"' if doubtful else "",
            insisted="identity" in switches,
        )

    def read(self, chain: Chain, setting: Setting) -> None:
        self.section.clock = self.context.clock = self.context.clock + 1
        assumed = None if setting.insisted else conditions(chain)
        new = []
        for position, sign in enumerate(chain.signs):
            if sign.text not in _NO_CLAIMS:
                is_condition = assumed is not None
                found = Meaning(given="a condition")
                found = found if is_condition else meaning(chain, position, setting, self.context)
                new.append(self._relation(chain, position, setting, found))
        for fact in lessons(chain, setting, self.context) if assumed is None else assumed:
            self.context.add(fact)
            self.section.add(fact)
            if setting.is_supposed or assumed is not None:
                self._add_afterthought(fact)
            if isinstance(fact, Definition) and new:
                self._match_theorem(fact, new, setting)
        self.relations += new
        self.open = [*self.open, *new][-_MAX_OPEN:]

    def _relation(self, chain: Chain, position: int, setting: Setting, found: Meaning) -> Relation:
        sign, formula = chain.signs[position], setting.formula
        left, right = chain.sides[position : position + 2]
        text = " ".join(f"{left} {formula.text[sign.start : sign.end]} {right}".split())
        relation = Relation(formula, formula.line_at(sign.start), text)
        if found.question:
            question = replace(found.question, hedge=setting.doubt, clock=self.context.clock)
            facts, nearby = self.context.about(question.sides), self.section.about(question.sides)
            relation.question = replace(question, facts=facts, nearby=nearby)
        if found.given or found.unread:
            relation.otherwise = (
                given(text, found.given) if found.given else unchecked(text, found.unread)
            )
        return relation

    def _add_afterthought(self, fact: Fact) -> None:
        """What a sentence goes on to suppose bears on it; what it concludes does not."""
        for relation in self.open:
            if question := relation.question:
                facts, nearby = question.facts.followed_by(fact), question.nearby.followed_by(fact)
                relation.question = replace(question, facts=facts, nearby=nearby)

    def _match_theorem(self, definition: Definition, new: list[Relation], setting: Setting) -> None:
        """*A theorem is checked against the last line of its proof.*"""
        name, value = definition.left, definition.value
        if definition.is_stated and not definition.is_reversed:
            if len(new) == 1 and new[0].question is None:
                self.theorems[name] = new[0], definition
        elif name in self.theorems and not setting.is_supposed:
            relation, stated = self.theorems[name]
            relation.question = None
            if value and stated.value and stated.clock >= self.context.section_start:
                facts = self.context.about((value, stated.value)).without(name)
                question = Question(value, "=", stated.value, Role.RESTATED, clock=definition.clock)
                relation.question = replace(question, facts=facts, nearby=facts)
