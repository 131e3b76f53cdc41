"""Calls on the jobs that score searches on held-out rows."""

from typing import Unpack

from clustune.client.connection import Ref, id_of, route
from clustune.client.options import Counting, Evaluating
from clustune.client.sessions import SessionCalls
from clustune.engine.base.findings import SegmentCounts
from clustune.progress import finish
from clustune.schemas.evaluations import Evaluation, Verdict


class EvaluationCalls(SessionCalls):
    def evaluate(self, dataset: Ref, label: str, **options: Unpack[Evaluating]) -> Evaluation:
        """Start a cross-validation against equal weights, and return at once."""
        wanted = {"dataset_id": id_of(dataset), "label": label, **options}
        return self._write(Evaluation, "/evaluations", wanted)

    def segment_counts(
        self, dataset: Ref, label: str, **options: Unpack[Counting]
    ) -> SegmentCounts:
        """How well each k tells the label on held-out rows, and which to start from."""
        path = route("/datasets/{}/segment-counts", dataset)
        return self._write(SegmentCounts, path, {"label": label, **options})

    def wait_for_evaluation(
        self, evaluation: Ref, progress: bool | None = None, timeout: float | None = None
    ) -> Evaluation:
        states = self._watch(Evaluation, route("/evaluations/{}", evaluation))
        return finish(states, progress, timeout)

    def evaluation(self, evaluation: Ref) -> Evaluation:
        return self._get(Evaluation, route("/evaluations/{}", evaluation))

    def evaluations(self, dataset: Ref | None = None) -> list[Evaluation]:
        dataset_id = None if dataset is None else id_of(dataset)
        return list(self._every(Evaluation, "/evaluations", dataset_id=dataset_id))

    def pause_evaluation(self, evaluation: Ref) -> Evaluation:
        return self._write(Evaluation, route("/evaluations/{}/pause", evaluation), {})

    def resume_evaluation(self, evaluation: Ref) -> Evaluation:
        return self._write(Evaluation, route("/evaluations/{}/resume", evaluation), {})

    def delete_evaluation(self, evaluation: Ref) -> None:
        self._send("DELETE", route("/evaluations/{}", evaluation), {})

    def verdict(
        self, session: Ref, progress: bool | None = None, timeout: float | None = None
    ) -> Verdict:
        """Wait for the answer to whether a labelled session's result holds on unseen rows."""
        path = route("/sessions/{}/verdict", self.wait(session, progress, timeout))
        self._write(Verdict, path, {})
        return finish(self._watch(Verdict, path), progress, timeout)
