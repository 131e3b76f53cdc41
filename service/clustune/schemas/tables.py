"""How a file is to be read, and what its columns turned out to be."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["number", "category", "date", "text", "vector", "set"]
DecimalMark = Literal[".", ","]
DateOrder = Literal["day_first", "month_first", "year_first"]
FileFormat = Literal["csv", "arff", "json", "xlsx", "parquet"]
ExportFormat = Literal["csv", "xlsx", "parquet"]
Notation = Literal["measure", "clock"]


class ColumnOptions(BaseModel):
    """Overrides for one column."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind | None = Field(None, description="What the column holds.")
    used: bool | None = Field(None, description="Whether it counts in the distance by default.")


class ReadOptions(BaseModel):
    """Settles what a file leaves open. Most files need none of these."""

    model_config = ConfigDict(extra="forbid")

    format: FileFormat | None = Field(
        None,
        description="By default, from the file's first bytes and name. `xlsx` is any workbook.",
    )
    encoding: str | None = Field(
        None, max_length=40, description="Of a text file that is not UTF-8, such as cp1252."
    )
    delimiter: str | None = Field(
        None, pattern=r"^(tab|[\t !#-/:-@\[-`{-~])$", description="One character, or `tab`."
    )
    decimal: DecimalMark | None = Field(
        None, description="The decimal mark of numbers that can be read both ways, such as 1,234."
    )
    date_order: DateOrder | None = Field(
        None, description="The order of dates that can be read both ways, such as 01/02/2024."
    )
    sheet: str | None = Field(None, description="The name of a workbook's sheet.")
    header_row: int | None = Field(
        None, ge=0, le=1000, description="The row with the column names, from 1; 0 if none has."
    )
    footer_rows: int | None = Field(
        None, ge=0, le=100, description="How many rows at the end are remarks, not data."
    )
    totals_row: Literal["drop", "keep"] | None = Field(
        None, description="What to do with rows that look like totals."
    )
    units_row: Literal["drop", "keep"] | None = Field(
        None, description="What to do with a row of units or descriptions below the header."
    )
    missing: list[str] = Field(
        default_factory=list, description="More spellings of a missing value, such as -999."
    )
    columns: dict[str, ColumnOptions] = Field(
        default_factory=dict, description="Overrides, by column name."
    )
    accept_loss: bool = Field(
        False, description="Go on although a kind in `columns` leaves some cells without a value."
    )


class ColumnRule(BaseModel):
    """All that is needed to read new rows as a column's own rows were read."""

    model_config = ConfigDict(frozen=True)

    name: str
    kind: Kind
    version: int = Field(
        1, description="A rule keeps reading cells as the release that made it did."
    )
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    last_year: int | None = Field(
        None, description="The latest year that two digits can stand for; by default 2068."
    )
    notation: Notation | None = Field(
        None, description="Numbers are written as measures (72 kg, €1.5M) or as times (1:30)."
    )
    unit: str | None = Field(None, description="The sign, currency or unit that the values are in.")
    missing: tuple[str, ...] = Field((), description="More spellings of a missing value.")
    lenient: bool = Field(False, description="A cell of another kind counts as missing.")
    levels_from: Literal["number", "date"] | None = Field(
        None, description="Categories are numbers or dates, so that 1 and 1.0 are the same."
    )
    truth: tuple[str, str] | None = Field(
        None, description="The column's spellings of false and true, which match in any case."
    )
    tick_box: bool = Field(False, description="A blank is the category `not ticked`.")
    dimensions: int | None = Field(None, description="How many numbers each vector has.")
    separator: str | None = Field(None, description="What stands between a set's options.")


class ColumnInfo(BaseModel):
    name: str
    kind: Kind
    missing: int = Field(description="Rows without a value.")
    distinct: int = Field(description="Different values.")
    used: bool = Field(description="Whether it counts in the distance by default.")
    reason: str | None = Field(None, description="Why it is not used.")
    description: str | None = Field(
        None, description="What the file says below the name, such as a survey's question."
    )
    order: list[str] | None = Field(
        None, description="Its categories, lowest first, if they are steps of a known scale."
    )
    longitude: str | None = Field(
        None, description="If it seems to be a latitude: the column that makes a place with it."
    )
    rule: ColumnRule


class TableInfo(BaseModel):
    """A table without its rows."""

    version: int = Field(description="Of the stored form.")
    row_count: int
    chunk_rows: int = Field(description="Rows in each stored chunk but the last.")
    columns: list[ColumnInfo]
    notes: list[str]
    file_notes: list[str] = Field(description="Those notes that outlast a change of kinds.")
    overrides: dict[str, ColumnOptions] = Field(description="What the user set, by column name.")
