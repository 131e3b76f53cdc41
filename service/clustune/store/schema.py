"""The tables. A change here needs a migration; a test fails when the two differ."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


class Text(sa.TypeDecorator[str]):
    """Text that both databases take: Postgres has no way to hold a NUL."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")


class Now(FunctionElement[float]):
    """Seconds since 1970 on the database's clock, the only one that all processes share."""

    type = sa.Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


Json = sa.JSON(none_as_null=True)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _id() -> sa.Column[Any]:
    return sa.Column("id", Text, primary_key=True)


def _owner(name: str, target: str, **options: Any) -> sa.Column[Any]:
    """A reference to the row with which this one is deleted."""
    key = sa.ForeignKey(target, ondelete="CASCADE")
    return sa.Column(name, Text, key, nullable=False, **options)


def _member() -> sa.Column[Any]:
    return sa.Column("owner", Text, doc="A token's name. Null stands for the administrators.")


def _created_at(**options: Any) -> sa.Column[Any]:
    return _required("created_at", sa.Double, default=Now(), **options)


datasets = sa.Table(
    "datasets",
    metadata,
    _id(),
    _required("name", Text),
    _required("version", sa.Integer, doc="The number of the current version."),
    _created_at(index=True),
    _member(),
)

# A version never changes. It has no dataset while its parts are being written, a transaction
# each so that other writers get their turn, and again while they are being removed.
versions = sa.Table(
    "versions",
    metadata,
    _id(),
    sa.Column("dataset_id", Text, sa.ForeignKey("datasets.id", ondelete="SET NULL")),
    sa.Column("number", sa.Integer),
    sa.Column("origin", Text, doc="How it came from the one before."),
    _required("rows_id", Text, doc="Shared by versions that only type the same rows otherwise."),
    _required("row_count", sa.Integer),
    _created_at(),
    _required("description", Json, doc="The columns, the notes and how the file was read."),
    sa.UniqueConstraint("dataset_id", "number"),
)

