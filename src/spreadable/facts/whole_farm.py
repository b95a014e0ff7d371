"""Facts that hold for a whole farm."""

from spreadable.facts.fact import ChoiceFact, Level, NumberFact, TextFact
from spreadable.logic.ranges import Range
from spreadable.logic.units import HOURS, INCHES

farm = TextFact(
    name="farm",
    label="the farm",
    level=Level.PASS,
    question="Which farm is it?",
    aliases=("farm name", "operation name", "client", "customer", "grower", "producer"),
)
permit = TextFact(
    name="permit",
    label="the permit number",
    level=Level.FARM,
    question="What is the number of the farm's WPDES permit?",
    aliases=("permit number", "permit no", "wpdes number", "wpdes permit number"),
)
planner = TextFact(
    name="planner",
    label="the planner",
    level=Level.FARM,
    question="Who writes the farm's nutrient management plan?",
    aliases=("plan writer", "prepared by"),
)
cafo = ChoiceFact(
    name="cafo",
    label="a WPDES permit",
    phrases=("the farm has no WPDES permit", "the farm has a WPDES permit"),
    level=Level.FARM,
    question="Is the farm a permitted CAFO, with a WPDES permit?",
    aliases=("wpdes", "wpdes permit", "permitted", "permitted cafo", "cafo permit"),
)
runoff_rain_in = NumberFact(
    name="runoff_rain_in",
    label="the rain from which the plan expects runoff",
    unit=INCHES,
    plausible=Range(0, 10),
    claim=True,
    level=Level.FARM,
    question="From how much rain in 24 hours does the farm's plan expect runoff?",
)
swqma_option = ChoiceFact(
    name="swqma_option",
    label="the plan's SWQMA option",
    options=("1", "2", "3", "4", "5", "6"),
    several=True,
    level=Level.FARM,
    question="Which options of NR 243.14(4)(a) does the plan name for ground near water? Give one or several.",
    aliases=("swqma options", "swqma strategy"),
)
wastewater_winter_rule = ChoiceFact(
    name="wastewater_winter_rule",
    label="the winter rule named for wastewater",
    options=("nr243", "nr214", "none"),
    blank=("none",),
    claim=True,
    level=Level.FARM,
    question="Which rule does the plan name for process wastewater on frozen or snowy ground?",
)
immediate_hours = NumberFact(
    name="immediate_hours",
    label="the delay that the plan counts as immediate",
    unit=HOURS,
    plausible=Range(1, 24),
    offers=("1", "2", "4", "6", "12", "24"),
    level=Level.FARM,
    question="Within how many hours does the plan or permit count incorporation as immediate?",
)
