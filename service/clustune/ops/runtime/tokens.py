"""Named bearer tokens. These take the database alone, so that the CLI needs nothing else."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from clustune.errors import ConflictError, InvalidInputError, NotFoundError
from clustune.store import access, tokens
from clustune.store.access import Caller
from clustune.store.database import Database


@dataclass(frozen=True)
class Token:
    name: str
    is_admin: bool
    created_at: datetime
    revoked: bool


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def create(database: Database, name: str, is_admin: bool = False) -> str:
    """Returns the secret, which is not kept."""
    if not (name.strip() and name.isprintable() and len(name) <= 200):
        raise InvalidInputError("A token's name must be 1 to 200 printable characters.")
    secret = f"ct_{secrets.token_urlsafe(32)}"
    with database.write() as db:
        if not tokens.add(db, name, _digest(secret), is_admin):
            raise ConflictError(f"A token is named {name!r}. Revoke it, or choose another name.")
    return secret


def every(database: Database) -> list[Token]:
    with database.read() as db:
        return [
            Token(name, is_admin, datetime.fromtimestamp(created_at, UTC), revoked_at is not None)
            for name, is_admin, created_at, revoked_at in tokens.every(db)
        ]


def any_unowned(database: Database) -> bool:
    """Whether anything belongs to the administrators, having been stored without an owner."""
    with database.read() as db:
        return access.any_unowned(db)


def revoke(database: Database, name: str) -> None:
    with database.write() as db:
        if not tokens.revoke(db, name):
            raise NotFoundError(f"No live token is named {name!r}. See `clustune token list`.")


def look_up(database: Database, secret: str) -> tuple[Caller | None, bool]:
    """The token's holder if it is live, and whether any token was ever made.

    Revoked tokens count as made, so that revoking the last one does not open the server.
    """
    with database.read() as db:
        return tokens.look_up(db, _digest(secret))
