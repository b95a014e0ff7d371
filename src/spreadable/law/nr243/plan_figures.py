"""The figures that bind a farm's plan as a whole, and no single application."""

from spreadable.law.rule import CHECKED, CORROBORATED, Figure
from spreadable.logic.units import COUNT, DAYS

LARGE_CAFO = Figure(1_000, COUNT, "animal units from which a farm is a large CAFO", "NR 243.05", CORROBORATED)
LIQUID_STORAGE = Figure(180, DAYS, "storage for liquid manure", "NR 243.14(9)", CHECKED)
SOLID_STORAGE = Figure(59, DAYS, "storage for solid manure, through February and March", "NR 243.14(9)", CHECKED)
WINTER_QUANTITY = Figure(14, DAYS, "the least production that a winter plan covers", "NRCS 590 winter", CORROBORATED)
ACRES_A_SAMPLE = Figure(5, COUNT, "acres that one soil sample stands for", "NRCS 590 soil tests", CORROBORATED)
PLAN_YEARS = Figure(5, COUNT, "years that a permitted farm's plan covers", "DNR's NR 243 checklist", CHECKED)
