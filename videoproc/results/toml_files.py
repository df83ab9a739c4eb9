"""TOML files of options, as people type them."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.results.typed import text_of, word

_KIND_NAMES = {
    list: "a list of texts in quotes",
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
}


def read_options(path: Path, kinds: dict[str, tuple[type, ...]]) -> dict[str, Any]:
    """Return a TOML file's options, which must be among those named and of their kinds."""
    try:
        given = tomllib.loads(text := text_of(path))
    except tomllib.TOMLDecodeError as error:
        hint = "text goes in quotes, and in single quotes if it has backslashes"
        raise UsageError(f"{path}: not valid TOML: {error}; {hint}") from error
    options = {}
    for key, value in given.items():
        before = re.split(rf"(?m)^[ \t\[\"']*{re.escape(key)}\b", text)[0]
        place = f"{path}, line {before.count(chr(10)) + 1}"
        if (name := word(key)) not in kinds:
            close = get_close_matches(name, kinds, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the options are {', '.join(kinds)}"
            raise UsageError(f"{place}: unknown option {key}; {hint}")
        if name in options:
            raise UsageError(f"{place}: {name} is given twice")
        if int in kinds[name] and str not in kinds[name] and str(value).strip().isdecimal():
            value = int(value)
        if type(value) not in kinds[name] or (type(value) is list and {*map(type, value)} - {str}):
            raise UsageError(f"{place}: {key} must be {_KIND_NAMES[kinds[name][0]]}")
        options[name] = value
    return options
