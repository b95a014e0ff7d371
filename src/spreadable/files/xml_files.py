"""Opens an XML file safely."""

from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from spreadable.errors import InputError
from spreadable.files import opening


def parse_xml(path: Path, mend: Callable[[str], str] = str) -> Element:
    """Return a file's root element. `mend` may change its text first."""
    name, data = opening.read_bytes(path)
    try:
        root: Element = fromstring(mend(opening.decode(data).lstrip()))
    except DefusedXmlException:
        raise InputError(f"{name} defines XML entities in a DTD, which are not read. Export it again.") from None
    except ParseError as error:
        raise InputError(f"{name} is cut off or damaged, and is not valid XML ({error}). Export it again.") from None
    return root
