"""Rating in the terminal: show a proposal, read a line, pass the answer on."""

import sys

from clustune.cli import views, wishes
from clustune.cli.terminal import aside
from clustune.errors import ConflictError, InvalidInputError, NotFoundError
lazy from clustune.client import Client
lazy from clustune.local import Local
lazy from clustune.schemas.clusterings import Proposal
lazy from clustune.schemas.feedback import Feedback

type Backend = Client | Local

ANSWERS = (
    ("1 to 5", "Stars: 1 is useless and 5 is what you want"),
    ("a, b, =", "Of a pair, the better one, or that they are as good"),
    ("keep ID", "This cluster keeps exactly its rows"),
    ("merge ID ID", "Make these two clusters one"),
    ("split ID", "Split it. Add `by age, income`, `into 3`, or `by age at 40`"),
    ("rule RULE", "Set rows apart, as in `rule tenure under 3 and region is north or south`"),
    ("matters COLUMN", "This column must move rows"),
    ("ignore COLUMN", "Leave this column out"),
    ("release ID, release COLUMN", "End the orders on it"),
    ("k NUMBER", "Make that many clusters"),
    ("min SHARE", "No cluster has less of the rows, as in `min 5%`"),
    ("pin, unpin", "Make this one the result (of a pair, `pin b` too), or let the search choose"),
    ("orders", "List the orders in force"),
    ("together ROW ROW", "These rows, counted from 0, belong in one cluster"),
    ("apart ROW ROW", "These rows do not"),
    ("name ID TEXT", "Name a cluster"),
    ("rows", "Show each cluster's typical rows"),
    ("best", "Show the best clustering so far"),
    ("s, u, q", "Skip this one, undo your last answer, quit"),
)
_ROW_COLUMNS = 6


class Sitting:
    """One analyst's turn at a session. Each answer is stored as it is given."""

    def __init__(self, backend: Backend, session: str) -> None:
        self._backend, self._session = backend, session
        self._given: list[Feedback] = []
        self._screen = aside()

    def run(self) -> None:
        """Until the analyst quits, the input ends, or nothing is left to show."""
        try:
            while proposal := self._backend.proposal(self._session):
                self._show(proposal)
                while not self._take(proposal, self._ask(proposal)):
                    pass
        except EOFError:
            pass
        except KeyboardInterrupt:
            # It only ends the sitting, or `fit` would throw the answers away.
            if not self._given:
                raise
        self._screen.line()

    def _show(self, proposal: Proposal) -> None:
        screen, session = self._screen, self._backend.wait(self._session)
        screen.line()
        if session.answers and session.outlook:
            screen.line(session.outlook.advice)
        orders = self._backend.orders(self._session)
        title = f"Proposal {session.answers + 1}"
        shown = {" A": proposal, " B": proposal.rival} if proposal.rival else {"": proposal}
        for letter, clustering in shown.items():
            screen.line(f"--- {title}{letter} ".ljust(60, "-"))
            views.clusters(screen, clustering, orders)
            screen.line()

    def _ask(self, proposal: Proposal) -> str:
        wanted = "Better: a, b or =" if proposal.rival else "Stars, 1 to 5"
        print(f"{wanted} (s skips, u undoes, q quits, ? for more): ", end="", file=sys.stderr)
        sys.stderr.flush()
        line = sys.stdin.readline()
        if not line or line.strip().lower() in ("q", "quit"):
            raise EOFError
        if not sys.stdin.isatty():
            self._screen.line(line.strip())
        return line

    def _take(self, proposal: Proposal, line: str) -> bool:
        """Whether there is something new to show."""
        try:
            return self._obey(proposal, line)
        except (InvalidInputError, ConflictError, NotFoundError) as error:
            self._screen.line(str(error))
            return False

    def _obey(self, proposal: Proposal, line: str) -> bool:
        word, _, rest = line.strip().partition(" ")
        word, rest, this = word.lower(), rest.strip(), {"clustering_id": proposal.id}
        numbers = [int(part) if _is_number(part) else None for part in rest.split()]
        match word, numbers:
            case "1" | "2" | "3" | "4" | "5", []:
                self._say("rating", **this, rating=int(word))
            case "a" | "b" | "=", [] if proposal.rival:
                better, worse = [proposal.id, proposal.rival.id][:: -1 if word == "b" else 1]
                self._say("preference", better=better, worse=worse, tie=word == "=")
            case "s" | "skip", []:
                self._say("skip", **this)
            case "keep" | "release", [int(cluster)]:
                self._say("cluster", **this, cluster=cluster, remark=word)
            case "split", [int(cluster), *_]:
                how = wishes.division(rest.partition(" ")[2].strip(), self._columns())
                self._say("cluster", **this, cluster=cluster, remark=word, **how)
            case "rule", [_, *_]:
                self._say("rule", **this, conditions=wishes.conditions(rest, self._columns()))
            case "k", [int(k)]:
                self._say("sizes", k=k)
            case "min", [_]:
                self._say("sizes", min_share=wishes.share(rest))
            case "pin", _ if rest in ("", "a") or (rest == "b" and proposal.rival):
                self._backend.pin((rest == "b" and proposal.rival) or proposal)
                self._screen.line("This is now the result, until you type `unpin`.")
                return False
            case "unpin", []:
                self._backend.unpin(self._session)
                self._screen.line("The result is the search's own best again.")
                return False
            case "merge", [int(cluster), int(other)]:
                self._say("cluster", **this, cluster=cluster, remark=word, other=other)
            case "matters" | "ignore" | "release", [_, *_]:
                self._say("column", column=rest, remark=word)
            case "together" | "apart", [int(first), int(second)]:
                self._say("rows", first=first, second=second, together=word == "together")
            case "name", [int(cluster), _, *_]:
                self._backend.name_cluster(proposal.id, cluster, name=rest.split(maxsplit=1)[1])
            case "u" | "undo", [] if self._given:
                self._backend.undo(self._given[-1])
                self._given.pop()
            case _:
                self._tell(proposal, word)
                return False
        return True

    def _say(self, kind: str, **fields: object) -> None:
        self._given.append(self._backend.answer(self._session, kind, **fields))
        views.replaced(self._screen, self._given[-1])

    def _columns(self) -> list[str]:
        return self._backend.wait(self._session).columns

    def _tell(self, proposal: Proposal, word: str) -> None:
        screen = self._screen
        if word in ("?", "h", "help"):
            screen.table(["Type", "Meaning"], ANSWERS)
        elif word == "orders":
            views.orders(screen, self._backend.orders(self._session))
        elif word == "rows":
            names = [column.name for column in proposal.columns[:_ROW_COLUMNS]]
            rows = [
                [str(cluster.id), str(row.row), *(_cell(row.values.get(name)) for name in names)]
                for cluster in sorted(proposal.clusters, key=lambda cluster: cluster.id)
                for row in cluster.typical
            ]
            screen.table(["Id", "Row", *names], rows, whole=2)
        elif word == "best" and (best := self._backend.wait(self._session).best):
            views.clustering(screen, self._backend.clustering(best.id))
        elif word in ("u", "undo"):
            screen.line("You have given no answer to undo since this command started.")
        elif word:
            screen.line("That is not an answer. Type ? to see them all.")


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _cell(value: object) -> str:
    return "" if value is None else str(value)
