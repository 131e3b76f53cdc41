"""A session's result can be pinned."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade():
    op.add_column("sessions", sa.Column("searched_id", sa.Text()))
