"""A plain HTTP client with the calls that most tests begin with, and a small table."""

import httpx
import numpy as np


def customers(count=120, seed=0):
    """Synthetic rows. `spend` and `visits` follow `segment`; the other columns do not."""
    rng = np.random.default_rng(seed)
    return [
        {
            "spend": round(rng.normal(100 + 60 * (row % 3), 18), 2),
            "visits": round(rng.normal(10 - 3 * (row % 3), 1.5), 1),
            "age": int(rng.integers(18, 80)),
            "height": round(rng.normal(170, 10), 1),
            "channel": str(rng.choice(["web", "shop", "phone"])),
            "segment": ("low", "middle", "high")[row % 3],
        }
        for row in range(count)
    ]


FEATURES = ["spend", "visits", "age", "height", "channel"]


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status):
    """The `detail` of a problem document."""
    problem = ok(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["status"] == status
    assert problem["title"]
    return problem["detail"]


class Api(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=180, trust_env=False)

    def read(self, path, **params):
        return ok(self.get(path, params=params))

    def upload(self, rows=None):
        """The id of a new dataset."""
        rows = customers() if rows is None else rows
        return ok(self.post("/datasets", json={"name": "customers", "rows": rows}), 201)["id"]

    def start(self, dataset_id, **options):
        """The id of a new session."""
        return ok(self.post("/sessions", json={"dataset_id": dataset_id, **options}), 201)["id"]

    def wait(self, session_id, status="finished"):
        session = self.read(f"/sessions/{session_id}", wait=170)
        assert session["status"] == status, session
        return session

    def search(self, dataset_id, **options):
        """A finished session on `customers`, learned from its label."""
        return self.wait(self.start(dataset_id, **{"label": "segment", "budget": 60} | options))

    def start_rating(self, dataset_id, **options):
        return self.start(dataset_id, **{"k": 3, "columns": FEATURES} | options)

    def proposal(self, session_id):
        return self.read(f"/sessions/{session_id}/proposal", wait=170)

    def say(self, session_id, **feedback):
        return self.post(f"/sessions/{session_id}/feedback", json=feedback)

    def assignments(self, clustering_id):
        return self.read(f"/clusterings/{clustering_id}/assignments")["clusters"]

    def outcome(self, session_id):
        """What two runs of the same search must agree on."""
        best = self.wait(session_id)["best"]
        history = self.read(f"/sessions/{session_id}/history")
        return best["reward"], best["weights"], self.assignments(best["id"]), history
