"""The routes for other programs."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from spreadable import __version__
from spreadable.api.farm import Farm
from spreadable.api.screens import geojson
from spreadable.errors import InputError, ServiceError
from spreadable.web.app_state import AppState, farm_key
from spreadable.web.workers import check_json, report_bytes

Text = Annotated[str, StringConstraints(strict=True, max_length=10_000)]
Application = dict[Text, Text | bool | int | float | None]
_QUICK = 20
"""More applications than this are judged in another process."""
_EXAMPLE = {"field": "North 40", "date": "2026-10-14", "rate_gal_ac": 16_000, "method": "injected"}
_A_JOB = "Each query parameter is a fact of the job, as in `?method=injected&rate_gal_ac=12000&source=Main pit`."
Chosen = Annotated[str | None, Query(description="Only this field.")]


class CheckRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    applications: list[Application] = Field(min_length=1, max_length=5_000, examples=[[_EXAMPLE]])
    rules: list[str] | str | None = Field(None, description="Of nr151, nr243, nrcs590 and local.")
    edition: str | None = Field(None, description="in-force or proposal-2017.")


class Refusal(BaseModel):
    detail: str


def routes(state: AppState) -> FastAPI:
    app = FastAPI(
        title="Spreadable", version=__version__, docs_url=None, redoc_url=None, responses={"4XX": {"model": Refusal}}
    )
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)

    def opened() -> Farm:
        if not state.farm:
            raise HTTPException(409, "No farm is open. Open one in the app.")
        return state.farm

    @app.get("/api/about")
    async def about() -> dict[str, str | None]:
        """The version, and a key that tells which farm is open."""
        return {"app": "spreadable", "version": __version__, "key": farm_key(state.farm.path) if state.farm else None}

    @app.post("/api/check", response_model=dict[str, Any])
    async def check(asked: CheckRequest) -> Response:
        """Judge applications. If any names a field of the open farm, its map and its log count. Nothing is stored."""
        law = state.law.copy()
        law["rules"] = law["rules"] if asked.rules is None else asked.rules
        law["edition"] = asked.edition or law["edition"]
        run = state.workers.in_thread if len(asked.applications) <= _QUICK else state.workers.in_process
        report, problems = await run(check_json, asked.applications, state.farm, law)
        return JSONResponse({"detail": str(problems[0]), **report}, 422) if problems else JSONResponse(report)

    @app.get("/api/fields", response_model=dict[str, Any])
    async def fields() -> Response:
        """The farm's fields, as GeoJSON."""
        return JSONResponse(await state.workers.in_thread(geojson.fields, opened()))

    @app.get("/api/zones", response_model=dict[str, Any], description=f"A job's zones, as GeoJSON. {_A_JOB}")
    async def zones(request: Request, field: Chosen = None) -> Response:
        judge = partial(opened().job_map, set=_job(request), **state.law)
        return JSONResponse(await state.workers.in_thread(lambda: geojson.zones(judge())))

    @app.get("/api/week", response_model=dict[str, Any], description=f"Asks the Weather Service. {_A_JOB}")
    async def week(request: Request, field: Chosen = None) -> Response:
        make = partial(opened().week, set=_job(request), **state.law)
        return Response(await state.workers.in_process(report_bytes, make, ".json"), media_type="application/json")

    return app


def _job(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.query_params.items() if name != "token"}


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first: Mapping[str, Any] = error.errors()[0]
        why = f"{'.'.join(map(str, first['loc'][:4]))}: {first['msg']}."
    else:
        why = str(error)
    status = 424 if isinstance(error, ServiceError) else 422
    return JSONResponse({"detail": why.encode(errors="replace").decode()}, status)
