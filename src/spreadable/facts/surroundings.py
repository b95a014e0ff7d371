"""Facts about what lies near a field. A distance runs from the nearest spread ground to the feature."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import FEET

NONE_NEAR = Range.over(2_000)
"""What "none" means for a distance."""
_DISTANCE_HEADERS = ("{}", "{} distance", "distance to {}", "nearest {}", "distance to nearest {}")


def _distance(name: str, to: str, examples: str = "", *, aliases: tuple[str, ...] = ()) -> NumberFact:
    return NumberFact(
        name=name,
        label=f"the distance to a {to}",
        unit=FEET,
        plausible=Range(0, 500_000),
        words={"none": NONE_NEAR},
        level=Level.FIELD,
        question=f"How near did manure come to a {to}{examples and f' ({examples})'}?",
        aliases=tuple(shape.format(alias) for alias in aliases for shape in _DISTANCE_HEADERS),
    )


def _strip(name: str, what: str, *, aliases: tuple[str, ...]) -> NumberFact:
    return NumberFact(
        name=name,
        label=f"the {what}'s width",
        unit=FEET,
        plausible=Range(0, 2_000),
        blank=Range.exactly(0),
        words={"none": Range.exactly(0)},
        claim=True,
        level=Level.FIELD,
        question=f"How wide is the {what} along the water or wetland?",
        aliases=aliases,
    )


community_well_ft = _distance("community_well_ft", "community well", aliases=("community well", "municipal well"))
private_well_ft = _distance(
    "private_well_ft", "private well", "a home's, a barn's, a school's or a church's", aliases=("private well", "well")
)
conduit_ft = _distance(
    "conduit_ft", "conduit to groundwater", "sinkhole, bare fractured rock, quarry", aliases=("sinkhole", "conduit")
)
upslope_of_well = ChoiceFact(
    name="upslope_of_well",
    label="the slope to the well",
    phrases=("the ground is downslope of the well", "the ground is upslope of the well"),
    level=Level.FIELD,
    question="Is the spread ground upslope of the nearest well, or level with it?",
)
upslope_of_conduit = ChoiceFact(
    name="upslope_of_conduit",
    label="the slope to the conduit",
    phrases=("the ground is downslope of the conduit", "the ground is upslope of the conduit"),
    level=Level.FIELD,
    question="Is the spread ground upslope of the nearest sinkhole or other conduit, or level with it?",
)
channel_ft = _distance("channel_ft", "flow channel that leads to a well or conduit", aliases=("channel",))
depression_ft = _distance(
    "depression_ft", "closed depression", "a basin with no outlet", aliases=("closed depression", "depression")
)
drains_to_depression = ChoiceFact(
    name="drains_to_depression",
    label="drainage to a closed depression",
    phrases=("no channel drains to a closed depression", "channels drain to a closed depression"),
    level=Level.FIELD,
    question="Do channels on this ground drain to a closed depression?",
)
stream_ft = _distance("stream_ft", "navigable stream", aliases=("stream", "river", "creek"))
lake_ft = _distance("lake_ft", "lake or pond", aliases=("lake",))
water_conduit_ft = _distance(
    "water_conduit_ft", "conduit to navigable water", "ditch, tile inlet, grassed waterway", aliases=("ditch",)
)
wetland_ft = _distance("wetland_ft", "wetland", aliases=("wetland",))
farmed_wetland = ChoiceFact(
    name="farmed_wetland",
    label="a farmed wetland",
    phrases=("the wetland is not stated to be farmed", "the wetland is farmed"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Is all the wetland in this field farmed wetland, which is cropped and harvested?",
)
drainageway_ft = _distance("drainageway_ft", "drainageway or vegetated buffer downslope", aliases=("drainageway",))
dwelling_ft = _distance("dwelling_ft", "dwelling", "a house that is lived in", aliases=("dwelling",))
dwelling_consent = ChoiceFact(
    name="dwelling_consent",
    label="the neighbours' consent",
    phrases=("no written consent is stated", "the dwelling's owners and occupants consented in writing"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Have the owners and occupants of the nearby dwellings consented in writing?",
)
setbacks_kept = ChoiceFact(
    name="setbacks_kept",
    label="the farm's word on setbacks",
    phrases=("the farm does not state that it kept the setbacks", "the farm states that it kept the setbacks"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Does the farm state that it kept every no-spread distance from wells, sinkholes, channels and water?",
    aliases=("setbacks followed", "setbacks observed", "setbacks met", "setbacks maintained"),
)
buffer_ft = _strip("buffer_ft", "vegetated buffer", aliases=("buffer", "buffer width"))
filter_strip_ft = _strip("filter_strip_ft", "NRCS 393 filter strip", aliases=("filter strip",))
swqma_approval = ChoiceFact(
    name="swqma_approval",
    label="DNR's approval of another practice",
    phrases=("no written DNR approval is stated", "DNR approved the practice in writing"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Has DNR approved, in writing, another practice for this field's ground near water?",
)
noncommunity_well = ChoiceFact(
    name="noncommunity_well",
    label="the kind of well",
    phrases=("no nearby well is a non-community well", "a nearby well is a non-community well"),
    behind=private_well_ft,
    level=Level.FIELD,
    question="Does a well beside the spread ground serve the public, as at a school, church or restaurant?",
)
drains_to_conduit = ChoiceFact(
    name="drains_to_conduit",
    label="an area mapped as draining to a conduit",
    phrases=(
        "the county has not mapped the ground as draining to a conduit",
        "the county has mapped the ground as draining to a conduit",
    ),
    level=Level.FIELD,
    question="Has the county mapped this ground as draining to a sinkhole or other conduit to groundwater?",
)
well_compensation_area = ChoiceFact(
    name="well_compensation_area",
    label="a Well Compensation Area",
    phrases=("the ground is outside any Well Compensation Area", "the ground is in a Well Compensation Area"),
    level=Level.FIELD,
    question="Does the NRCS 590 restriction map put this ground in a DNR Well Compensation Area?",
)


DISTANCES = tuple(fact for fact in list(vars().values()) if isinstance(fact, NumberFact) and not fact.claim)
