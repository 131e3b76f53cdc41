"""Owners and shares, and what a deleted dataset's traces are found by."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade():
    _add_owners()
    _add_reply_subjects()
    _add_origins()


def _belongs(table, column, target):
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [target], name=name, ondelete="CASCADE")


def _add_owners():
    for table in ("datasets", "jobs", "imports"):
        op.add_column(table, sa.Column("owner", sa.Text()))
    is_admin = sa.Column("is_admin", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("tokens", is_admin)
    op.execute("UPDATE tokens SET is_admin = TRUE")
    targets = {"dataset_id": "datasets.id", "job_id": "jobs.id", "import_id": "imports.id"}
    op.create_table(
        "shares",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        *(sa.Column(column, sa.Text()) for column in targets),
        *(_belongs("shares", column, target) for column, target in targets.items()),
        sa.PrimaryKeyConstraint("subject", "member", name=op.f("pk_shares")),
    )
    for column in targets:
        op.create_index(op.f(f"ix_shares_{column}"), "shares", [column])


def _add_reply_subjects():
    op.add_column("idempotency_keys", sa.Column("subject", sa.Text()))
    db = op.get_bind()
    noting = sa.text("UPDATE idempotency_keys SET subject = :subject WHERE digest = :digest")
    for digest, text in db.execute(sa.text("SELECT digest, reply FROM idempotency_keys")).all():
        reply = json.loads(text or "{}")
        db.execute(
            noting, {"digest": digest, "subject": reply.get("session_id") or reply.get("id")}
        )


def _add_origins():
    origins = op.create_table(
        "origins",
        sa.Column("problem_id", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Text(), nullable=False),
        _belongs("origins", "problem_id", "problems.id"),
        sa.PrimaryKeyConstraint("problem_id", "dataset_id", name=op.f("pk_origins")),
    )
    found = sa.text(
        "SELECT sessions.id, problem_id, dataset_id, setup "
        "FROM sessions JOIN jobs ON jobs.id = sessions.id"
    ).columns(setup=sa.JSON)
    sessions = {session.id: session for session in op.get_bind().execute(found)}

    def datasets_behind(session):
        while session and (reused := session.setup.get("reused")):
            if reused["source_kind"] != "session":
                return
            session = sessions.get(reused["source_id"])
            # A deleted source may have been on a deleted dataset, so it counts as one.
            yield session.dataset_id if session else "unknown"

    op.bulk_insert(
        origins,
        [
            {"problem_id": session.problem_id, "dataset_id": dataset_id}
            for session in sessions.values()
            for dataset_id in set(datasets_behind(session))
        ],
    )
