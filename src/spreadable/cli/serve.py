"""`spreadable serve`."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spreadable.cli import options

if TYPE_CHECKING:
    from spreadable.web.guard import Access


@click.command()
@click.argument("farm", type=Path, required=False)
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="Default: the first free one from 8590.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="0.0.0.0 opens it to the farm's network.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@options.law
def serve(
    farm: Path | None,
    port: int | None,
    host: str,
    no_browser: bool,
    rules: str | None,
    edition: str,
    local: tuple[str, ...],
) -> None:
    """Open the app in a browser. With no FARM, it offers those in this folder, the demo, or a new one."""
    from spreadable.web.server import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it tidies up, as it does on Ctrl-C.
    law: dict[str, Any] = {"rules": rules, "edition": edition, "local": local}
    serve(Path.cwd(), farm, host=host, port=port, browser=not no_browser, announce=_announce, **law)


def _announce(access: "Access | str") -> None:
    if isinstance(access, str):
        click.echo(f"Spreadable is already running at {access}")
        return
    if access.token:
        import segno

        segno.make(access.link, micro=False).terminal(compact=True)
        click.echo("Anyone on this network who has the link can change the farm. It is not encrypted.")
    click.echo(f"Spreadable is running at {access.link}\nPress Ctrl-C to stop it.")
