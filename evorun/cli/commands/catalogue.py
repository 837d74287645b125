"""evorun list [NAME]"""

from evorun import registry
from evorun.cli.text import aligned
from evorun.errors import InputError, suggest
from evorun.registry import Plugin

LISTED_GROUPS = (*registry.GROUPS, "experiment")


def _fit(plugin: Plugin) -> str:
    if plugin.group == "problem":
        default = plugin.prefers.get("algorithm", registry.GENERAL_ALGORITHM)
        fitting = [algorithm.name for algorithm in registry.algorithms_for(plugin)]
        return "algorithms: " + ", ".join(name + "*" * (name == default) for name in fitting)
    if plugin.group == "encoding":
        return f"{', '.join(plugin.spaces)} as {plugin.genomes[0]}"
    return f"on {', '.join(plugin.genomes) or 'any genome'}"


def _listing(group: str) -> str:
    rows = []
    for name, file in registry.config_files(group).items():
        if group == "experiment":
            first_line = file.read_text(encoding="utf-8").partition("\n")[0]
            rows.append(["", name, first_line.removeprefix("# ")])
        elif group == "problem":
            plugin = registry.find(group, name)
            rows += [["", name, plugin.summary], ["", "", _fit(plugin)]]
        else:
            plugin = registry.find(group, name)
            rows.append(["", name, f"{plugin.summary}; {_fit(plugin)}"])
    return f"{group}=\n{aligned(rows)}\n"


def _settings(group: str, name: str) -> str:
    text = registry.config_file(group, name).read_text(encoding="utf-8")
    if group == "experiment":
        return f"{group}={name}\n{text}"
    plugin = registry.find(group, name)
    # The file's own text, for its comments, from where the plug-in's description ends.
    settings = text.partition("\n\n")[2] or "It has no settings.\n"
    return f"{group}={name}: {plugin.summary}; {_fit(plugin)}\n\n{settings}"


def show_catalogue(word: str | None) -> int:
    if word is None:
        print(*map(_listing, LISTED_GROUPS), sep="\n")
        print("* marks the default. 'evorun list NAME' shows the settings of one.")
        return 0
    names = {name for group in LISTED_GROUPS for name in registry.config_files(group)}
    groups = [
        group
        for group in LISTED_GROUPS
        if word.removesuffix("s") in group.split("/") or word in group.split("/")
    ]
    shown = [*map(_listing, groups)]
    shown += [
        _settings(group, word) for group in LISTED_GROUPS if word in registry.config_files(group)
    ]
    if not shown:
        raise InputError(f"Nothing is called '{word}'. {suggest(word, {*names, *LISTED_GROUPS})}")
    print(*shown, sep="\n", end="")
    return 0