version_parts = sa.Table(
    "version_parts",
    metadata,
    _owner("version_id", "versions.id", primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    _required("data", sa.LargeBinary),
)

# Anything that workers advance in slices. Each kind keeps the rest in a table of its own.
jobs = sa.Table(
    "jobs",
    metadata,
    _id(),
    _required("kind", Text),
    _owner("dataset_id", "datasets.id", index=True),
    _required("status", Text, index=True),
    _required("urgent", sa.Boolean, doc="A person is waiting for it."),
    _required("lease_token", sa.Integer, default=0, doc="Rises with every claim."),
    sa.Column("lease_until", sa.Double),
    _required("attempts", sa.Integer, default=0, doc="Claims since a slice was last saved."),
    _required("sent_at", sa.Double, default=Now(), doc="When it was last put on the queue."),
    sa.Column("error", Text),
    _created_at(index=True),
    _required("updated_at", sa.Double, default=Now()),
    _member(),
)

sessions = sa.Table(
    "sessions",
    metadata,
    _owner("id", "jobs.id", primary_key=True),
    _required("problem_id", Text, doc="What it searches now."),
    sa.Column("name", Text),
    sa.Column("created_by", Text),
    _required("budget", sa.Integer),
    _required("evaluations", sa.Integer, default=0),
    _required("past_evaluations", sa.Integer, default=0, doc="On earlier versions."),
    _required("slices", sa.Integer, default=0),
    _required("answers", sa.Integer, default=0, doc="Entries of feedback that stand."),
    sa.Column("best_id", Text),
    sa.Column("searched_id", Text, doc="While `best_id` is pinned, the search's own best."),
    sa.Column("proposal_id", Text),
    sa.Column("rival_id", Text, doc="The second proposal of a pair."),
    sa.Column("outlook", Json),
    _required("setup", Json, doc="What the session shows of how it was set up."),
)

# What a session searches: never changed, so that older clusterings keep their scaling and rows.
problems = sa.Table(
    "problems",
    metadata,
    _id(),
    _owner("session_id", "sessions.id", index=True),
    sa.Column("version_id", Text, sa.ForeignKey("versions.id"), nullable=False, index=True),
    _required("selection", Json, doc="The features, the label and their kinds."),
    _required("definition", Json),
)

checkpoints = sa.Table(
    "checkpoints",
    metadata,
    _owner("problem_id", "problems.id", primary_key=True),
    _required("data", sa.LargeBinary, doc="The open list and the random state."),
)

journal = sa.Table(
    "journal",
    metadata,
    _owner("problem_id", "problems.id", primary_key=True),
    sa.Column("slice", sa.Integer, primary_key=True),
    _required("evaluations", sa.Integer, doc="The search's total when the slice ended."),
    _required("improvements", Json),
    _required("data", sa.LargeBinary, doc="The slice's visited states and Q-value changes."),
)

clusterings = sa.Table(
    "clusterings",
    metadata,
    _id(),
    _owner("session_id", "sessions.id"),
    _owner("problem_id", "problems.id", index=True),
    _required("slice", sa.Integer),
    _required("evaluations", sa.Integer),
    _created_at(),
    _required("summary", Json, doc="The reward, the weights and the sizes."),
    _required("data", sa.LargeBinary),
    sa.Index(None, "session_id", "slice"),
)

cluster_names = sa.Table(
    "cluster_names",
    metadata,
    _owner("clustering_id", "clusterings.id", primary_key=True),
    sa.Column("cluster", sa.Integer, primary_key=True),
    _owner("session_id", "sessions.id", index=True),
    _required("slice", sa.Integer, doc="The clustering's; the name holds from there on."),
    sa.Column("name", Text),
    sa.Column("note", Text),
    _created_at(),
)

feedback = sa.Table(
    "feedback",
    metadata,
    _id(),
    _owner("session_id", "sessions.id"),
    _required("position", sa.Integer),
    _required("answer", Json),
    sa.Column("analyst", Text),
    _created_at(),
    sa.Column("undone_at", sa.Double),
    sa.Column("undone_by", Text),
    sa.UniqueConstraint("session_id", "position"),
)

# A copy of what a problem starts from, so that the source may change or go.
inheritances = sa.Table(
    "inheritances",
    metadata,
    _owner("problem_id", "problems.id", primary_key=True),
    _required("same_rows", sa.Boolean),
    sa.Column("anchor_id", Text, doc="After a refresh, the earlier best on these rows."),
    _required("pairs_from", sa.Integer, default=0, doc="Feedback before this names other rows."),
    sa.Column("standing", Json, doc="After a refresh, the positions of the feedback that stood."),
    _required("experience", sa.LargeBinary),
)

# The datasets that an inheritance came from, through any number of copies. They may be deleted.
origins = sa.Table(
    "origins",
    metadata,
    _owner("problem_id", "problems.id", primary_key=True),
    sa.Column("dataset_id", Text, primary_key=True),
)

imports = sa.Table(
    "imports",
    metadata,
    _id(),
    sa.Column("created_by", Text),
    _created_at(index=True),
    _required("summary", Json),
    _required("experience", sa.LargeBinary),
    _member(),
)

refreshes = sa.Table(
    "refreshes",
    metadata,
    _id(),
    _owner("session_id", "sessions.id", index=True),
    _required("to_version", sa.Integer),
    sa.Column("created_by", Text),
    _created_at(),
    _required("report", Json),
)

# With a session and a clustering, it is the verdict on them.
evaluations = sa.Table(
    "evaluations",
    metadata,
    _owner("id", "jobs.id", primary_key=True),
    sa.Column("session_id", Text, index=True),
    sa.Column("clustering_id", Text, unique=True),
    sa.Column("created_by", Text),
    _required("done", sa.Integer, default=0),
    _required("setup", Json, doc="What it shows of how it was set up."),
    sa.Column("outcome", Json),
    _required("record", Json, default={}, doc="The trials so far."),
    _required("task", Json),
    sa.Column("checkpoint", sa.LargeBinary, doc="Of the search of the trial under way."),
)

trial_journal = sa.Table(
    "trial_journal",
    metadata,
    _owner("id", "evaluations.id", primary_key=True),
    sa.Column("evaluations", sa.Integer, primary_key=True, doc="The search's total at the time."),
    _required("data", sa.LargeBinary, doc="As in `journal`, and kept until the trial ends."),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("digest", Text, primary_key=True),
    _required("name", Text),
    _created_at(),
    sa.Column("revoked_at", sa.Double),
    _required("is_admin", sa.Boolean, server_default=sa.false()),
    sa.Index(
        None,
        "name",
        unique=True,
        sqlite_where=sa.text("revoked_at IS NULL"),
        postgresql_where=sa.text("revoked_at IS NULL"),
    ),
)

# A job's share that also has a dataset lets its member view that dataset.
shares = sa.Table(
    "shares",
    metadata,
    sa.Column("subject", Text, primary_key=True, doc="The id of a dataset, a job or an import."),
    sa.Column("member", Text, primary_key=True, doc="A token's name, or empty for everyone."),
    _required("level", sa.Integer),
    *(
        sa.Column(f"{kind}_id", Text, sa.ForeignKey(f"{kind}s.id", ondelete="CASCADE"), index=True)
        for kind in ("dataset", "job", "import")
    ),
)

idempotency_keys = sa.Table(
    "idempotency_keys",
    metadata,
    sa.Column("digest", Text, primary_key=True, doc="Of the caller and the key."),
    _required("request", Text, doc="A digest of the request that first used it."),
    sa.Column("reply", Text),
    sa.Column("subject", Text, doc="The dataset, job or import that the reply is about."),
    _created_at(index=True),
)
