"""Who besides its owner may use a dataset, a session, an evaluation or an import."""

from typing import Literal, Self

from pydantic import model_validator

from clustune.schemas.common import Body, Name, Reply

Access = Literal["none", "view", "rate", "edit"]


class ShareChange(Body):
    """Give either `member` or `everyone`."""

    member: Name | None = None
    """The name of a token."""
    everyone: bool = False
    access: Access
    """Each includes those before it. `rate` is for sessions, and `none` takes a share back."""

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if self.everyone == (self.member is not None):
            raise ValueError("give either `member`, a token's name, or `everyone`: true")
        return self


class Share(Reply):
    member: str | None
    """Null stands for everyone."""
    access: Access
    through: str | None
    """For a dataset: the session or evaluation whose share carries this one."""


class Sharing(Reply):
    owner: str | None
    """Null if it belongs to the administrators."""
    access: Literal["view", "rate", "edit", "own"]
    """The caller's."""
    shares: list[Share]
    """Empty unless the caller is the owner or an administrator."""
