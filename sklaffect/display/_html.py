"""Pieces of a page. Everything that may be a user's text is escaped here."""

import base64
import io
import warnings
from html import escape
from typing import Any

import numpy as np
import pandas as pd

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2127; background: #fff; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccd } h3 { margin: 1.6rem 0 .4rem; font-size: 1rem }
.scroll { overflow: auto; max-height: 50rem; width: fit-content; max-width: 100% }
img { max-width: 100%; display: block } summary { cursor: pointer }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #e4e6ea; text-align: right }
thead th { position: sticky; top: 0; background: #fff } tbody th { font-weight: 500 }
tr > :first-child, .text { text-align: left } pre { background: #f4f5f7; padding: .6rem; white-space: pre-wrap }
.warning { background: #fff2cc; border-left: 4px solid #b97800; padding: .5rem .8rem }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def tag(name: str, text: object, kind: str = "") -> str:
    """An element that holds plain text."""
    return f"<{name}{f' class={kind}' if kind else ''}>{escape(str(text))}</{name}>"


def page(title: str, parts: list[str]) -> str:
    """A whole document, which can fetch and run nothing."""
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">{tag("title", title)}<style>{_STYLE}</style>'
    )
    body = "\n".join([tag("h1", title), *parts])
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _cell(value: Any, shade: float | None) -> str:
    text = ("-" if np.isnan(value) else f"{value:.3f}") if isinstance(value, float | np.floating) else value
    if shade is None:
        return tag("td", text, "text" if isinstance(value, str) else "")
    return f'<td style="background: rgb(60 140 230 / {0.7 * shade:.2f})">{escape(str(text))}</td>'


def table(frame: pd.DataFrame, *, shaded: bool = False) -> str:
    """A frame with its index. `shaded` colours each cell by its share of its row."""
    kinds = ["text" if isinstance(value, str) else "" for value in frame.iloc[0]]
    head = tag("th", frame.index.name or "") + "".join(map(tag, ["th"] * len(kinds), frame.columns, kinds, strict=True))
    rows = [
        tag("th", name) + "".join(_cell(value, value / max(sum(values), 1) if shaded else None) for value in values)
        for name, *values in frame.itertuples(name=None)
    ]
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>'


def picture(figure: Any, description: str) -> str:
    """A matplotlib figure. Its words stay text, so the browser finds a font for any script."""
    import matplotlib

    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return (
        f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}">'
    )
