"""evorun list [NAME]"""

import textwrap
from collections.abc import Iterable

from evorun import registry
from evorun.errors import InputError, suggest
from evorun.registry import Plugin

LISTED_GROUPS = (*registry.GROUPS, "experiment")
WIDTH = 80
FOOTER = (
    "'evorun list GROUP', as in 'evorun list algorithm', describes each choice in a line. "
    "'evorun list NAME' shows the settings of one, and for a problem every algorithm that fits."
)


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )


def _names(plugins: Iterable[Plugin]) -> str:
    return ", ".join(plugin.name for plugin in plugins)


def _default_algorithm(problem: Plugin) -> str:
    return problem.prefers.get("algorithm", registry.GENERAL_ALGORITHM)


def _is_made_for(problem: Plugin, algorithm: Plugin, plain_genomes: set[str]) -> bool:
    """Not so if it is generic, or needs the problem recoded as another, like a tour as reals."""
    genomes = {encoding.genomes[0] for encoding in registry.encodings_for(problem, algorithm)}
    is_native = bool(genomes & {*problem.spaces} or genomes - plain_genomes)
    return bool(genomes and (algorithm.needs or (algorithm.genomes and is_native)))


def _problems_with_methods() -> str:
    """Problems that have the same methods are listed together."""
    encodings, algorithms = registry.plugins("encoding"), registry.plugins("algorithm")
    plain_genomes = {each.genomes[0] for each in encodings if each.genomes == each.spaces}
    alike: dict[str, list[Plugin]] = {}
    for problem in registry.plugins("problem"):
        default = _default_algorithm(problem)
        made = [a.name for a in algorithms if _is_made_for(problem, a, plain_genomes)]
        methods = ", ".join([f"{default} (default)", *(name for name in made if name != default)])
        alike.setdefault(methods, []).append(problem)
    lines = ["problem=  each with its default algorithm, and the others that are made for it"]
    for methods, problems in alike.items():
        lines += [_wrapped(_names(problems), "  ", "  "), _wrapped(methods, " " * 6, " " * 6)]
    generic = _names(each for each in algorithms if not (each.genomes or each.needs))
    return "\n".join([*lines, _wrapped(f"Not tied to any kind of genome: {generic}.", "  ", "  ")])


def _overview() -> str:
    others = [
        _wrapped(", ".join(registry.config_files(group)), f"{group}=  ", "  ")
        for group in LISTED_GROUPS
        if group != "problem"
    ]
    return "\n".join([_problems_with_methods(), "", *others, "", _wrapped(FOOTER)])


def _description(group: str, name: str) -> str:
    if group == "experiment":
        text = registry.config_file(group, name).read_text(encoding="utf-8")
        return text.partition("\n")[0].removeprefix("# ")
    plugin = registry.find(group, name)
    if group == "problem":
        return plugin.summary
    if group == "encoding":
        return f"{plugin.summary}; {', '.join(plugin.spaces)} as {plugin.genomes[0]}"
    return f"{plugin.summary}; on {', '.join(plugin.genomes) or 'any genome'}"


def _group_listing(group: str) -> str:
    names = registry.config_files(group)
    indent = 4 + max(map(len, names))
    rows = (_wrapped(_description(group, n), f"  {n}".ljust(indent), " " * indent) for n in names)
    return "\n".join([f"{group}=", *rows])


def _with_comments_wrapped(text: str) -> str:
    """A comment that does not fit beside its setting goes above it."""
    lines = []
    for line in text.splitlines():
        setting, _, comment = f"  {line}".partition("  # ")
        if len(line) <= WIDTH or not comment:
            lines.append(line)
        else:
            lines += filter(None, [_wrapped(comment, "# ", "# "), setting[2:]])
    return "\n".join(lines)


def _details(group: str, name: str) -> str:
    text = registry.config_file(group, name).read_text(encoding="utf-8")
    if group == "experiment":
        return f"{group}={name}\n{_with_comments_wrapped(text)}"
    lines = [f"{group}={name}: {_description(group, name)}"]
    if group == "problem":
        problem = registry.find(group, name)
        lines.append(f"The usual default algorithm is {_default_algorithm(problem)}.")
        lines.append(f"Algorithms that fit: {_names(registry.algorithms_for(problem))}.")
    # The file's own text, for its comments, from where the plug-in's description ends.
    settings = _with_comments_wrapped(text.partition("\n\n")[2]) or "It has no settings."
    return "\n".join([*(_wrapped(line, later="  ") for line in lines), "", settings])


def show_catalogue(word: str | None) -> int:
    if not word:
        print(_overview())
        return 0
    shown = [
        _group_listing(group)
        for group in LISTED_GROUPS
        if {word, word.removesuffix("s")} & {group, *group.split("/")}
    ]
    shown += [
        _details(group, word) for group in LISTED_GROUPS if word in registry.config_files(group)
    ]
    if not shown:
        names = {name for group in LISTED_GROUPS for name in registry.config_files(group)}
        raise InputError(f"Nothing is called '{word}'. {suggest(word, {*names, *LISTED_GROUPS})}")
    print(*shown, sep="\n\n")
    return 0
