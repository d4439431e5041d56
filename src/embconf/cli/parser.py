"""The commands and their options. An option that is not given keeps the function's default."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

#: Parameters of `tl.confidence`, with their types, placeholders and help.
SCORING: dict[str, tuple[type, str, str]] = {
    "label_key": (str, "COLUMN", "column of obs, or of --labels, with the cell types"),
    "basis": (str, "KEY", "the map's key in obsm (default: the t-SNE, else the UMAP)"),
    "use_rep": (str, "KEY", "X or a key of obsm to compare with (default: the map's source)"),
    "layer": (str, "NAME", "a layer to compare with"),
    "n_pcs": (int, "N", "use this many principal components"),
    "metric": (str, "NAME", "euclidean, cosine or correlation (default: as the map was made)"),
    "neighbors_key": (str, "KEY", "compare with the neighbour graph stored under this key"),
    "model": (str, "MODEL", "general (default), amb18, baron_human, mnist or a model file"),
    "n_neighbors": (int, "N", "neighbours for NPR and the observed shares (default: 20)"),
    "mask_obs": (str, "COLUMN", "boolean column of obs: score only these cells"),
    "rng": (int, "SEED", "random seed (default: 0)"),
    "n_jobs": (int, "N", "number of threads (default: every core)"),
}
_INPUT = "an .h5ad or .h5mu file, a zarr folder, or a 10x analysis folder"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See `{self.prog} --help`.\n")


def parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    parser = build_parser()
    options = vars(parser.parse_args(arguments))
    if "input" in options:
        if options["input"] is None:
            del options["input"]
        if {"input", "data", "map"} & set(options) not in [{"input"}, {"data", "map"}]:
            parser.prog += f" {options['command']}"
            parser.error("pass either IN, or both --data and --map")
    return options


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="embconf", description="How far to trust a t-SNE or UMAP map, cell by cell, and why."
    )
    parser.add_argument("--version", action="version", version=f"embconf {version('embconf')}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, about, add_options in [
        ("demo", "score a t-SNE of scanpy's bundled PBMCs and save the figures", _demo),
        ("score", "score the cells of a file", _score),
        ("report", "write the interactive page or a PDF, scoring first if needed", _report),
        ("redraw", "draw a better t-SNE or UMAP of a file", _redraw),
        ("train", "train a model on maps of labelled cells", _train),
    ]:
        command = commands.add_parser(
            name,
            help=about,
            description=f"{about[0].upper()}{about[1:]}.",
            argument_default=SUPPRESS,
        )
        add_options(command)
        _common(command)
    return parser


def _demo(command: ArgumentParser) -> None:
    _output(command, "FOLDER", "where to save (default: a new folder, embconf_demo)")


def _score(command: ArgumentParser) -> None:
    _input(command)
    _output(command, "OUT", "the input with the scores added: .h5ad, .zarr or .h5mu")
    command.add_argument("--csv", type=Path, metavar="FILE", help="write the per-cell table")
    command.add_argument("--json", type=Path, metavar="FILE", help="write a summary")
    command.add_argument(
        "--reference",
        metavar="REF",
        help="score IN as a query of this file, or of the cells that this column of obs marks",
    )
    _scoring(command, *SCORING)
    _batch(command)
    _key(command)


def _report(command: ArgumentParser) -> None:
    _input(command)
    _output(
        command, "FILE", "the interactive page (.html) or a page to print (.pdf)", required=True
    )
    _scoring(command, *SCORING)
    _batch(command)
    _key(command)


def _redraw(command: ArgumentParser) -> None:
    _input(command)
    _output(command, "OUT", "the input with the map added: .h5ad, .zarr or .h5mu")
    command.add_argument("--csv", type=Path, metavar="FILE", help="write the map as a table")
    command.add_argument("--technique", choices=["tsne", "umap"], help="default: tsne")
    _scoring(command, "basis", "use_rep", "layer", "n_pcs", "metric", "mask_obs", "rng", "n_jobs")
    command.add_argument(
        "--key-added", dest="key", metavar="NAME", help="the map's name (default: X_tsne_redrawn)"
    )


def _train(command: ArgumentParser) -> None:
    command.add_argument("inputs", type=Path, metavar="IN", nargs="+", help=_INPUT)
    _output(command, "MODEL", "the model file to write", required=True)
    _scoring(command, "label_key", required=True)
    command.add_argument(
        "--kind",
        choices=["general", "forest"],
        help="general, or a random forest (default: general; forest with --grid-search)",
    )
    command.add_argument("--name", help="what results call the model (default: the file's name)")
    command.add_argument("--grid-search", action="store_true", help="tune a forest; takes minutes")
    _scoring(
        command, "basis", "use_rep", "layer", "n_pcs", "metric", "neighbors_key", "rng", "n_jobs"
    )


def _input(command: ArgumentParser) -> None:
    command.add_argument("input", type=Path, metavar="IN", nargs="?", default=None, help=_INPUT)
    tables = command.add_argument_group("tables in place of IN: CSV or TSV, cell names first")
    for flag, about in [
        ("--data", "the PCs or other values that the map was made from"),
        ("--map", "the map's coordinates"),
        ("--labels", "cell types; -l picks one of several columns"),
    ]:
        tables.add_argument(flag, type=Path, metavar="TABLE", help=about)


def _output(command: ArgumentParser, placeholder: str, about: str, **more: Any) -> None:
    command.add_argument("-o", "--output", type=Path, metavar=placeholder, help=about, **more)


def _scoring(command: ArgumentParser, *names: str, **more: Any) -> None:
    for name in names:
        kind, placeholder, about = SCORING[name]
        flags = ["-l", "--label-key"] if name == "label_key" else [f"--{name.replace('_', '-')}"]
        command.add_argument(*flags, type=kind, metavar=placeholder, help=about, **more)


def _batch(command: ArgumentParser) -> None:
    about = "column of obs with the batches, to name the islands that are of one"
    command.add_argument("--batch-key", metavar="COLUMN", help=about)


def _key(command: ArgumentParser) -> None:
    command.add_argument(
        "--key-added",
        dest="key",
        default="confidence",
        metavar="NAME",
        help="the name of the scores (default: confidence)",
    )


def _common(command: ArgumentParser) -> None:
    command.add_argument(
        "-f", "--force", action="store_true", default=False, help="replace outputs that exist"
    )
    for flags, verbosity, about in [
        (["-q", "--quiet"], "error", "print only errors"),
        (["-v", "--verbose"], "info", "log each step, and give errors a traceback"),
    ]:
        command.add_argument(
            *flags, dest="verbosity", action="store_const", const=verbosity, help=about
        )
    command.set_defaults(verbosity="warning")
