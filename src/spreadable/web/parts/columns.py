"""What was made of a file's columns, with a way to put each right."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui.events import ValueChangeEventArguments

from spreadable.store.importing import Preview
from spreadable.web.parts.forms import choice
from spreadable.web.parts.notices import box, text
from spreadable.web.wording import for_the_page

_TROUBLES_SHOWN, _COLUMNS_SHOWN = 8, 80


def show_preview(preview: Preview, meanings: Sequence[str], chosen: dict[str, str], changed: Callable[[], Any]) -> None:
    """The user's choices go into `chosen`."""

    def choose(header: str) -> Callable[[ValueChangeEventArguments[Any]], Any]:
        def keep(event: ValueChangeEventArguments[Any]) -> Any:
            chosen[header] = event.value or "ignore"
            return changed()

        return keep

    if preview.refusal:
        text(for_the_page(preview.refusal), "error").props("role=alert")
    else:
        text(f"Understood: {preview.summary}.", "limit")
    for trouble in preview.troubles[:_TROUBLES_SHOWN]:
        text(for_the_page(str(trouble)), "warning small")
    if len(preview.troubles) > _TROUBLES_SHOWN:
        text(f"And {len(preview.troubles) - _TROUBLES_SHOWN:,} more.", "soft small")
    if preview.columns and meanings:
        text("What each column is taken to mean:", "soft small")
        with box("form spread"):
            for header, facts in list(preview.columns.items())[:_COLUMNS_SHOWN]:
                meant = chosen.get(header) or ", ".join(facts) or "ignore"
                choice(
                    list(dict.fromkeys([meant, "ignore", *meanings])),
                    header,
                    meant,
                    with_input=True,
                    on_change=choose(header),
                )
