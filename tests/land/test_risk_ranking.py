import numpy as np
import pytest
from land.grids import box, features, grid, point

from spreadable.facts.features import well_type
from spreadable.facts.soil import bedrock_ft, depth_class, texture
from spreadable.land.risk_ranking import TEXTURE_POINTS, propose_ranks
from spreadable.land.site import Layer, Site

FIELD = box(0, 0, 800, 400)
CONFIRMED = dict.fromkeys((Layer.WELLS, Layer.CONDUITS), np.array([True]))


def ranks(own, rasters=(), complete=CONFIRMED, **layers):
    fields = features([FIELD], {fact: [value] for fact, value in own.items()})
    layers = {Layer(name): each for name, each in layers.items()}
    return propose_ranks(Site(fields, layers, {Layer.BEDROCK: rasters}, complete), 5)


def test_every_texture_has_points():
    assert set(TEXTURE_POINTS) == set(texture.options)


@pytest.mark.parametrize(
    ("depth", "soil", "sinkhole_m", "rank"),
    [
        (4, "loam", 900, "low"),
        (3, "loam", 900, "low"),
        (2.5, "loam", 900, "medium"),
        (4, "loam", 200, "medium"),
        (1, "sand", 900, "medium"),
        (2.5, "sand", 200, "medium"),
        (2.5, "sand", 50, "high"),
    ],
)
def test_points_add_up_to_a_rank(depth, soil, sinkhole_m, rank):
    (found,) = ranks({bedrock_ft: depth, texture: soil}, conduits=features([point(-sinkhole_m, 200)]))
    assert (found.field, found.rank) == ("#0", rank)


def test_the_reasons_show_the_sum():
    wells = features([point(-200, 200)], {well_type: ["private"]})
    (found,) = ranks({bedrock_ft: 4, texture: "clay"}, wells=wells)
    assert found.reasons == (
        "The soil over bedrock is 4 ft: 1 point.",
        "The soil's texture is clay: 0 points.",
        "The distance to a conduit to groundwater is over 1,000 ft: 0 points.",
        "The distance to a private well is between 300 and 1,000 ft: 1 point.",
        "In all 2: medium starts at 3 points, and high at 6.",
    )


def test_what_is_unknown_counts_at_its_worst_and_is_named():
    (found,) = ranks({}, complete={})
    assert found.rank == "high"
    assert all("unknown, counted at its worst" in reason for reason in found.reasons[:4])


@pytest.mark.parametrize("own", [{bedrock_ft: 5}, {depth_class: "5-20 ft"}])
def test_a_fields_own_depth_beats_the_map(own):
    assert ranks(own, [grid([[1, 1]], 400)]) == []


def test_only_the_thin_soil_is_scored():
    (found,) = ranks({texture: "loam"}, [grid([[30, 4]], 400)], conduits=features([point(0, 200)]))
    assert found.rank == "low"
