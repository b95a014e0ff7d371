"""What Spreadable can suggest from the map, for the user to accept or change."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec import Struct

from spreadable.actions import Confirm, Import
from spreadable.errors import InputError, Problem
from spreadable.facts.soil import risk_rank
from spreadable.files.safe_writing import output
from spreadable.judging.known import words
from spreadable.land.drainage import propose_channels, propose_depressions
from spreadable.land.risk_ranking import propose_ranks
from spreadable.land.site import ACRE, FOOT, Features, Layer
from spreadable.law.nr151.general import RANKED_WITHIN
from spreadable.logic.columns import Choices
from spreadable.logic.terms import Rows
from spreadable.phrases import PLAIN, Wording, counted, some
from spreadable.store import database, field_import, layer_import
from spreadable.store.exporting import write_layer, write_table
from spreadable.store.loading import StoredFarm
from spreadable.store.provenance import Origin
from spreadable.store.receipts import Receipt

RANKS = "risk-rank"
_TRACERS = {Layer.DEPRESSIONS: propose_depressions, Layer.CHANNELS: propose_channels}


class Proposal(Struct, frozen=True):
    """Suggested features of one layer, or suggested ranks of the fields."""

    farm: Path
    subject: str
    layer: Layer
    features: Features
    reasons: Sequence[Sequence[str]]
    """Some sentences for each feature."""
    remarks: Sequence[str]
    next_steps: Sequence[Problem] = ()

    def lines(self, wording: Wording = PLAIN) -> Iterator[str]:
        """Yield a line for each feature, with its reasons under it, and then the remarks and next steps."""
        features = self.features
        for row, (shape, name) in enumerate(zip(features.shapes, features.names, strict=True)):
            if shape is None:
                gist = words(risk_rank, features.facts.given(risk_rank).at(row))
            else:
                gist = f"{shape.area / ACRE:,.2f} acres" if shape.area else f"{shape.length / FOOT:,.0f} ft long"
            yield f"{name}: {gist}"
            yield from (f"  {reason}" for reason in self.reasons[row])
        yield from self.remarks
        yield from map(wording.said, self.next_steps)

    def save(self, path: Path, *, force: bool = False) -> Receipt:
        """Write a file to edit and import, as a report's `save` does."""
        with output(Path(path), [self.farm], force=force) as draft:
            if self.subject != RANKS:
                write_layer(self.layer, self.features, draft)
            elif draft.suffix.lower() == ".csv":
                ranks = [risk_rank.named(bits)[0] for bits in self.features.facts.given(risk_rank).bits.tolist()]
                reasons = [" ".join(each) for each in self.reasons]
                write_table(draft, {"field": self.features.names, risk_rank.name: ranks, "reasons": reasons})
            else:
                raise InputError(f"Ranks are written as a table, so {draft.name} must end in .csv.")
        return Receipt(
            [f"Wrote {path}."],
            next_steps=[Problem("Edit it, and then import it.", actions=(Import(self.layer, str(path)),))],
        )

    def accept(self) -> Receipt:
        """Store it as an import, in place of any earlier proposal of its subject. That confirms nothing."""
        with database.writing(self.farm, f"Accepted the proposed {self.subject}") as db:
            store = field_import.store if self.layer is Layer.FIELDS else layer_import.store
            return store(db, Origin(kind=self.layer, file=f"proposed-{self.subject}"), self.features)


def propose(stored: StoredFarm, subject: str) -> Proposal:
    if subject not in (*_TRACERS, RANKS):
        raise InputError(f'"{subject}" cannot be proposed. Choose {", ".join(_TRACERS)} or {RANKS}.')
    if not stored.snapshot.site.fields:
        raise InputError("A proposal needs field boundaries. Import them first.", Import(Layer.FIELDS))
    return _ranks(stored) if subject == RANKS else _traced(stored, Layer(subject))


def _traced(stored: StoredFarm, layer: Layer) -> Proposal:
    features = _TRACERS[layer](stored.snapshot.site)
    remarks = [
        f"{counted(len(features), layer.removesuffix('s'))} traced from the elevation. The method is ours, "
        "not the law's, and it misses what the raster is too coarse to show.",
    ]
    step = Problem("Accepting confirms nothing.", "Confirm them after a look at the ground.", actions=(Confirm(layer),))
    return Proposal(stored.path, layer, layer, features, [()] * len(features), remarks, [step])


def _ranks(stored: StoredFarm) -> Proposal:
    rankings, own = propose_ranks(stored.snapshot.site, RANKED_WITHIN.value), _ranked_by_the_user(stored)
    kept = [each.field for each in rankings if each.field in own]
    rankings = [each for each in rankings if each.field not in own]
    features = Features(
        np.full(len(rankings), None),
        [each.field for each in rankings],
        Rows(len(rankings), {risk_rank: Choices.of(risk_rank.bits(each.rank) for each in rankings)}),
    )
    remarks = [
        f"{counted(len(rankings), 'field')} to rank. NR 151.075(6) asks for a ranking and sets no method: "
        "the method is ours, not the law's."
    ]
    if kept:
        remarks.append(f"Your own rank stands for {some(kept)}.")
    return Proposal(stored.path, RANKS, Layer.FIELDS, features, [each.reasons for each in rankings], remarks)


def _ranked_by_the_user(stored: StoredFarm) -> set[str]:
    if risk_rank in stored.snapshot.settings:
        return set(stored.snapshot.site.fields.names)
    held = stored.layers[Layer.FIELDS]
    proposals = [import_id for import_id, origin in held.imports.items() if origin.is_proposal]
    own = held.table.rows.facts.stated(risk_rank) & ~np.isin(held.table.imports, proposals)
    return set(map(stored.snapshot.field_names.spelling, compress(held.table.rows.names, own)))
