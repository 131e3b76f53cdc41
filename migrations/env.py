"""Alembic's entry point. `clustune migrate` hands it a connection with an open transaction."""

from alembic import context

from clustune.settings import Settings
from clustune.store.database import Database, locate
from clustune.store.schema import Text, metadata


def render_item(kind, item, _):
    """Migrations name plain types, so that they outlive changes to the package."""
    return "sa.Text()" if kind == "type" and isinstance(item, Text) else False


def migrate(connection):
    context.configure(
        connection=connection,
        target_metadata=metadata,
        render_as_batch=True,
        render_item=render_item,
    )
    context.run_migrations()


if (given := context.config.attributes.get("connection")) is not None:
    migrate(given)
else:
    settings = Settings.load()
    with Database(locate(settings.database_url, settings.data_dir), 1).write() as connection:
        migrate(connection)
