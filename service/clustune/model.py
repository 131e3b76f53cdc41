"""A downloaded model, which assigns new rows with no server."""

from typing import Self, Unpack

import orjson
from pydantic import ValidationError

from clustune.engine.predict import model as engine
from clustune.errors import InvalidInputError
from clustune.files import Target, check_apart, format_of, replacing
from clustune.schemas.predictions import Prediction
from clustune.schemas.tables import ColumnRule, ExportFormat, ReadOptions
from clustune.sources import Data, FilePath, Reading, checked, describe, open_file, opened
from clustune.tables import Limits, read_columns
from clustune.tables.read.formats import Source
from clustune.tables.write.assigned import export_assigned, prediction_fields, read_sent


class _Stored(engine.Model, frozen=True):
    rules: tuple[ColumnRule, ...]


class Model:
    """One clustering's scaling, weights, centres and names."""

    def __init__(self, content: str | bytes) -> None:
        """From the JSON itself. `load` takes a path."""
        try:
            self._stored = _Stored.model_validate_json(content)
        except ValidationError as error:
            raise InvalidInputError(
                f"This is not a model that Clustune can read. {describe(error)} Get one with "
                "`clustune export --what model`."
            ) from None

    @classmethod
    def load(cls, path: FilePath) -> Self:
        with open_file(path) as file:
            return cls(file.read())

    @property
    def columns(self) -> list[str]:
        """Those that new rows must have."""
        return list(self._stored.needed)

    @property
    def weights(self) -> dict[str, float]:
        return self._stored.space.shown_weights(self._stored.weights)

    @property
    def names(self) -> dict[int, str]:
        """The clusters' names by id."""
        return dict(self._stored.names)

    def predict(self, data: Data, **reading: Unpack[Reading]) -> Prediction:
        """What the server answers for the same rows. Labels are the nearest centroid's."""
        options = checked(ReadOptions, reading)
        with opened(data) as source:
            predicted = self._predicted(source.readable(), source.filename, options)
        fields = prediction_fields(predicted, self.names)
        # Through JSON, so that float32 distances get the very digits that the server sends.
        as_sent = orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)
        return Prediction.model_validate_json(as_sent)

    def export_predictions(
        self,
        data: Data,
        to: Target,
        file_format: ExportFormat | None = None,
        **reading: Unpack[Reading],
    ) -> list[str]:
        """Write the rows as they came, with what `predict` finds beside them. Returns its notes."""
        options, chosen = checked(ReadOptions, reading), format_of(to, file_format)
        check_apart(data, to)
        with opened(data) as source:
            rows = source.readable(), source.filename, options
            predicted, rules = self._predicted(*rows), self._stored.rules
            sent = read_sent(rules, *rows, Limits())
            content = export_assigned(sent, rules, options, predicted, self.names, chosen)
        with replacing(to) as file:
            file.writelines(content)
        return predicted.notes

    def _predicted(self, source: Source, name: str, options: ReadOptions) -> engine.Prediction:
        stored, needed = self._stored, set(self._stored.needed)
        rules = [rule for rule in stored.rules if rule.name in needed]
        return stored.checked(read_columns(rules, source, name, options), stored.predict)

    def __repr__(self) -> str:
        return f"<Model of {len(self._stored.ids)} clusters on {len(self.columns)} columns>"
