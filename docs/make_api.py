"""Prints api.md from the docstrings. Run: python docs/make_api.py > docs/api.md"""

import inspect

import sklaffect
from sklaffect._utils.params import InheritedParams, defaults, keywords


def summary(thing):
    return " ".join(inspect.getdoc(thing).split("\n\n")[0].split()).replace("|", r"\|")


def row(name, thing):
    if isinstance(thing, type) and issubclass(thing, Exception):
        return f"| `{name}` | {summary(thing)} | |"
    inherits = isinstance(thing, type) and issubclass(thing, InheritedParams)
    own = keywords(thing if inspect.isclass(thing) or inspect.isfunction(thing) else type(thing))
    more = ", and those of its bases" if inherits and own and defaults(thing).keys() - own.keys() else ""
    return f"| `{name}` | {summary(thing)} | {', '.join(own)}{more} |"


def reference():
    lines = ["# API reference", "", "`help(name)` gives each one's parameters, defaults and attributes in full."]
    for module in (getattr(sklaffect, name) for name in sklaffect._SUBMODULES):
        lines += ["", f"## {module.__name__}", "", summary(module), "", "| Name | Job | Parameters |", "|---|---|---|"]
        lines += [
            row(name, getattr(module, name)) for name in sorted(module.__all__) if callable(getattr(module, name))
        ]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
