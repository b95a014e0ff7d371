"""The routes for other programs."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from spreadable import __version__
from spreadable.errors import InputError, Problem, ServiceError
from spreadable.evaluate.answers import Answers
from spreadable.facts.soil import field
from spreadable.farm.snapshot import FarmSnapshot
from spreadable.files.job_logs import Inputs
from spreadable.logic.columns import name_key
from spreadable.reports import features
from spreadable.web import tasks
from spreadable.web.desk import Desk, OpenFarm, key_of
from spreadable.web.tasks import LawChoice
from spreadable.web.wording import for_the_page

Text = Annotated[str, StringConstraints(strict=True, max_length=10_000)]
Application = dict[Text, Text | bool | int | float | None]
_QUICK = 20
"""More applications than this are judged in another process."""
_EXAMPLE = {"field": "North 40", "date": "2026-10-14", "rate_gal_ac": 16_000, "method": "injected"}
_A_JOB = "Each query parameter is a fact of the job, as in `?method=injected&rate_gal_ac=12000&source=Main pit`."
Chosen = Annotated[str | None, Query(description="Only this field.")]


class Check(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    applications: list[Application] = Field(min_length=1, max_length=5_000, examples=[[_EXAMPLE]])
    rules: list[str] | str | None = Field(None, description="Of nr151, nr243, nrcs590 and local.")
    edition: str | None = Field(None, description="in-force or proposal-2017.")


class Refusal(BaseModel):
    detail: str


def api(desk: Desk) -> FastAPI:
    app = FastAPI(
        title="Spreadable", version=__version__, docs_url=None, redoc_url=None, responses={"4XX": {"model": Refusal}}
    )
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)

    def opened() -> OpenFarm:
        if not desk.farm:
            raise HTTPException(409, "No farm is open. Open one in the app.")
        return desk.farm

    @app.get("/api/about")
    async def about() -> dict[str, str | None]:
        """The version, and a key that tells which farm is open."""
        return {"app": "spreadable", "version": __version__, "key": key_of(desk.farm.path) if desk.farm else None}

    @app.post("/api/check", response_model=dict[str, Any])
    async def check(asked: Check) -> Response:
        """Judge applications. If any names a field of the open farm, its map and its log count. Nothing is stored."""
        rules = ",".join(asked.rules) if isinstance(asked.rules, list) else asked.rules
        law = desk.law._replace(
            rules=desk.law.rules if rules is None else rules, edition=asked.edition or desk.law.edition
        )
        if len(asked.applications) <= _QUICK:
            report = await desk.workers.quick(_check, law, asked.applications, desk.farm)
        else:
            report = await desk.workers.apart(
                _check, law, asked.applications, desk.farm and OpenFarm(desk.farm.path, law)
            )
        if problems := report["problems"]:
            return JSONResponse({"detail": str(Problem(**problems[0])), **report}, 422)
        return JSONResponse(report)

    @app.get("/api/fields", response_model=dict[str, Any])
    async def fields() -> Response:
        """The farm's fields, as GeoJSON."""
        farm = opened()
        return JSONResponse(await desk.workers.quick(lambda: features.fields(farm.contents())))

    @app.get("/api/zones", response_model=dict[str, Any], description=f"A job's zones, as GeoJSON. {_A_JOB}")
    async def zones(request: Request, field: Chosen = None) -> Response:
        farm = opened()
        return JSONResponse(await desk.workers.quick(lambda: features.zones(farm.prospect(_job(request)))))

    @app.get("/api/week", response_model=dict[str, Any], description=f"Asks the Weather Service. {_A_JOB}")
    async def week(request: Request, field: Chosen = None) -> Response:
        found = await desk.workers.apart(tasks.week, opened().path, desk.law, _job(request), None, ".json")
        return Response(found, media_type="application/json")

    return app


def _job(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.query_params.items() if name != "token"}


def _check(law: LawChoice, applications: list[Application], farm: OpenFarm | None) -> dict[str, Any]:
    inputs = Inputs.read(law.load(), applications)
    named = {name_key(name) for name in inputs.log.rows[field].labels} - {""}
    if farm and named & _fields(farm.contents()):
        return inputs.on(farm.zoned()).check({}, Answers()).to_dict()
    report = inputs.check({}, Answers())
    if farm:
        report.warnings.append(Problem("No field of the open farm is named, so its map and log were not used."))
    return report.to_dict()


def _fields(farm: FarmSnapshot) -> set[str]:
    return set(map(name_key, farm.fields[field].labels))


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first: Mapping[str, Any] = error.errors()[0]
        why = f"{'.'.join(map(str, first['loc'][:4]))}: {first['msg']}."
    else:
        why = for_the_page(str(error).removeprefix("--set "))
    return JSONResponse(
        {"detail": why.encode(errors="replace").decode()}, 424 if isinstance(error, ServiceError) else 422
    )
