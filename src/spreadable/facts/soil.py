"""Facts about a field's ground, and about its place in the farm's plan."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import ACRES, FEET, INCHES, PERCENT, YEARS

_COUNTIES = """Adams, Ashland, Barron, Bayfield, Brown, Buffalo, Burnett, Calumet, Chippewa, Clark, Columbia, Crawford,
Dane, Dodge, Door, Douglas, Dunn, Eau Claire, Florence, Fond du Lac, Forest, Grant, Green, Green Lake, Iowa, Iron,
Jackson, Jefferson, Juneau, Kenosha, Kewaunee, La Crosse, Lafayette, Langlade, Lincoln, Manitowoc, Marathon, Marinette,
Marquette, Menominee, Milwaukee, Monroe, Oconto, Oneida, Outagamie, Ozaukee, Pepin, Pierce, Polk, Portage, Price,
Racine, Richland, Rock, Rusk, St. Croix, Sauk, Sawyer, Shawano, Sheboygan, Taylor, Trempealeau, Vernon, Vilas, Walworth,
Washburn, Washington, Waukesha, Waupaca, Waushara, Winnebago, Wood"""

_TEXTURES = {
    "sand": ("s", "fs", "fine sand", "coarse sand", "very fine sand"),
    "loamy sand": ("ls", "lfs", "loamy fine sand", "loamy coarse sand", "loamy very fine sand"),
    "sandy loam": ("sl", "fsl", "vfsl", "fine sandy loam", "coarse sandy loam", "very fine sandy loam"),
    "loam": ("l",),
    "silt loam": ("sil", "silty loam", "siltloam"),
    "silt": ("si",),
    "sandy clay loam": ("scl",),
    "clay loam": ("cl",),
    "silty clay loam": ("sicl",),
    "sandy clay": ("sc",),
    "silty clay": ("sic",),
    "clay": ("c",),
    "muck": (),
    "peat": ("mucky peat",),
}
_TABLE_1_ROWS = ("sand", "sandy loam", "loam", "silt loam", "clay loam", "clay")

field = TextFact(
    name="field",
    label="the field",
    level=Level.PASS,
    question="Which field is it?",
    aliases=(
        "field name",
        "field id",
        "field no",
        "field number",
        "field #",
        "fld",
        "field name or number",
        "field name #",
    ),
)
field_meant = TextFact(
    name="field_meant",
    label="the field that a doubtful name means",
    level=Level.FIELD,
    question='Which of the listed fields does this name mean? Answer "none" if it is other ground.',
)
field_acres = NumberFact(
    name="field_acres",
    label="the field's size",
    unit=ACRES,
    plausible=Range(0.01, 10_000),
    level=Level.FIELD,
    question="How many acres has the whole field?",
    aliases=("field size", "field area", "field acreage", "total field acres"),
)
WELL_OVER = 1.25
"""A pass whose acres are over this many times the field's is a mistake, and its acres count as unknown."""
whole_field = ChoiceFact(
    name="whole_field",
    label="the farm's word on the acres",
    phrases=("the farm does not state that each pass covered the field", "each pass covered the whole field"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Did each pass cover the whole field, so that its acres are the field's?",
)
county = TextFact(
    name="county",
    label="the county",
    allowed=tuple(name.strip() for name in _COUNTIES.split(",")),
    level=Level.FIELD,
    question="Which county is the field in?",
    aliases=("county name",),
)
in_plan = ChoiceFact(
    name="in_plan",
    label="a plan for the field",
    phrases=("no nutrient management plan covers the field", "a nutrient management plan covers the field"),
    level=Level.FIELD,
    question="Is the field in a nutrient management plan that meets NRCS 590 and marks the Silurian bedrock?",
    aliases=("nmp", "in nmp", "in 590 plan", "nutrient management plan"),
)
silurian = ChoiceFact(
    name="silurian",
    label="Silurian bedrock",
    phrases=("the bedrock is not Silurian dolomite", "the bedrock is Silurian dolomite"),
    level=Level.FIELD,
    question="Is the bedrock under the field Silurian dolomite?",
    aliases=("silurian bedrock", "silurian dolomite", "on silurian"),
)
maquoketa = ChoiceFact(
    name="maquoketa",
    label="Maquoketa bedrock",
    phrases=("the bedrock is not of the Maquoketa Formation", "the bedrock is of the Maquoketa Formation"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Is the bedrock part of the Maquoketa Formation? Only the 2017 proposal asks.",
)
partly_silurian = ChoiceFact(
    name="partly_silurian",
    label="thin soil elsewhere in the field",
    phrases=("NR 151.075 reaches no other part of the field", "NR 151.075 reaches another part of the field"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Does another part of the field have soil thin enough for NR 151.075?",
)
bedrock_ft = NumberFact(
    name="bedrock_ft",
    label="the soil over bedrock",
    unit=FEET,
    plausible=Range(0, 1_000),
    classes=True,
    level=Level.FIELD,
    question="How deep is the soil over bedrock, at its thinnest where manure went?",
    aliases=(
        "depth to bedrock",
        "min depth to bedrock",
        "depth to silurian",
        "silurian depth",
        "rock depth",
        "bedrock depth",
        "bedrock",
        "soil depth",
        "depth to rock",
        "soil over bedrock",
        "soil depth to bedrock",
        "depth of soil",
    ),
)
bedrock_source = ChoiceFact(
    name="bedrock_source",
    label="the source of the depth to bedrock",
    options=("map", "infield", "none"),
    phrases=(
        "the depth to bedrock comes from a map",
        "the depth to bedrock was verified in the field",
        "the depth to bedrock was never looked up",
    ),
    spellings={"map": ("mapped", "snapmaps"), "infield": ("in field", "probed", "verified")},
    level=Level.FIELD,
    question="Before spreading, was the depth to bedrock taken from a map, verified in the field, or neither?",
    aliases=("depth source", "bedrock depth source"),
)
_MAP_CLASSES = {f"{low}-{high} ft": Range.inside(low, high) for low, high in ((0, 2), (2, 3), (3, 5), (2, 5), (5, 20))}
depth_class = ChoiceFact(
    name="depth_class",
    label="the state map's depth class",
    options=(*_MAP_CLASSES, "over 20 ft", "not Silurian"),
    spellings={
        **{name: (name.removesuffix(" ft"), name.replace("-", " to ")) for name in _MAP_CLASSES},
        "over 20 ft": (">20", ">20 ft", "20+", "20+ ft", "over 20"),
    },
    implies={
        **{name: {silurian: "yes", bedrock_ft: depth, bedrock_source: "map"} for name, depth in _MAP_CLASSES.items()},
        "over 20 ft": {bedrock_ft: Range.over(20), bedrock_source: "map"},
        "not Silurian": {silurian: "no"},
    },
    level=Level.FIELD,
    question="What does the state's Silurian bedrock map (SnapMaps) show, at its thinnest where manure went?",
    aliases=("silurian depth class",),
)
risk_rank = ChoiceFact(
    name="risk_rank",
    label="the field's rank for risk to groundwater",
    options=("low", "medium", "high", "none"),
    phrases=(
        "the field is ranked low risk",
        "the field is ranked medium risk",
        "the field is ranked high risk",
        "the field was never ranked for risk",
    ),
    spellings={"medium": ("med", "moderate"), "none": ("not ranked", "unranked")},
    level=Level.FIELD,
    question="How does the plan rank the field for the risk of pathogens reaching groundwater? If it does not: none.",
    aliases=("risk", "risk ranking", "pathogen risk"),
)
texture = ChoiceFact(
    name="texture",
    label="the soil's texture",
    options=tuple(_TEXTURES),
    spellings=_TEXTURES,
    level=Level.FIELD,
    question="What is the texture of the surface soil?",
    aliases=("soil texture", "surface texture", "soil type", "soil", "texture class", "surface soil texture"),
)
table1_texture = ChoiceFact(
    name="table1_texture",
    label="the row of Table 1 chosen",
    options=_TABLE_1_ROWS,
    spellings={row: _TEXTURES[row] for row in _TABLE_1_ROWS},
    behind=texture,
    level=Level.FIELD,
    question="If Table 1 does not list the texture, which of its rows does the plan use?",
)
slope_pct = NumberFact(
    name="slope_pct",
    label="the slope",
    unit=PERCENT,
    plausible=Range(0, 100),
    level=Level.FIELD,
    question="How steep is the steepest ground spread?",
    aliases=("slope", "field slope", "max slope", "maximum slope"),
)
water_table_in = NumberFact(
    name="water_table_in",
    label="the depth to the water table",
    unit=INCHES,
    plausible=Range(0, 6_000),
    level=Level.FIELD,
    question="How far down was the water table?",
    aliases=("water table", "depth to water table", "depth to groundwater", "water table depth", "groundwater depth"),
)
no_till_years = NumberFact(
    name="no_till_years",
    label="the time in no-till",
    unit=YEARS,
    plausible=Range(0, 100),
    words={"no": Range.exactly(0), "none": Range.exactly(0)},
    level=Level.FIELD,
    question="For how many years running has the field been no-till?",
    aliases=("years no till", "years in no till", "years of no till", "no till yrs"),
)
tiled = ChoiceFact(
    name="tiled",
    label="tile drainage",
    phrases=("the field is not tiled", "the field is tiled"),
    level=Level.FIELD,
    question="Has the field drain tile?",
    aliases=("tile", "drain tile", "tile drained", "tile drainage", "drain tiled"),
)
floodway = ChoiceFact(
    name="floodway",
    label="a floodway",
    phrases=("the ground is outside the floodway", "the ground is in a floodway"),
    level=Level.FIELD,
    question="Does any of the ground lie in a floodway?",
)
erosion_waiver = ChoiceFact(
    name="erosion_waiver",
    label="an erosion waiver",
    phrases=("no erosion waiver is stated", "the farm has shown DNR that tillage would erode the field"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Has the farm shown DNR that the field cannot be tilled and still meet tolerable soil loss?",
)
nr214_approval = ChoiceFact(
    name="nr214_approval",
    label="DNR's case-by-case approval",
    phrases=("no case-by-case approval is stated", "DNR approved the site case by case"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Has DNR approved this field for wastewater despite its slope or thin soil?",
)
county_exemption = ChoiceFact(
    name="county_exemption",
    label="Kewaunee County's exemption",
    phrases=("no written exemption is stated", "the county exempted it in writing"),
    blank=("no",),
    claim=True,
    level=Level.FIELD,
    question="Has Kewaunee County exempted this field from its winter ban, in writing?",
)
