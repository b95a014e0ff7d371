import pytest
from farm.places import point, square

from spreadable import InputError
from spreadable.land.site import Layer
from spreadable.store.loading import load


def complete(farm, kind):
    return load(farm.path).snapshot.site.complete[Layer(kind)].tolist()


def test_wells_are_complete_only_once_confirmed(farm, shapes):
    farm.import_("wells", shapes("wells.geojson", {"A": point(-700, -700), "B": point(1_100, 1_100)}))
    assert complete(farm, "wells") == [False]
    farm.confirm("wells", "conduits")
    assert [complete(farm, kind) for kind in ("wells", "conduits", "channels")] == [[True], [True], [False]]


@pytest.mark.parametrize(("moved", "covered"), [(25, True), (35, False)])
def test_a_confirmation_covers_the_fields_as_they_were(farm, shapes, moved, covered):
    farm.confirm("wells")
    farm.import_("fields", shapes("fields.geojson", {"Home": square(moved), "New": square(5_000)}))
    assert complete(farm, "wells") == [covered, False]


def test_an_early_confirmation_binds_to_the_first_boundaries(empty, shapes, table):
    empty.confirm("wells")
    empty.import_("fields", table("facts.csv", [{"field": "Home", "texture": "loam"}]))
    empty.import_("fields", shapes("first.geojson", {"Home": square(0)}))
    empty.import_("fields", shapes("second.geojson", {"New": square(5_000)}))
    assert complete(empty, "wells") == [True, False]


def test_an_import_or_a_removal_voids_it(farm, shapes):
    file = shapes("wells.geojson", {"Barn": point(10), "House": point(20)})
    for change in (lambda: farm.import_("wells", file), lambda: farm.remove("wells", names="Barn")):
        farm.confirm("wells")
        assert any("no longer confirmed" in step.message for step in change().next_steps)
        assert complete(farm, "wells") == [False]


def test_a_clipped_import_must_reach_the_fields(farm, shapes):
    file = shapes("wells.geojson", {"Barn": point(10), "Far": point(-9_000)})
    farm.import_("wells", file)
    farm.import_("fields", shapes("more.geojson", {"New": square(-9_000)}))
    with pytest.raises(InputError, match='not near "New"'):
        farm.confirm("conduits", "wells")
    assert complete(farm, "conduits") == [False, False]
    farm.import_("wells", file)
    farm.confirm("wells")
    assert complete(farm, "wells") == [True, True]


def test_nor_can_an_early_confirmation_vouch_for_what_was_clipped(farm, shapes):
    farm.import_("wells", shapes("wells.geojson", {"Barn": point(10), "Far": point(-9_000)}))
    farm.remove("fields", all=True)
    farm.confirm("wells")
    farm.import_("fields", shapes("more.geojson", {"New": square(-9_000)}))
    assert complete(farm, "wells") == [False]


def test_confirming_bedrock_changes_nothing(farm):
    assert "changes nothing" in farm.confirm("bedrock").notes[0]
    assert Layer.BEDROCK not in load(farm.path).snapshot.site.complete
