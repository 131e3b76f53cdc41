"""The work that every fault interrupts: a rated session and two searches for a label."""

from tests.calls import ok
from tests.servers import eventually

BUDGET = 600
RATINGS = (4, 1, 5)


class Work:
    def __init__(self, api):
        self.api = api
        self.dataset_id = api.upload()
        self.rated = api.start_rating(self.dataset_id)
        self.searches = []
        self.shown = []
        self.acknowledged = []

    def start_search(self, **options):
        strategy = ("adaptive", "paper")[len(self.searches)]
        self.searches.append(
            self.api.start(
                self.dataset_id, label="segment", strategy=strategy, budget=BUDGET, **options
            )
        )
        return self.searches[-1]

    def rate(self, proposal=None):
        proposal = proposal or self.api.proposal(self.rated)
        rating = RATINGS[len(self.shown)]
        self.shown.append((proposal["weights"], self.api.assignments(proposal["id"])))
        answer = self.api.say(self.rated, clustering_id=proposal["id"], rating=rating)
        self.acknowledged.append(ok(answer, 201))

    def get_under_way(self, rig, hold="hold"):
        """Leaves a worker's two slots holding a slice each, and a third session in the queue."""
        self.rate()
        proposal = self.api.proposal(self.rated)
        rig.turn_on(hold)
        self.rate(proposal)
        eventually(lambda: rig.is_holding(self.rated))
        search = self.start_search()
        eventually(lambda: rig.is_holding(search))
        rig.turn_off(hold)
        self.start_search()
        return self

    @property
    def held(self):
        return self.rated, self.searches[0]

    def finish(self):
        """Do what is left, and return everything in which two runs must agree."""
        while len(self.searches) < 2:
            self.start_search()
        while len(self.shown) < len(RATINGS):
            self.rate()
        self.api.wait(self.rated, "awaiting_feedback")
        assert self.api.read(f"/sessions/{self.rated}/feedback")["items"] == self.acknowledged
        for search in self.searches:
            assert self.api.wait(search)["evaluations"] == BUDGET
        return [self.shown, *map(self._result, [self.rated, *self.searches])]

    def _result(self, session_id):
        path = f"/sessions/{session_id}"
        session = self.api.read(path)
        best = session["best"]
        return {
            "best": (best["reward"], best["weights"], self.api.assignments(best["id"])),
            "evaluations": session["evaluations"],
            "history": self.api.read(f"{path}/history"),
            "states": self.api.read(f"{path}/states", limit=BUDGET),
            "q-values": self.api.read(f"{path}/q-values", limit=BUDGET),
        }
