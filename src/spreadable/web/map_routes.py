"""What the map in the browser fetches for itself: the state's counties and places, and the farm's own photo."""

import json
from functools import cache

from fastapi import APIRouter
from fastapi.responses import Response

from spreadable import __version__
from spreadable.api.screens.base_maps import photo_tile, wisconsin
from spreadable.web.app_state import AppState

WISCONSIN = f"/map/wisconsin-{__version__}.json"
PHOTO = "/map/photo/{farm}/{z}/{x}/{y}"


def map_routes(state: AppState) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get(WISCONSIN)
    async def counties_and_places() -> Response:
        body = await state.workers.in_thread(_wisconsin)
        return Response(body, media_type="application/json", headers={"Cache-Control": "max-age=86400"})

    @router.get(PHOTO)
    async def photo(farm: str, z: int, x: int, y: int) -> Response:
        tile = await state.workers.in_thread(lambda: (found := state.farm_with(farm)) and photo_tile(found, z, x, y))
        return Response(tile, media_type="image/webp") if tile else Response(status_code=204)

    return router


@cache
def _wisconsin() -> str:
    return json.dumps(wisconsin(), separators=(",", ":"))
