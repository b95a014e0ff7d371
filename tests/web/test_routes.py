"""The routes, and who may reach them. Every request goes to a server that the test started."""

import json
import socket
from pathlib import PurePosixPath

import pytest
import shapely
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import spreadable
from spreadable.web.app_state import file_name
from spreadable.web.guard import Access, Guard
from spreadable.web.shortcut import shortcut

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"


@pytest.mark.parametrize("count", [1, 30])
def test_check_answers_as_the_library_does(demo, harmless, count):
    rows = [harmless | {"rate_gal_ac": 16_000, "field": f"Elsewhere {number}"} for number in range(count)]
    found = demo.http.post("/api/check", json={"applications": rows, "rules": ["nr151"]}).json()
    assert found["results"] == json.loads(json.dumps(spreadable.check(rows, rules="nr151").to_dict()["results"]))
    assert (found["results"][0]["verdict"], found["results"][0]["max_rate"]["value"]) == ("prohibited", 13_500)
    assert "map and log were not used" in found["warnings"][-1]["message"]


@pytest.mark.parametrize(("count", "name"), [(1, "north 80"), (30, "north 80"), (1, "Nroth 80")])
def test_a_field_of_the_open_farm_is_judged_on_its_map(demo, count, name):
    rows = [{"field": name, "date": "2026-11-20", "rate_gal_ac": 100, "method": "injected"}] * count
    report = demo.http.post("/api/check", json={"applications": rows}).json()
    found, expected = report["results"][0], spreadable.check(rows, farm=demo.farm).results[0]
    assert (found["verdict"], found.get("acres")) == (expected.verdict, pytest.approx(expected.acres, abs=0.02))
    assert "were not used" not in str(report["warnings"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "JSON"),
        ("[]", "body"),
        ("{}", "applications"),
        ('{"applications": []}', "applications"),
        ('{"applications": [{}]}', ""),
        ('{"applications": [{"nonsense": 1}]}', "nonsense"),
        ('{"applications": ["/etc/hosts"]}', "applications.0"),
        ('{"applications": [{"rate_gal_ac": [1]}]}', "rate_gal_ac"),
        ('{"applications": [{"rate_gal_ac": NaN}]}', "rate_gal_ac"),
        ('{"applications": [{"rate_gal_ac": "lots", "field": "A"}]}', "lots"),
        ('{"applications": [{"rate_gal_ac": 1e999}]}', "rate_gal_ac"),
        ('{"applications": [{"rate_gal_ac": 9000, "field": "\\ud800"}]}', "field"),
        ('{"applications": [{"rate_gal_ac": 9000}], "rules": ["nr1"]}', "nr1"),
        ('{"applications": [{"rate_gal_ac": 9000}], "edition": "old"}', "old"),
        ('{"applications": [{"rate_gal_ac": 9000}], "farm": "other.gpkg"}', "farm"),
        pytest.param("[" * 100_000, "", id="deep"),
        pytest.param(" " * (Guard.LARGEST + 1), "limit", id="large"),
    ],
)
def test_a_bad_request_names_its_cause(demo, body, cause):
    reply = demo.http.post("/api/check", content=body, headers={"Content-Type": "application/json"})
    assert reply.is_client_error
    assert cause in reply.json()["detail"]


def test_a_body_of_no_stated_length_is_capped(demo):
    parts = (b" " * 100_000 for _ in range(Guard.LARGEST // 100_000 + 1))
    assert demo.http.post("/api/check", content=parts, headers={"Content-Type": "application/json"}).status_code == 413


def test_the_zones_tile_their_field(demo):
    (field,) = (
        each for each in demo.http.get("/api/fields").json()["features"] if each["properties"]["field"] == "Home"
    )
    job = {"field": "Home", "date": "2026-10-14", "rate_gal_ac": 3_000}
    zones = demo.http.get("/api/zones", params=job).json()["features"]
    assert sum(each["properties"]["acres"] for each in zones) == pytest.approx(field["properties"]["acres"], abs=0.01)
    assert shapely.box(-87.8, 44.3, -87.3, 44.7).contains(shapely.geometry.shape(zones[0]["geometry"]))
    assert {"prohibited", "cannot-tell"} == {each["properties"]["verdict"] for each in zones}


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/zones?rate_gal_ac=lots", 422, "lots"),
        ("/api/zones?field=Hom", 422, '"Home"'),
        ("/api/week?forecast=saved.json", 422, "forecast"),
        ("/api/week", 424, "404"),
    ],
)
def test_a_bad_query_names_its_cause_and_no_folder(demo, path, status, cause):
    reply = demo.http.get(path)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)
    assert str(demo.folder) not in reply.text


def test_the_routes_are_described(demo):
    assert {"/api/check", "/api/fields", "/api/zones", "/api/week"} <= demo.http.get("/openapi.json").json()[
        "paths"
    ].keys()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_is_refused_on_every_way_in(demo, headers):
    for path in ("/", "/api/fields", SOCKET.replace("websocket", "polling")):
        assert demo.http.get(path, headers=headers).status_code == 403
    others = {name: value for name, value in headers.items() if name != "Host"}
    address = f"ws://{headers.get('Host', f'127.0.0.1:{demo.port}')}{SOCKET}"
    with socket.create_connection(("127.0.0.1", demo.port)) as ours, pytest.raises(InvalidStatus, match="403"):
        connect(address, sock=ours, additional_headers=others, proxy=None).close()


def test_its_own_pages_may_open_the_socket(demo):
    with connect(f"ws://127.0.0.1:{demo.port}{SOCKET}", origin=demo.url, proxy=None) as opened:
        assert "sid" in opened.recv()


def test_the_farms_network_needs_the_token(serve):
    app = serve("--host=0.0.0.0")
    token = app.link.partition("?token=")[2]
    assert len(token) >= 22
    assert "▄" in app.printed
    for path in ("/", "/api/about", "/openapi.json", "/?token=é"):
        assert app.http.get(path).status_code == 401
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{app.port}{SOCKET}", proxy=None).close()
    assert app.http.get("/api/fields", headers={"Authorization": f"Bearer {token}"}).status_code == 409
    assert app.http.get(f"/?token={token}", follow_redirects=True).url.query == b""
    assert app.http.get("/api/about").status_code == 200


def test_only_loopback_goes_without_a_token():
    assert [bool(Access.to(host, 1).token) for host in ("127.0.0.1", "localhost", "::1", "192.0.2.7")] == [0, 0, 0, 1]


def test_a_second_launch_opens_the_first(demo, run, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert "already running" in run("serve", demo.farm, "--port", demo.port).out
    assert opened == [f"{demo.url}/"]
    other = run("serve", spreadable.Farm.create(tmp_path / "other.gpkg").path, "--port", demo.port)
    assert (other.code, "is taken" in other.err) == (2, True)


@pytest.mark.parametrize(
    ("platform", "line"),
    [
        ("linux", 'Exec="/my apps/100%%/spreadable-app"'),
        ("darwin", "'/my apps/100%/spreadable-app' &"),
        ("win32", "URL=file:///my%20apps/100%25/spreadable-app.exe"),
    ],
)
def test_a_shortcut_quotes_its_launcher(platform, line):
    assert line in shortcut(platform, PurePosixPath("/my apps/100%/spreadable-app"))[1].splitlines()


@pytest.mark.parametrize(
    ("given", "name"), [("../../a.csv", "a.csv"), ("C:\\b.zip", "C_b.zip"), ("..", "unnamed"), ("nul.csv", "_nul.csv")]
)
def test_a_users_text_names_one_file(given, name):
    assert file_name(given) == name
