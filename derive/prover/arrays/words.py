"""Polynomials in matrices that do not commute, and rewriting them by known relations.

A relation becomes a rule that replaces its heaviest word. Where two rules overlap, the two ways
to rewrite the overlap give a new relation (Buchberger's completion). Every rule thus follows from
the relations given, by multiplying and adding. No word is ever cancelled, and a scalar is only
divided by once it is shown not to be zero.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, product

from derive.language.expression import ONE, ZERO, Expr, Num, app
from derive.prover.arrays.scalars import Scalars

MAX_RULES = 120
MAX_TERMS = 400
MAX_STEPS = 40_000

Word = tuple[int, ...]
MINUS_ONE = Num(-ONE.value)


class TooLarge(Exception):
    """The rewriting has used up its steps."""


@dataclass(frozen=True)
class Letter:
    """A matrix. A vector is a column."""

    rows: Expr
    columns: Expr
    transpose: int
    weight: int
    diagonal: bool


@dataclass(frozen=True)
class Matrix:
    """A sum of words with scalar coefficients. The empty word is the identity."""

    rows: Expr
    columns: Expr
    terms: tuple[tuple[Word, Expr], ...]  # heaviest first


def identity(size: Expr) -> Matrix:
    return Matrix(size, size, (((), ONE),))


class Words:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars = scalars
        self.letters: list[Letter] = []
        self.rules: dict[Word, Matrix] = {}
        self.loops: dict[Word, Matrix] = {}  # the 1 x 1 words, each with the scalar that names it
        self.waiting: list[Matrix] = []
        self.overlapped: set[tuple[Word, Word]] = set()
        self.steps = 0

    def letter(
        self, rows: Expr, columns: Expr, *, symmetric: bool, diagonal: bool = False, weight: int = 1
    ) -> int:
        """A new letter, and its transpose with it."""
        new = len(self.letters)
        self.letters.append(Letter(rows, columns, new + (not symmetric), weight, diagonal))
        if not symmetric:
            self.letters.append(Letter(columns, rows, new, weight, diagonal))
        if diagonal:
            for old, other in enumerate(self.letters[:new]):
                if other.diagonal and other.rows == rows:
                    self.rules[new, old] = self.word((old, new))
        return new

    def order(self, word: Word) -> tuple[int, Word]:
        return sum(self.letters[letter].weight for letter in word), word

    def reversed(self, word: Word) -> Word:
        return tuple(self.letters[letter].transpose for letter in word[::-1])

    def word(self, word: Word, size: Expr = ONE) -> Matrix:
        if not word:
            return identity(size)
        return Matrix(self.letters[word[0]].rows, self.letters[word[-1]].columns, ((word, ONE),))

    # Arithmetic. Every result is reduced.

    def add(self, *parts: Matrix) -> Matrix:
        return self._reduced(parts[0], chain.from_iterable(part.terms for part in parts))

    def scale(self, factor: Expr, matrix: Matrix) -> Matrix:
        return self._reduced(matrix, ((w, self.scalars.times(factor, c)) for w, c in matrix.terms))

    def subtract(self, left: Matrix, right: Matrix) -> Matrix:
        return self.add(left, self.scale(MINUS_ONE, right))

    def multiply(self, first: Matrix, *rest: Matrix) -> Matrix:
        for second in rest:
            pairs = product(first.terms, second.terms)
            terms = ((u + v, self.scalars.times(a, b)) for (u, a), (v, b) in pairs)
            first = self._reduced(Matrix(first.rows, second.columns, ()), terms)
        return first

    def transpose(self, matrix: Matrix) -> Matrix:
        terms = ((self.reversed(word), factor) for word, factor in matrix.terms)
        return self._reduced(Matrix(matrix.columns, matrix.rows, ()), terms)

    def _reduced(self, like: Matrix, terms: Iterable[tuple[Word, Expr]]) -> Matrix:
        waiting: dict[tuple[int, Word], Expr] = {}
        done: list[tuple[Word, Expr]] = []
        while True:
            for word, factor in terms:
                self.steps += 1
                key = self.order(word)
                waiting[key] = self.scalars.plus(waiting.get(key, ZERO), factor)
                if self.steps > MAX_STEPS or len(waiting) > MAX_TERMS:
                    raise TooLarge
            if not waiting:
                return Matrix(like.rows, like.columns, tuple(done))
            key = max(waiting)
            word, factor, terms = key[1], waiting.pop(key), ()
            if factor == ZERO:
                continue
            if (rewritten := self._rewritten(word)) is None:
                done.append((word, factor))
            else:
                terms = [(new, self.scalars.times(factor, c)) for new, c in rewritten]

    def _rewritten(self, word: Word) -> list[tuple[Word, Expr]] | None:
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                if rule := self.rules.get(word[start:end]):
                    return [(word[:start] + new + word[end:], c) for new, c in rule.terms]
        opened = None
        for place, letter in enumerate(word):
            if self.letters[letter].rows == ONE:
                opened = place
            if self.letters[letter].columns == ONE and opened is not None:
                loop = word[opened : place + 1]
                return [(word[:opened] + word[place + 1 :], self._trace(loop, ONE))]
        return None

    # Traces

    def trace(self, matrix: Matrix) -> Expr:
        total: Expr = ZERO
        for word, factor in matrix.terms:
            term = self.scalars.times(factor, self._trace(word, matrix.rows))
            total = self.scalars.plus(total, term)
        return total

    def _trace(self, word: Word, size: Expr) -> Expr:
        if not word:
            return size
        least = self.least_turn(word)
        if (lighter := self.lighter_turn(least)) is not None:
            return self.trace(lighter)
        name = self.scalars.atom(("trace", least))
        if self.letters[least[0]].rows == ONE:
            self.loops[least] = self.loops[self.reversed(least)] = Matrix(ONE, ONE, (((), name),))
        return name

    def _turns(self, word: Word) -> list[Word]:
        """The words with the same trace and the same eigenvalues other than zero."""
        turns = [w[k:] + w[:k] for w in (word, self.reversed(word)) for k in range(len(w))]
        return [turn for turn in turns if self.letters[turn[0]].rows == ONE] or turns

    def least_turn(self, word: Word) -> Word:
        return min(self._turns(word), default=word)

    def lighter_turn(self, word: Word) -> Matrix | None:
        """A turn of the word that a rule makes lighter, however its terms are turned."""
        for turn in sorted(set(self._turns(word))):
            spans = ((i, j) for i in range(len(turn)) for j in range(i + 1, len(turn) + 1))
            for start, end in spans:
                if rule := self.rules.get(turn[start:end]):
                    terms = tuple((turn[:start] + w + turn[end:], c) for w, c in rule.terms)
                    if all(self.order(self.least_turn(w)) < self.order(word) for w, _ in terms):
                        size = self.letters[turn[0]].rows
                        return Matrix(size, size, terms)
        return None

    # Relations

    def equate(self, left: Matrix, right: Matrix) -> None:
        """Learn that two matrices are equal."""
        difference = self.subtract(left, right)
        self._learn(difference)
        self._learn(self.transpose(difference))

    def _learn(self, zero: Matrix) -> None:
        relations = [zero]
        while relations:
            zero = self.add(relations.pop())
            if not zero.terms:
                continue
            (lead, factor), *rest = zero.terms
            if not lead:
                self.scalars.assume(app("=", factor, 0))
            if not lead or not self.scalars.is_nonzero(factor):
                continue
            ratio = self.scalars.over(MINUS_ONE, factor)
            for old in [old for old in self.rules if _contains(old, lead)]:
                rule = self.rules.pop(old)
                relations.append(Matrix(rule.rows, rule.columns, ((old, MINUS_ONE), *rule.terms)))
            self.rules[lead] = self.scale(ratio, Matrix(zero.rows, zero.columns, tuple(rest)))

    def complete(self) -> bool:
        """Learn from the overlaps of the present rules. False if they teach nothing."""
        before = set(self.rules)
        known = {**self.loops, **self.rules}
        pairs = [pair for pair in product(known, known) if pair not in self.overlapped]
        self.overlapped.update(pairs)
        overlaps = [(a + b[k:], a, b) for a, b in pairs for k in _shared(a, b)]
        named = dict(self.loops)
        for word, first, second in sorted(overlaps, key=lambda overlap: self.order(overlap[0])):
            if len(self.rules) < MAX_RULES:
                one = [(w + word[len(first) :], c) for w, c in known[first].terms]
                other = [(word[: -len(second)] + w, c) for w, c in known[second].terms]
                like = self.word(word)
                self._learn(self.subtract(self._reduced(like, one), self._reduced(like, other)))
        self.loops = named  # scalars that only an overlap names would lead to ever more
        return set(self.rules) != before


def _contains(word: Word, part: Word) -> bool:
    return any(word[k : k + len(part)] == part for k in range(len(word)))


def _shared(first: Word, second: Word) -> Iterator[int]:
    """The lengths at which one word ends as the other begins."""
    return (k for k in range(1, min(len(first), len(second))) if first[-k:] == second[:k])
