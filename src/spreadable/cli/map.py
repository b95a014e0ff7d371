"""`spreadable map`."""

import sys
from importlib import import_module
from pathlib import Path

import click

from spreadable.cli import options
from spreadable.cli.options import Format, Pairs, by_ending

_DOCUMENTS = {
    ".pdf": ("pdf", "write_pdf"),
    ".html": ("html", "write_html"),
    ".xlsx": ("data", "write_workbook"),
    ".csv": ("data", "write_csv"),
    ".json": ("data", "write_json"),
    ".txt": ("text", "write_text"),
}
_LAYERS = dict.fromkeys((".geojson", ".gpkg"))


@click.command("map")
@options.farm
@options.settings("A fact of every job.")
@options.law
@options.printed
@options.output(", ".join(_DOCUMENTS | _LAYERS))
def map_(
    farm: Path,
    settings: Pairs,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
    printed: Format | None,
    output: Path | None,
) -> None:
    """Show where on each field manure may go, and how much. --set form= and --set method= choose the jobs."""
    from spreadable.checking.options import today
    from spreadable.checking.restrictions import restrictions
    from spreadable.cli import output as out
    from spreadable.cli.progress import zoning
    from spreadable.files.saving import refuse_to_overwrite, saving
    from spreadable.reports.maps import data, text
    from spreadable.reports.maps.atlas import Atlas

    document = output and by_ending(output, _DOCUMENTS | _LAYERS)
    if output:
        refuse_to_overwrite(output, [farm])
    with zoning() as progress:
        found = restrictions(farm, set=settings, rules=rules, edition=edition, local=local, progress=progress)
    atlas = Atlas(found, today())

    if output and document:
        module, name = document
        with saving(output) as file:
            getattr(import_module(f"spreadable.reports.maps.{module}"), name)(atlas, file)
    elif output:
        data.write_zones(atlas, output)

    if printed in (Format.JSON, Format.CSV):
        (data.write_json if printed is Format.JSON else data.write_csv)(atlas, sys.stdout.buffer)
        sys.stdout.flush()
    else:
        out.echo(text.lines(atlas) if printed or not output else text.summary(atlas))
    if output:
        click.echo(f"Wrote {output}", err=True)
