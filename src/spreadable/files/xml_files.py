"""Opens an XML file safely."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import parse

from spreadable.errors import InputError
from spreadable.files import opening


def parse_xml(path: Path) -> Element:
    opening.check_bytes(path.name, path.stat().st_size)
    try:
        root: Element | None = parse(path).getroot()
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"{path.name} is cut off or damaged ({error}). Export it again.") from None
    assert root is not None
    return root
