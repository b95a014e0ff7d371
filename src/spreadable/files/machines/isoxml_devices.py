"""Works out a machine's rate, width and work state from the values that an ISOXML log holds for each of its parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from xml.etree.ElementTree import Element

import numpy as np
from msgspec import Struct

from spreadable.files.machines.isoxml import RATES, whole_number
from spreadable.logic.columns import Floats

Logged = Mapping[str, Mapping[int, Floats]]
"""Each record's values, by device element and DDI. NaN until a value is first logged."""

_WIDTHS_MM = (67, 68, 70)
"""The actual working width, the default, and the greatest."""
_RIGHT_OF_CENTRE_MM = 135
_WORK_STATE = 141
_SECTION_STATES = range(161, 177)
"""DDIs that each pack the states of 16 sections, two bits apiece from the lowest bits up, as ADAPT reads them."""
_OFF, _ON, _ERROR = range(3)
"""The work states. A fourth means that the part is not installed."""
_SIDE_BY_SIDE = ("4", "5")
"""The ISOXML element types of a section and of a row unit."""


class DeviceElement(Struct, eq=False):
    """A machine, or a part of one such as a tank, a boom or a section."""

    id: str
    is_section: bool = False
    stated: Mapping[int, int] = {}
    """Its fixed properties, by DDI."""
    parts: list["DeviceElement"] = []

    def __iter__(self) -> Iterator["DeviceElement"]:
        """Yield this element and then all that are within it."""
        yield self
        for part in self.parts:
            yield from part

    def holds(self, ids: Iterable[str]) -> set[str]:
        return {each.id for each in self}.intersection(ids)


def read_device(device: Element) -> DeviceElement:
    """Return the tree of elements in a DVC."""
    properties = {each.get("A"): each for each in device.iter("DPT")}
    root, by_number = DeviceElement(device.get("A", "DVC")), dict[str | None, DeviceElement]()
    for each in device.iter("DET"):
        own = [properties[ref.get("A")] for ref in each.iter("DOR") if ref.get("A") in properties]
        stated = {whole_number(fixed, "B", 16): whole_number(fixed, "C") for fixed in own}
        by_number[each.get("B")] = DeviceElement(each.get("A", ""), each.get("C") in _SIDE_BY_SIDE, stated)
    for number, parent in {each.get("B"): each.get("F") for each in device.iter("DET")}.items():
        (root if parent == number else by_number.get(parent, root)).parts.append(by_number[number])
    return root


