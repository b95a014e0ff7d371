"""A shortcut on the desktop, in the form that each system opens with a double click."""

import shlex
import sys
import sysconfig
from pathlib import Path

from platformdirs import user_desktop_path

from spreadable.errors import InputError


def add_shortcut() -> str:
    """Put the shortcut on the desktop, and return its name."""
    path, text = shortcut(sys.platform, Path(sysconfig.get_path("scripts"), "spreadable-app"))
    try:
        (file := user_desktop_path() / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-16" if sys.platform == "win32" else "utf-8")
        file.chmod(0o755)
    except OSError as error:
        message = f"The shortcut could not be made: {error.strerror}. Check that you may write to the desktop."
        raise InputError(message) from None
    return path.parts[0]


def shortcut(platform: str, launcher: Path) -> tuple[Path, str]:
    """Return the path within the desktop, and the text, of a shortcut to `launcher`."""
    if platform == "win32":
        return Path("Spreadable.url"), f"[InternetShortcut]\nURL={launcher.with_suffix('.exe').as_uri()}\n"
    if platform == "darwin":
        return Path("Spreadable.app/Contents/MacOS/Spreadable"), f"#!/bin/sh\n{shlex.quote(str(launcher))} &\n"
    quoted = str(launcher).translate(
        {ord(each): f"\\\\{each}" for each in '"`$'} | {ord("%"): "%%", ord("\\"): "\\" * 4}
    )
    icon = Path(__file__).with_name("static") / "icon.svg"
    entry = f'[Desktop Entry]\nType=Application\nName=Spreadable\nExec="{quoted}"\nIcon={icon}\n'
    return Path("Spreadable.desktop"), entry
