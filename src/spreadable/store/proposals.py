"""What Spreadable can suggest from the map, for the user to accept or change."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from spreadable.errors import InputError
from spreadable.facts.soil import risk_rank
from spreadable.farm import changes
from spreadable.farm.changes import Receipt
from spreadable.farm.contents import Contents
from spreadable.farm.exporting import write_layer, write_table
from spreadable.farm.store import database
from spreadable.farm.store.origins import Origin
from spreadable.farm.wording import command, counted, some
from spreadable.files.safe_writing import refuse_to_overwrite
from spreadable.land.drainage import propose_channels, propose_depressions
from spreadable.land.ranking import propose_ranks
from spreadable.land.site import Features, Layer
from spreadable.law.nr151.general import RANKED_WITHIN
from spreadable.logic.columns import Choices, name_key
from spreadable.logic.terms import Rows

RANKS = "risk-rank"
_TRACERS = {Layer.DEPRESSIONS: propose_depressions, Layer.CHANNELS: propose_channels}


@dataclass(frozen=True)
class Proposal:
    farm: Path
    subject: str
    layer: Layer
    features: Features
    reasons: Sequence[Sequence[str]]
    """Some sentences for each feature."""
    remarks: Sequence[str]

    def save(self, path: Path) -> str:
        """Write a file to edit and import. Returns a line that says so."""
        refuse_to_overwrite(path, [self.farm])
        if self.subject != RANKS:
            write_layer(self.layer, self.features, path)
        elif path.suffix.lower() == ".csv":
            ranks = [risk_rank.named(bits)[0] for bits in self.features.facts.given(risk_rank).bits.tolist()]
            reasons = [" ".join(each) for each in self.reasons]
            write_table(path, {"field": self.features.names, risk_rank.name: ranks, "reasons": reasons})
        else:
            raise InputError(f"Ranks are written as a table, so {path.name} must end in .csv.")
        return f"Wrote {path}. Edit it, then: {command('import', self.farm, f'{self.layer} {path}')}"

    def accept(self) -> Receipt:
        """Store it as an import, in place of any earlier proposal of its subject. That confirms nothing."""
        with database.writing(self.farm) as db:
            return changes.store(db, self.farm, Origin(kind=self.layer, file=f"proposed-{self.subject}"), self.features)


def propose(contents: Contents, subject: str) -> Proposal:
    if subject not in (*_TRACERS, RANKS):
        raise InputError(f'"{subject}" cannot be proposed. Choose {", ".join(_TRACERS)} or {RANKS}.')
    if not contents.site.fields:
        raise InputError(f"A proposal needs field boundaries: {command('import', contents.path, 'fields FILE')}")
    return _ranks(contents) if subject == RANKS else _traced(contents, Layer(subject))


def _traced(contents: Contents, layer: Layer) -> Proposal:
    features = _TRACERS[layer](contents.site)
    remarks = [
        f"{counted(len(features), layer.removesuffix('s'))} traced from the elevation. The method is ours, "
        "not the law's, and it misses what the raster is too coarse to show.",
        f"Accepting confirms nothing. After a look at the ground: {command('confirm', contents.path, layer)}",
    ]
    return Proposal(contents.path, layer, layer, features, [()] * len(features), remarks)


def _ranks(contents: Contents) -> Proposal:
    rankings, own = propose_ranks(contents.site, RANKED_WITHIN.value), _ranked_by_the_user(contents)
    kept = [each.field for each in rankings if name_key(each.field) in own]
    rankings = [each for each in rankings if name_key(each.field) not in own]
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
    return Proposal(contents.path, RANKS, Layer.FIELDS, features, [each.reasons for each in rankings], remarks)


def _ranked_by_the_user(contents: Contents) -> set[str]:
    if risk_rank in contents.settings:
        return set(map(name_key, contents.site.fields.names))
    holding = contents.held[Layer.FIELDS]
    proposals = [import_id for import_id, origin in holding.imports.items() if origin.is_proposal]
    own = holding.table.rows.facts.stated(risk_rank) & ~np.isin(holding.table.imports, proposals)
    return set(map(name_key, compress(holding.table.rows.names, own)))
