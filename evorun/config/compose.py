"""Composing conf/ with Hydra, under the user's layer."""

import re
from functools import cache
from typing import Any

import hydra
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from evorun import registry
from evorun.config.layers import CHOICE_GROUPS, Layer, choice, layer_of, merged, section
from evorun.errors import InputError
from evorun.settings import leaves
from evorun.user_code import file_and_name

# Each interpolation can double the text that the next one copies.
MAX_INTERPOLATIONS = 24
_OPENING = re.compile(r"(\\*)\$\{([\w.]+\})?")


@cache
def _packaged(choices: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    plugin_packages = ",".join(f"pkg://{name}" for name in registry.config_packages()[1:])
    overrides = [f"hydra.searchpath=[{plugin_packages}]", *(f"{g}={name}" for g, name in choices)]
    with hydra.initialize_config_module("evorun.conf", version_base="1.3"):
        config: Any = OmegaConf.to_container(hydra.compose("config", overrides))
    for group, _ in choices:
        section(config, group).pop("plugin", None)
    return dict(config)


def _interpolated(config: Layer) -> Layer:
    texts = [(key, text) for key, value in leaves(config) for text in _texts_in(value)]
    openings = [(key, *found) for key, text in texts for found in _OPENING.findall(text)]
    if not openings:
        return config
    live = [
        (key, reference) for key, backslashes, reference in openings if len(backslashes) % 2 == 0
    ]
    for key, reference in live:
        # A resolver such as oc.env would copy secrets into the saved config.
        if not reference:
            raise InputError(f"{key}: only another key can be interpolated, as in ${{seed}}.")
    if len(live) > MAX_INTERPOLATIONS:
        raise InputError(f"The config has more than the limit of {MAX_INTERPOLATIONS} ${{...}}.")
    try:
        resolved: Any = OmegaConf.to_container(OmegaConf.create(config), resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}.") from error
    return dict(resolved)


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _texts_in(item)]
    return [value] if isinstance(value, str) else []


def compose(layer: Layer) -> Layer:
    choices = tuple((group, name) for group in CHOICE_GROUPS if (name := choice(layer, group)))
    # A plug-in in a Python file has no config for Hydra to compose.
    choices = tuple((group, name) for group, name in choices if not file_and_name(name))
    for group, name in choices:
        registry.config_file(group, name)
    config = layer_of(merged(_packaged(choices), layer))
    section(config, "termination").pop("name", None)
    return _interpolated(config)
