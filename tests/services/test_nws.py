"""The replies are made up, except where a test takes `shared`."""

import pytest
from loopback import Loopback, Reply

from spreadable.actions import GiveOption
from spreadable.errors import ServiceError
from spreadable.services.nws import grid_forecasts

GREEN_BAY = (44.5013, -88.0622)
FORECAST = b'{"properties": {"updateTime": "2026-10-16T19:57:04+00:00"}}'


def cell(server, name="GRB/78,31"):
    return {"properties": {"forecastGridData": f"{server.url}/gridpoints/{name}"}}


def problem(status, title):
    body = {"title": title, "type": "made-up", "status": status, "detail": "Made up.", "correlationId": "0"}
    return Reply(body, status)


@pytest.mark.parametrize("name", ["GRB_78_31_trimmed", "rain_redated", "snow_redated"])
def test_a_recorded_forecast_is_handed_on_untouched_from_the_configured_server(server, shared, name):
    recorded = (shared / f"data/nws/gridpoints_{name}.json").read_bytes()
    lookup = (shared / "data/nws/points_GRB_trimmed.json").read_bytes()
    server.on("/points/44.5013,-88.0622$", lookup.replace(b"https://api.weather.gov", server.url.encode()))
    server.on("/gridpoints/GRB/78,31$", recorded)
    assert grid_forecasts([(44.501312, -88.062249)]) == [recorded]
    assert all(each.headers["User-Agent"].startswith("spreadable/") and not each.query for each in server.asked())


def test_points_in_one_cell_share_one_download(server):
    server.on("/points/44", cell(server))
    server.on("/points/45", cell(server, "GRB/80,50"))
    server.on("/gridpoints/", FORECAST)
    first, other, *rest = grid_forecasts([GREEN_BAY, (45, -88), GREEN_BAY, *((44.5, -88 - n / 1e4) for n in range(9))])
    assert all(each is first for each in rest)
    assert other is not first
    assert len(server.asked("/gridpoints/")) == 2
    assert len(server.asked("/points/45,-88$")) == 1


def test_150_fields_in_two_cells_take_a_few_requests_and_each_gets_its_own_cell(server):
    def outline(west):
        ring = [[west, 44.5], [west + 0.03, 44.5], [west + 0.03, 44.522], [west, 44.522], [west, 44.5]]
        return {"geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": {"west": west}}

    server.on("/points/", lambda asked: cell(server, f"GRB/{1 + (float(asked.path.split(',')[1]) > -88)},1"))
    server.on("/GRB/1,1", outline(-88.03))
    server.on("/GRB/2,1", outline(-88))
    points = [(44.51, -88.02235 + n * 0.0003) for n in range(150)]
    assert [b"-88.03" in reply for reply in grid_forecasts(points)] == [True] * 75 + [False] * 75
    assert len(server.asked()) <= 4 + 7 + 2  # The first few, those within 0.001 degree of the edge, and the cells.


def test_an_old_cell_is_looked_up_again_past_any_cache(server):
    server.on("/points/", cell(server, "GRB/77,30"), cell(server))
    server.on("/GRB/78,31", FORECAST)
    assert grid_forecasts([GREEN_BAY]) == [FORECAST]
    assert server.asked("/points/")[1].headers["Cache-Control"] == "no-cache"


def test_a_cell_that_stays_missing_is_an_error(server):
    server.on("/points/", cell(server))
    with pytest.raises(ServiceError, match=r"no forecast for the cell that it names for 44\.5013,-88\.0622"):
        grid_forecasts([GREEN_BAY])


def test_a_link_to_another_server_is_not_followed(server):
    with Loopback() as other:
        server.on("/points/", cell(other))
        server.on("/gridpoints/GRB/78,31", FORECAST)
        assert grid_forecasts([GREEN_BAY]) == [FORECAST]


@pytest.mark.parametrize("status", [403, 429, 500, 503])
def test_a_failure_that_clears_by_the_third_try_is_not_noticed(server, status):
    server.on("/points/", cell(server))
    server.on("/gridpoints/", problem(status, "Unexpected Problem"), problem(status, "Unexpected Problem"), FORECAST)
    assert grid_forecasts([GREEN_BAY]) == [FORECAST]


@pytest.mark.parametrize(
    ("answer", "words", "tries"),
    [
        (problem(500, "Unexpected Problem"), "error 500: Unexpected Problem: Made up. Try again later", 3),
        (problem(503, "Forecast Grid Expired"), "error 503: Forecast Grid Expired", 3),
        (problem(400, "Bad Request"), "error 400: Bad Request.*correct them in a file of settings", 1),
        (Reply(problem(503, "Unavailable Web Service").body), "error 503", 3),
        (b"<html><h1>Sign in to the guest network</h1>", 'sent "Sign in to the guest network" in place of', 1),
        (b"", "sent nothing", 1),
        ({}, "sent no forecast", 1),
    ],
)
def test_a_lasting_failure_says_why(server, answer, words, tries):
    server.on("/points/", cell(server))
    server.on("/gridpoints/", answer)
    with pytest.raises(ServiceError, match=words) as failed:
        grid_forecasts([GREEN_BAY])
    assert len(server.asked("/gridpoints/")) == tries
    assert failed.value.actions == (GiveOption("services", "FILE.toml"),) * ("settings" in words)


def test_a_place_with_no_cell_is_an_error(server):
    server.on("/points/", {"properties": {"forecastGridData": None}})
    with pytest.raises(ServiceError, match="names no forecast cell"):
        grid_forecasts([GREEN_BAY])


def test_no_points_ask_nothing(server):
    assert grid_forecasts([]) == []
    assert not server.asked()
