"""The templates of the HTML views."""

import jinja2

from spreadable import __version__
from spreadable.phrases import DISCLAIMER, spoken

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.globals.update(version=__version__, disclaimer=DISCLAIMER, spoken=spoken)
