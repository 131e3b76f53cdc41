"""Every setting, each read from the environment variable CLUSTUNE_<NAME>."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from clustune.errors import InvalidInputError

MIB = 2**20


class Settings(BaseSettings):
    """docs/settings.md explains each one."""

    model_config = SettingsConfigDict(env_prefix="CLUSTUNE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("clustune", appauthor=False))
    database_url: str | None = Field(default=None, repr=False)
    redis_url: str | None = Field(default=None, repr=False)
    database_connections: Annotated[int, Field(ge=2)] = 10

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()

    max_upload_bytes: PositiveInt = 1024 * MIB
    max_rows: PositiveInt = 10_000_000
    max_columns: PositiveInt = 5_000
    max_unpacked_bytes: PositiveInt = 4096 * MIB
    max_body_bytes: PositiveInt = 4 * MIB
    max_k: PositiveInt = 1_000
    max_beam_width: PositiveInt = 1_000
    max_budget: Annotated[int, Field(ge=1, lt=2**31)] = 1_000_000
    max_wait_seconds: PositiveFloat = 600
    max_open_waits: PositiveInt = 2_000

    threads: PositiveInt = Field(default_factory=lambda: os.process_cpu_count() or 1)
    concurrency: PositiveInt = 2
    slice_seconds: PositiveFloat = 0.2
    lease_seconds: PositiveFloat = 8
    max_crashes: PositiveInt = 4
    cache_bytes: PositiveInt = 1024 * MIB
    idempotency_hours: PositiveFloat = 24

    worker_metrics_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("redis_url")
    @classmethod
    def _redis_scheme(cls, url: str | None) -> str | None:
        if url and not url.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("it must start with redis://, rediss:// or unix://")
        return url

    @property
    def limits(self) -> dict[str, float]:
        return {name: value for name, value in self if name.startswith("max_")}

    @classmethod
    def load(cls, **given: object) -> Self:
        """The environment's settings, under those of `given` that are not None."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
        except ValidationError as error:
            faults = (f"{variable(str(e['loc'][0]))}: {e['msg']}." for e in error.errors())
            raise InvalidInputError(" ".join(faults)) from None


def variable(setting: str) -> str:
    return f"CLUSTUNE_{setting.upper()}"
