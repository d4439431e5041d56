"""One HTML file that holds the page's content and its scripts."""

from __future__ import annotations

import base64
import gzip
import html
import json
import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from embconf.runtime import atomic_path

_SOURCES = files("embconf.pl._page")


@dataclass(frozen=True, repr=False)
class Page:
    """The interactive page. A notebook shows it when it is the last value of a cell."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as one HTML file."""
        with atomic_path(path) as scratch:
            scratch.write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return (
            f"<embconf page of {len(self.html) / 1e6:.1f} MB: show it in a notebook, or .save() it>"
        )

    def _repr_html_(self) -> str:
        # A frame keeps the page's names and styles from the notebook's, and from another page's.
        return (
            '<iframe title="embconf" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 880px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def build_page(title: str, content: dict[str, Any]) -> Page:
    """Pack `content`, which is JSON but for its arrays. Those reach the page as typed arrays."""
    arrays = bytearray()

    def store(array: np.ndarray) -> dict[str, Any]:
        arrays.extend(bytes(-len(arrays) % array.itemsize))
        offset = len(arrays)
        arrays.extend(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
        return {"typed": f"{array.dtype.name.title()}Array", "offset": offset, "length": array.size}

    text = json.dumps(content, default=store, allow_nan=False)
    parts = {
        "title": html.escape(title),
        "content": _packed(text.encode()),
        "arrays": _packed(arrays),
    }
    template = Template((_SOURCES / "page.html").read_text("utf-8"))
    return Page(template.substitute(_fixed_parts() | parts))


@cache
def _fixed_parts() -> dict[str, str]:
    modules = {
        script.name.removesuffix(".js"): "data:text/javascript;base64,"
        + base64.b64encode(script.read_bytes() + f"//# sourceURL={script.name}".encode()).decode()
        for script in (_SOURCES / "scripts").iterdir()
    }
    return {
        "style": (_SOURCES / "page.css").read_text("utf-8"),
        "imports": json.dumps({"imports": modules}, sort_keys=True),
    }


def _packed(data: bytes | bytearray) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=5, mtime=0)).decode()