class MachineWork:
    """The rate, width and work state at each of `size` records, taken only from the machine that logged the rate."""

    def __init__(self, devices: Sequence[DeviceElement], logged: Logged, size: int) -> None:
        self._logged, self._unknown = logged, np.full(size, np.nan)
        self._doubts: list[str] = []
        self.unit, by_element = self._rates()
        self.rates = reduce(np.maximum, by_element.values()) if by_element else None
        if len(by_element) > 1:
            self._doubts.append("It logs a rate for each part of the machine. The highest is used for all.")

        in_log = [each for each in devices if each.holds(logged)]
        described = {element.id for each in in_log for element in each}
        undescribed = DeviceElement("DVC", parts=[DeviceElement(each) for each in logged if each not in described])
        rig = DeviceElement("rig", parts=[*in_log, undescribed])
        path = self._path_to_spreader(rig, set(by_element))
        self.widths_m = None if np.isnan(widths := self._width(path[-1])).all() else np.nan_to_num(widths) / 1_000
        self.working = reduce(np.fmin, map(self._own_state, path), self._state(path[-1]))
        """0 where it was off, 1 where it was on, and NaN where the log does not say."""

    @property
    def doubts(self) -> list[str]:
        return list(dict.fromkeys(self._doubts))

    def _rates(self) -> tuple[str | None, dict[str, Floats]]:
        """Return the unit in which something was spread, and each element's rate. An actual rate beats a setpoint."""
        found = []
        for unit, codes in RATES.items():
            ddi = codes.actual if any(codes.actual in each for each in self._logged.values()) else codes.setpoint
            rates = {id_: np.nan_to_num(each[ddi]) / codes.steps for id_, each in self._logged.items() if ddi in each}
            if rates:
                spread = {id_: each for id_, each in rates.items() if each.any()}
                found.append((bool(spread), ddi == codes.actual, unit, spread or rates))
        if not found:
            return None, {}
        _, _, unit, rates = max(found, key=lambda each: each[:2])
        if sum(each[0] for each in found) > 1:
            self._doubts.append(f"It logs rates by both volume and weight. Those in {unit} are used.")
        return unit, rates

    def _path_to_spreader(self, rig: DeviceElement, rated: set[str]) -> list[DeviceElement]:
        """Return the elements from `rig` down to the smallest that holds all the `rated` ones and has a width."""
        path = [rig]
        while rated and (part := next((each for each in path[-1].parts if each.holds(rated) == rated), None)):
            is_machine = path[-1] is rig
            if part.is_section or not (self._has_width(part) or (is_machine and not self._has_width(rig))):
                break
            path.append(part)
        return path

    def _value(self, element: DeviceElement, ddi: int) -> Floats:
        logged = self._logged.get(element.id, {}).get(ddi, self._unknown)
        return np.where(np.isnan(logged), element.stated.get(ddi, np.nan), logged)

    def _has_width(self, element: DeviceElement) -> bool:
        return any((self._value(each, ddi) > 0).any() for each in element for ddi in _WIDTHS_MM)

    def _width(self, element: DeviceElement) -> Floats:
        """Return an element's width in mm: its own, or that of its parts together if they are wider."""
        width = self._unknown
        for ddi in reversed(_WIDTHS_MM):
            width = np.where((value := self._value(element, ddi)) > 0, value, width)
        if element.is_section:  # One that is shut may log no width, but still parts its neighbours.
            width = np.where(np.isnan(width), np.fmax.reduce(width, initial=np.nan), width)
        parts = [(each, self._width(each)) for each in element.parts if self._has_width(each)]
        if sections := [own for each, own in parts if each.is_section]:
            width = np.fmax(width, np.nansum(sections, axis=0))
        edges = [
            np.nan_to_num(self._value(each, _RIGHT_OF_CENTRE_MM)) + side * own / 2
            for each, own in parts
            for side in (-1, 1)
        ]
        return np.fmax(width, reduce(np.fmax, edges) - reduce(np.fmin, edges)) if edges else width

    def _own_state(self, element: DeviceElement) -> Floats:
        return self._on_or_off(self._value(element, _WORK_STATE))

    def _state(self, element: DeviceElement) -> Floats:
        """Return 1 where an element and any of its parts are on. Sections and booms take priority over other parts."""
        of_parts = {each: self._state(each) for each in element.parts}
        sections = [*self._section_states(element), *(own for each, own in of_parts.items() if each.is_section)]
        booms = [*sections, *(own for each, own in of_parts.items() if self._has_width(each))]
        of_booms, of_all = (reduce(np.fmax, each, self._unknown) for each in (booms, of_parts.values()))
        state: Floats = np.fmin(self._own_state(element), np.where(np.isnan(of_booms), of_all, of_booms))
        if ((state == 1) & (reduce(np.fmin, sections, self._unknown) == 0)).any():
            self._doubts.append("At times only some sections were on. The whole width is counted as spread.")
        return state

    def _section_states(self, element: DeviceElement) -> list[Floats]:
        logged, count = self._logged.get(element.id, {}), sum(each.is_section for each in element.parts)
        return [
            self._on_or_off(logged[ddi] // 4**place % 4)
            for group, ddi in enumerate(_SECTION_STATES)
            for place in range(16)
            if ddi in logged and (not count or 16 * group + place < count)
        ]

    def _on_or_off(self, codes: Floats) -> Floats:
        if (codes == _ERROR).any():
            self._doubts.append("At times the machine reported an error in place of on or off. That is counted as on.")
        return np.select([codes == _OFF, np.isin(codes, (_ON, _ERROR))], [0.0, 1.0], np.nan)
