"""A row of tabs within a page, and a choice of crop years. Both are kept in the address."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from nicegui import ui

from spreadable.api.screens.form_values import present_crop_year
from spreadable.web.parts.session import FarmSession
from spreadable.web.parts.widgets import box, choice, text

_YEARS_BACK, _YEARS_AHEAD = 11, 6


class PageTabs:
    def __init__(
        self, session: FarmSession, parameter: str, labels: Mapping[str, str], show: Callable[[], Awaitable[object]]
    ) -> None:
        """The address's `parameter` is the key of the chosen label. `show` is awaited after each choice."""
        self._session, self._parameter, self._show = session, parameter, show
        self.chosen = wanted if (wanted := session.query.get(parameter, "")) in labels else next(iter(labels))
        with box("tabs").props("role=tablist"):
            self._tabs = {
                key: text(label, tag="button").props("role=tab").on("click", partial(self.choose, key), [])
                for key, label in labels.items()
            }
        self._mark()

    async def choose(self, key: str) -> None:
        self.chosen = key
        self._session.remember(**{self._parameter: key})
        self._mark()
        await self._show()

    def _mark(self) -> None:
        for key, tab in self._tabs.items():
            tab.props(f"aria-selected={str(key == self.chosen).lower()}")


def year_choice(session: FarmSession, usual: int | None = None) -> ui.select:
    """Add a choice of crop years. It starts at the address's, or else at `usual` or the one that manure feeds today."""
    now, asked = present_crop_year(), session.query.get("year", "")
    year = int(asked) if asked.isdecimal() and len(asked) == len(str(now)) else usual or now
    years = sorted({year, *range(now - _YEARS_BACK, now + _YEARS_AHEAD)}, reverse=True)
    control = choice({each: str(each) for each in years}, "Crop year", year).classes("year")
    return control.on_value_change(lambda: session.remember(year=control.value))
