"""Rooted tree schemata (Rosca 1997), such as (add * (mul x *)).

`*` is any subtree. `=` is any leaf, or any function of that many operands (Poli and Langdon 1998).
Whether each member matches each schema makes a bit string, which is counted like any other.
"""

import dataclasses
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from evorun.analysis.schema_choice import SchemaSettings
from evorun.analysis.schemata import SchemaTracker
from evorun.compiled import Array, Routine, State, Struct, inline, kernel
from evorun.encodings.bits import Bits
from evorun.engine.interfaces import Algorithm, AlgorithmState, Task
from evorun.engine.population import Population
from evorun.engine.tables import Columns, Observer
from evorun.errors import InputError, suggest
from evorun.gp.genomes.tree_grammar import ROOT, Grammar, subtree_size, symbol_of, tree_of
from evorun.gp.genomes.trees import Trees

# A pattern is symbols in prefix order, with these. Any symbol of arity n is ANY_SYMBOL - n.
ANY_SUBTREE, ANY_SYMBOL = -1, -2
MAX_PATTERNS = 500


class _Matcher(Struct):
    grammar: Grammar
    patterns: Array
    lengths: Array
    trees: Population
    matches: Population


class _MatchingState(State):
    matcher: _Matcher
    count: Routine
    # Kept in checkpoints for the closing rows.
    matches: Population


@inline
def _matches(grammar: Grammar, tree: Array, pattern: Array) -> bool:
    at = ROOT
    for wanted in pattern:
        symbol = symbol_of(tree[at])
        if (
            wanted != ANY_SUBTREE
            and wanted != symbol
            and wanted != ANY_SYMBOL - grammar.arities[symbol]
        ):
            return False
        at += subtree_size(grammar, tree, at) if wanted == ANY_SUBTREE else 1
    return True


@kernel
def _after_generation(state: _MatchingState, generation: int) -> bool:
    matcher = state.matcher
    grammar, matcher.matches.size = matcher.grammar, matcher.trees.size
    for member in range(matcher.trees.size):
        tree = tree_of(grammar, matcher.trees.genomes[member], len(grammar.roots) - 1)
        for schema in range(len(matcher.lengths)):
            pattern = matcher.patterns[schema, : matcher.lengths[schema]]
            matcher.matches.genomes[member, schema] = _matches(grammar, tree, pattern)
    return bool(state.count(generation))


def _word(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _pattern(text: str, trees: Trees) -> list[int]:
    numbers = {_word(symbol.name): number for number, symbol in enumerate(trees.symbols)}
    pattern: list[int] = []
    # For each open bracket, and for the whole: where its function is, and its items so far.
    opened = [[0, 0]]
    for before, word in zip(
        ["", *(words := re.findall(r"[()]|[^\s()]+", text))], words, strict=False
    ):
        if word == ")" and len(opened) > 1 and opened[-1][1]:
            at, items = opened.pop()
            pattern[at] -= (items - 1) * (pattern[at] == ANY_SYMBOL)
            fits = (
                pattern[at] < ANY_SYMBOL
                or trees.grammar.arities[max(0, pattern[at])] == items - 1 > 0
            )
        elif word == ")":
            fits = False
        elif word == "(":
            opened[-1][1] += 1
            opened.append([len(pattern), 0])
            fits = before != "("
        elif word in ("*", "=", *numbers):
            opened[-1][1] += 1
            pattern.append({"*": ANY_SUBTREE, "=": ANY_SYMBOL, **numbers}[word])
            fits = before == "(" or not trees.grammar.arities[max(0, pattern[-1])]
        else:
            raise InputError(f"schemata.patterns: '{word}' is no symbol. {suggest(word, numbers)}")
        if not fits:
            break
    else:
        if opened == [[0, 1]]:
            return pattern
    raise InputError(f"schemata.patterns: {text[:200]} is not a tree such as (add * (mul = *)).")


class _TreeTracker(SchemaTracker):
    descriptions: Columns

    def _describe(self) -> Columns:
        return self.descriptions

    def notes(self) -> list[str]:
        return []


def tree_watcher(
    settings: SchemaSettings, trees: Trees
) -> Callable[[Algorithm, Task, AlgorithmState], Observer]:
    if settings.positions or settings.building_blocks or len(settings.patterns) > MAX_PATTERNS:
        raise InputError(f"On trees, give only schemata.patterns: at most {MAX_PATTERNS}.")
    roots = dict.fromkeys(trees.symbols[number] for number in trees.branches[-1].symbols)
    usual = [f"({_word(root.name)}{' *' * len(root.takes)})" for root in roots if root.takes]
    texts = [" ".join(text.split()) for text in settings.patterns or usual]
    patterns = [_pattern(text, trees) for text in texts]
    lengths = np.array([len(pattern) for pattern in patterns])
    padded = np.array([[*each, *[0] * (lengths.max() - len(each))] for each in patterns])
    as_bits = settings.model_copy(
        update={
            "patterns": ["*" * at + "1" for at in range(len(texts))],
            "every_generation_until": settings.every_generation_until or 1000,
        }
    )

    def watch(algorithm: Algorithm, task: Task, state: AlgorithmState) -> Observer:
        group = state.population
        bits = np.zeros((len(group.genomes), len(texts)), Bits.dtype)
        matches = Population(genomes=bits, costs=group.costs, violations=group.violations)
        bit_task: Any = dataclasses.replace(task, space=Bits(len(texts)))
        tracker = _TreeTracker(as_bits, algorithm.breeding(task, state), bit_task, matches)
        tracker.objections = ["the genomes are trees"]
        tracker.descriptions = {
            "schema": np.array(
                [f'"{text}"'.replace('"=', '" =').encode() for text in texts], object
            ),
            "order": np.array([sum(word >= 0 for word in pattern) for pattern in patterns]),
            "defining_length": np.array(
                [max(0, len(p) - p.count(ANY_SUBTREE) - 1) for p in patterns]
            ),
        }
        matcher = _Matcher(
            grammar=trees.grammar, patterns=padded, lengths=lengths, trees=group, matches=matches
        )
        observer = tracker.observer()
        matching = _MatchingState(
            matcher=matcher, count=observer.after_generation.link(0), matches=matches
        )
        return dataclasses.replace(observer, after_generation=Routine(_after_generation, matching))

    return watch
