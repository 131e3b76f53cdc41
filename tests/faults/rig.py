"""Clustune's own command line, with slices that a test can stop at a known point.

`python rig.py FOLDER worker` is `clustune worker`. The test and the process talk through files in
FOLDER, so a fault lands in mid-search however fast or slow the machine is.
"""

import os
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path


class Rig:
    def __init__(self, folder):
        self.folder = Path(folder)

    def fit(self, process):
        """Have a `Server` or `Worker` that has not started yet run under this rig."""
        process.command = [sys.executable, __file__, str(self.folder), *process.command[3:]]
        return process

    def turn_on(self, switch):
        """The switches:

        - `hold`: a slice that is not its session's first waits, computed but not saved, until it
          is released or its worker is told to stop;
        - `hold-stubbornly`: it goes on waiting when its worker is told to stop;
        - `hold-saving`: it waits in its transaction, with its rows written but not committed;
        - `fatal`: a session named "fatal" kills its worker after its first slice;
        - `hold-refresh`: a refresh waits, with its session's lease, until it is released;
        - `double`: every message is sent twice.

        The slices of a session named "urgent" always claim that a person is waiting.
        """
        (self.folder / switch).touch()

    def turn_off(self, switch):
        (self.folder / switch).unlink(missing_ok=True)

    def is_on(self, switch):
        return (self.folder / switch).exists()

    def is_holding(self, session_id):
        return self.is_on(f"held-{session_id}")

    def release(self, session_id="*"):
        for mark in self.folder.glob(f"held-{session_id}"):
            mark.unlink(missing_ok=True)

    def slices(self):
        """The session of each slice that has begun, in order."""
        log = self.folder / "slices"
        return log.read_text().split() if log.exists() else []

    def reset(self):
        for file in self.folder.iterdir():
            file.unlink(missing_ok=True)

    def _hold(self, session_id, interrupted=lambda: False):
        self.turn_on(f"held-{session_id}")
        while self.is_holding(session_id) and not interrupted():
            time.sleep(0.01)

    def install(self):
        from clustune.jobs import worker
        from clustune.jobs.kinds import KINDS
        from clustune.jobs.queue import Queue
        from clustune.ops.refresh import refreshes
        from clustune.ops.sessions import search, sessions

        worker.ASIDE_PER_SLOT = 0  # A held slice stands for a busy slot, so it must keep it.
        send = Queue.send

        def send_rigged(*arguments, **options):
            for _ in range(1 + self.is_on("double")):
                send(*arguments, **options)

        def advance_rigged(service, session_id, interrupted):
            # Asked first, or a slice left from the last test could take a slot of the next one's.
            is_stubborn = self.is_on("hold-stubbornly")
            with (self.folder / "slices").open("a") as log:
                log.write(f"{session_id}\n")
            session = sessions.get(service, session_id)
            piece = search.advance(service, session_id, interrupted)

            def save_and_hold(db, overtaken):
                piece.save(db, overtaken)
                self._hold(session_id)

            if session.name == "urgent":
                return replace(piece, urgent=True)
            if not session.evaluations:
                return piece
            if session.name == "fatal" and self.is_on("fatal"):
                os.kill(os.getpid(), signal.SIGKILL)
            if self.is_on("hold-saving"):
                return replace(piece, save=save_and_hold)
            if is_stubborn and self.is_on("hold-stubbornly"):
                self._hold(session_id)
            elif self.is_on("hold"):
                self._hold(session_id, interrupted)
            return piece

        work_out = refreshes._worked_out

        def work_out_rigged(service, taken, *arguments):
            if self.is_on("hold-refresh"):
                self._hold(taken.session.id)
            return work_out(service, taken, *arguments)

        refreshes._worked_out = work_out_rigged
        Queue.send = send_rigged
        KINDS[search.KIND] = advance_rigged


if __name__ == "__main__":
    from clustune.cli import main

    Rig(sys.argv.pop(1)).install()
    main()
