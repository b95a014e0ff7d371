"""A drawing as SVG, to go inside a page."""

from collections.abc import Iterator

from markupsafe import Markup, escape

from spreadable.phrases import plain
from spreadable.reports.maps.drawing import HALO, Drawing, Hatch, Pen, Shape, Text


def svg(drawing: Drawing, name: str) -> Markup:
    """The name must be unique in the page."""
    used = dict.fromkeys(mark.style.hatch for mark in drawing.marks if isinstance(mark, Shape))
    hatches = {hatch: f"{name}-{number}" for number, hatch in enumerate(used) if hatch}
    parts = [
        f'<svg viewBox="0 0 {drawing.width:g} {drawing.height:g}" font-family="Helvetica, Arial, sans-serif" '
        'fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round">',
        *(_pattern(hatch, key) for hatch, key in hatches.items()),
        *(_text(mark) if isinstance(mark, Text) else "".join(_shape(mark, hatches)) for mark in drawing.marks),
        "</svg>",
    ]
    return Markup("\n".join(parts))


def _stroke(pen: Pen | None) -> str:
    if not pen:
        return ""
    dashes = f' stroke-dasharray="{" ".join(map(str, pen.dashes))}"' if pen.dashes else ""
    return f' stroke="{pen.colour}" stroke-width="{pen.width}"{dashes}'


def _pattern(hatch: Hatch, key: str) -> str:
    side = hatch.spacing
    return (
        f'<pattern id="{key}" width="{side}" height="{side}" patternUnits="userSpaceOnUse" '
        f'patternTransform="rotate({-hatch.degrees})">'
        f'<path d="M{-side / 2} {side / 2}h{2 * side}"{_stroke(hatch.pen)}/></pattern>'
    )


def _shape(shape: Shape, hatches: dict[Hatch, str]) -> Iterator[str]:
    style, paths = shape.style, list(shape.paths())
    outline = "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in points) + "Z" * closed for points, closed in paths)
    area = all(closed for _, closed in paths)
    if shape.title:
        title = "\n".join(map(plain, shape.title.splitlines()))
        yield f"<g><title>{escape(title)}</title>"
    yield f'<path d="{outline}" fill="{style.fill if area and style.fill else "none"}"{_stroke(style.pen)}/>'
    if area and style.hatch:
        yield f'<path d="{outline}" fill="url(#{hatches[style.hatch]})"/>'
    if shape.title:
        yield "</g>"


def _text(text: Text) -> str:
    weight = ' font-weight="bold"' * text.bold
    halo = f'{_stroke(HALO)} paint-order="stroke"' * text.halo
    return (
        f'<text x="{text.x:.1f}" y="{text.y:.1f}" font-size="{text.size:.3g}" fill="{text.colour}" '
        f'text-anchor="{text.anchor}"{weight}{halo}>{escape(plain(text.words))}</text>'
    )
