"""The services' addresses and column names: the defaults, overridden by the user's settings."""

import os
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from spreadable.errors import InputError

VARIABLE = "SPREADABLE_SERVICES"

# Each description ends the sentence "This setting must be ...".
Address = Annotated[
    str,
    Field(
        pattern=r"^(?-u:https?://[\w.-]+(:\d{1,5})?(/[\w./%~()-]*)?)$",
        description='an address in quotes, as in "https://example.org/path", with no "?"',
    ),
    AfterValidator(lambda address: address.rstrip("/")),
]
ColumnName = Annotated[
    str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_.]*$", description="the name of one column, in quotes")
]
"""A column name. It is put into SQL queries, so only these characters are allowed."""
ColumnNames = Annotated[
    ColumnName | Annotated[list[ColumnName], Field(min_length=1)],
    Field(description="the name of a column in quotes, or a list of the names that it may have"),
]


class _Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class Http(_Section):
    contact: str = Field(pattern=r"^[ -~]*$", description="an email address, in quotes")
    timeout_s: float = Field(gt=0, description="a number of seconds, over 0")
    patience_s: float = Field(gt=0, description="a number of seconds, over 0")
    retry_waits_s: list[Annotated[float, Field(ge=0)]] = Field(description="a list of seconds, as in [1, 5]")
    largest_mb: float = Field(gt=0, description="a number of megabytes, over 0")


class Endpoint(_Section):
    address: Address

    @property
    def columns(self) -> dict[str, Any]:
        """The service's name for each column that we use, by ours."""
        return self.model_dump(exclude={"address", "hides_public_wells"}, exclude_unset=True)


class LayerEndpoint(Endpoint):
    name: ColumnName = ""


class RoadsEndpoint(Endpoint):
    name: ColumnNames = ""


class WatersEndpoint(LayerEndpoint):
    water_type: ColumnName = ""


class WellsEndpoint(LayerEndpoint):
    well_type: ColumnName = ""
    well_status: ColumnName = ""
    location_method: ColumnName = ""
    hides_public_wells: bool = Field(False, description="true or false")


class SectionsEndpoint(Endpoint):
    township: ColumnNames
    range: ColumnNames
    direction: ColumnNames
    section: ColumnNames


class SoilsEndpoint(LayerEndpoint):
    slope_pct: ColumnName
    water_table_cm: ColumnName
    bedrock_cm: ColumnName


class ImageServices(_Section):
    addresses: list[Address] = Field(min_length=1, description='a list, as in ["https://example.org"]')


class PhotoService(_Section):
    address: Address
    credit: str = Field(description="some words, in quotes")


class TileServices(_Section):
    photo: Address
    roads: Address
    credit: str = Field(description="the words to print on the map, in quotes")


class Settings(_Section):
    http: Http
    forecast: Endpoint
    base_map: TileServices
    soils: SoilsEndpoint
    elevation: ImageServices
    streams: list[WatersEndpoint] = Field(min_length=1)
    lakes: list[WatersEndpoint] = Field(min_length=1)
    wetlands: list[LayerEndpoint] = Field(min_length=1)
    wells: list[WellsEndpoint] = Field(min_length=1)
    roads: list[RoadsEndpoint] = Field(min_length=1)
    sections: list[SectionsEndpoint] = Field(min_length=1)
    photo: PhotoService

    @property
    def layers(self) -> Mapping[str, list[Endpoint]]:
        """The ArcGIS layers, by the kind that they hold."""
        return {kind: sources for kind, sources in self if isinstance(sources, list)}


def read_settings(path: Path | None = None) -> Settings:
    """Return the defaults, overridden by the file that the environment names, and then by the file at `path`."""
    tables = tomllib.loads(files(__package__).joinpath("defaults.toml").read_text(encoding="utf-8"))
    for file in (Path(each).expanduser() for each in (os.environ.get(VARIABLE), path) if each):
        for heading, own in _read(file).items():
            default = tables.get(heading)
            tables[heading] = default | own if isinstance(default, dict) and isinstance(own, dict) else own
        try:
            Settings.model_validate(tables)
        except ValidationError as error:
            raise InputError(f"{file}: {_complaint(error.errors()[0])}") from None
    return Settings.model_validate(tables)


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        cure = f"Check the name given for the services' settings, and {VARIABLE}."
        raise InputError(f"{file} could not be read: {error.strerror}. {cure}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not TOML in UTF-8: {error}. Correct it.") from None


def _complaint(error: ErrorDetails) -> str:
    """Return one of pydantic's findings in the file's own terms."""
    heading, *keys = (step for step in error["loc"] if isinstance(step, str))
    if heading not in Settings.model_fields:
        return f'There is no service "{heading}". The headings are: {", ".join(Settings.model_fields)}.'
    section: Any = Settings.model_fields[heading].annotation
    if not keys or error["type"] == "missing":
        if get_args(section):
            lacking = f", and name its {keys[0]}" if keys and keys != ["address"] else ""
            return f"Give each source of {heading} the heading [[{heading}]] and an address{lacking}."
        return f"Put the settings of {heading} under the heading [{heading}]."
    key, [model] = keys[0], get_args(section) or [section]
    if key not in model.model_fields:
        return f'{heading} has no setting "{key}". It has: {", ".join(model.model_fields)}.'
    return f"{heading}.{key} must be {model.model_fields[key].description}."
