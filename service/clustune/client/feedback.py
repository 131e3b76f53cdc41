"""Calls by which an analyst steers a session."""

from typing import Any

from clustune.client.connection import Ref, id_of, route
from clustune.client.sessions import SessionCalls
from clustune.schemas.clusterings import ClusteringEntry, Proposal
from clustune.schemas.feedback import Feedback


class FeedbackCalls(SessionCalls):
    def proposal(self, session: Ref, progress: bool | None = None) -> Proposal | None:
        """Wait for the clustering to rate. None if the session has stopped without one."""
        while self.wait(session, progress).proposal_id:
            # Someone else may answer it between the two requests.
            if found := self._get_if_any(Proposal, route("/sessions/{}/proposal", session)):
                return found
        return None

    def rate(self, clustering: ClusteringEntry, stars: int) -> Feedback:
        """From 1 to 5."""
        return self.answer(clustering.session_id, clustering_id=clustering.id, rating=stars)

    def rate_and_next(self, clustering: ClusteringEntry, stars: int) -> Proposal | None:
        """Rate it and wait for the next proposal, so that a notebook's cell can be run again."""
        self.rate(clustering, stars)
        return self.proposal(clustering.session_id, progress=False)

    def prefer(self, better: ClusteringEntry, worse: Ref, tie: bool = False) -> Feedback:
        pair = {"better": better.id, "worse": id_of(worse)}
        return self.answer(better.session_id, "preference", **pair, tie=tie)

    def skip(self, clustering: ClusteringEntry) -> Feedback:
        return self.answer(clustering.session_id, "skip", clustering_id=clustering.id)

    def answer(self, session: Ref, kind: str = "rating", **fields: Any) -> Feedback:
        """Any kind of feedback, with the fields that `clustune.engine.answers` gives it."""
        path = route("/sessions/{}/feedback", session)
        return self._write(Feedback, path, {"kind": kind, **fields})

    def feedback(self, session: Ref) -> list[Feedback]:
        """The whole log, oldest first, undone entries included."""
        return list(self._every(Feedback, route("/sessions/{}/feedback", session)))

    def undo(self, feedback: Feedback) -> Feedback:
        path = route("/sessions/{}/feedback/{}", feedback.session_id, feedback)
        return self._parse(Feedback, self._send("DELETE", path, {}))
