"""What every result of the public interface can do: be read, be converted, and be saved."""

import copy
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Generic, Protocol, Self, TypeVar

from spreadable.errors import InputError, Problem
from spreadable.files.safe_writing import FORMULA, output, refuse_to_overwrite, saving
from spreadable.phrases import PLAIN, Wording

if TYPE_CHECKING:
    import polars as pl

    from spreadable.reports.document import Document
    from spreadable.reports.renderers.serialiser import CsvRows

Content = TypeVar("Content")
_Given = TypeVar("_Given", contravariant=True)
AnyPath = str | PathLike[str]

_LONGEST_REPR = 300
USUAL_ENDINGS = (".pdf", ".html", ".xlsx", ".csv", ".json", ".txt")
_SEVERAL_FILES = (".shp", ".xml")
_NAMES = ("id", "field", "farm", "file", "source", "Id", "Field", "Entry", "Source (d)", "Field (b)")
"""Columns that are text even where they look like numbers."""
_FIGURES = ("max_rate", "rain_24h_in", "can_take", "acres", "rate", "rate_gal_ac", "rate_ton_ac")
"""Columns that are numbers even where they are empty."""


class Builder(Protocol[_Given]):
    """A module of `reports` that makes one kind of result into a document, and into data."""

    def document(self, content: _Given, /) -> "Document": ...
    def as_json(self, content: _Given, /) -> Mapping[str, object]: ...
    def as_csv(self, content: _Given, /) -> "CsvRows | Iterator[pl.LazyFrame]": ...


class BaseReport(Generic[Content]):
    """The result of one job. It holds exactly what the command of the same name prints and writes."""

    endings: ClassVar[tuple[str, ...]] = USUAL_ENDINGS
    """The kinds of file that it can be saved as."""
    _path_endings: ClassVar[tuple[str, ...]] = ()
    """The endings that `_write_path` writes, since GDAL needs a path rather than a stream."""

    def __init__(
        self,
        content: Content,
        inputs: Iterable[object] = (),
        problems: Sequence[Problem] = (),
        warnings: Sequence[Problem] = (),
    ) -> None:
        """Those of the `inputs` that are paths are never written over."""
        self._content, self._problems, self._warnings = content, list(problems), list(warnings)
        self._inputs = _paths(inputs)
        self._details = False

    @property
    def problems(self) -> list[Problem]:
        """What could not be read, and so counts as unknown."""
        return self._problems

    @property
    def warnings(self) -> list[Problem]:
        return self._warnings

    @property
    def headline(self) -> str:
        """What it is, in one line."""
        return self._document.title

    def detailed(self) -> Self:
        """Return the same report, which prints and saves everything in place of the short answer."""
        twin = copy.copy(self)
        twin._details = True
        return twin

    def lines(self, wording: Wording = PLAIN) -> Iterable[str]:
        """Return the text for a screen. `wording` adds a front end's colours, and its words for actions."""
        from spreadable.reports.renderers.text_renderer import text_lines

        return text_lines(self._document, wording, details=self._details)

    def to_dict(self) -> dict[str, Any]:
        """Return the report's JSON as a dict."""
        found: dict[str, Any] = json.loads(self._as_bytes(".json"))
        return found

    def to_frame(self) -> "pl.DataFrame":
        """Return its CSV as a Polars frame, with numbers and dates in their own types."""
        import polars as pl

        table = self._as_bytes(".csv")
        names = {name: pl.String for name in pl.read_csv(table, n_rows=0).columns if name in _NAMES}
        frame = pl.read_csv(table, schema_overrides=names, infer_schema_length=None, try_parse_dates=True)
        types = {**dict.fromkeys(_FIGURES, pl.Float64), "date": pl.Date}
        empty = [name for name in frame.columns if name in types and frame[name].is_null().all()]
        return frame.with_columns(pl.lit(None, types[name]).alias(name) for name in empty).with_columns(
            pl.col(pl.String).str.replace(FORMULA.replace("^", "^'"), "$1"),
            pl.col(pl.Datetime(time_zone="*")).dt.convert_time_zone("America/Chicago"),
        )

    @classmethod
    def vet(cls, path: AnyPath, inputs: Iterable[object] = (), *, force: bool = False) -> None:
        """Raise the error that `save` would raise for `path`, so that it can be checked before a long job."""
        refuse_to_overwrite(Path(path), _paths(inputs), force=force)
        cls._require(Path(path).suffix.lower(), Path(path).name)

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the report in the format that the path's ending names, whole or not at all.

        An existing file is replaced only if it is unchanged since Spreadable wrote it. With `force`, any file is,
        except a farm or an input.
        """
        self.vet(path, self._inputs, force=force)
        with output(Path(path), self._inputs, force=force) as draft:
            self._write_file(draft)

    def write(self, stream: BinaryIO, ending: str) -> None:
        """Write to an open stream what `save` would write to a file with that ending."""
        self._require(ending, "The file")
        if ending in _SEVERAL_FILES:
            raise InputError(f"A {ending} comes with other files. Save it to a path, or write a .zip.")
        if ending not in self._path_endings:
            self._write(stream, ending)
            return
        with TemporaryDirectory() as folder:
            self._write_file(file := Path(folder, f"spreadable{ending}"))
            stream.write(file.read_bytes())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline[:_LONGEST_REPR]}>"

    def _repr_html_(self) -> str:
        import html

        text = "\n".join(self.lines())
        return f"<pre>{html.escape(text)}</pre>"

    def _builder(self) -> Builder[Content]:
        """Import and return the module that builds it."""
        raise NotImplementedError

    @cached_property
    def _document(self) -> "Document":
        return self._builder().document(self._content)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the document, whose parts are functions."""
        return {name: value for name, value in vars(self).items() if name != "_document"}

    def _write_file(self, file: Path) -> None:
        if (ending := file.suffix.lower()) in self._path_endings:
            self._write_path(file)
            return
        with saving(file) as stream:
            self._write(stream, ending)

    def _write(self, stream: BinaryIO, ending: str) -> None:
        """Write one format. Each renderer is loaded only when it is used."""
        match ending:
            case ".json":
                from spreadable.reports.renderers.serialiser import write_json

                write_json(self._builder().as_json(self._content), stream)
            case ".csv":
                from spreadable.reports.renderers.serialiser import write_csv

                write_csv(self._builder().as_csv(self._content), stream)
            case ".txt":
                from spreadable.reports.renderers.text_renderer import text_lines

                lines = text_lines(self._document, details=self._details, every_row=True)
                stream.writelines(f"{line}\n".encode() for line in lines)
            case ".html":
                from spreadable.reports.renderers.html_renderer import write_html

                write_html(self._document, stream, details=self._details)
            case ".pdf":
                from spreadable.reports.renderers.pdf_renderer import write_pdf

                write_pdf(self._document, stream, details=self._details)
            case ".xlsx":
                from spreadable.reports.renderers.workbook_renderer import write_workbook

                write_workbook(self._document, stream, details=self._details)

    def _write_path(self, path: Path) -> None:
        raise NotImplementedError

    def _as_bytes(self, ending: str) -> bytes:
        self._write(stream := io.BytesIO(), ending)
        return stream.getvalue()

    @classmethod
    def _require(cls, ending: str, name: str) -> None:
        if ending not in cls.endings:
            endings = ", ".join(cls.endings)
            raise InputError(f"{name} must end in one of {endings}, which says what kind of file to write.")


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [Path(each).absolute() for each in inputs if isinstance(each, str | PathLike)]
