"""Kills a command again and again, each time in a fresh copy of the same home."""

import itertools
import os
import random
import shutil
import signal
import time

from tests.faults.launcher import none_left, until

# For each kind of work. See "When things go wrong" in docs/your-data.md for the long run.
KILLS = int(os.environ.get("LOOMTUI_TEST_KILLS", "2"))
LONG_RUN = "LOOMTUI_TEST_KILLS" in os.environ


class Killer:
    """Both methods yield after each run, for the test to look at what is left."""

    def __init__(self, launcher, home, seed):
        self._launcher, self._home, self._chance = launcher, home, random.Random(seed)
        self._original = home.with_name("original")

    def at_random(self, *command, begun=None):
        """The clock starts once `begun()` holds; by default, when the command has taken the store's lock."""
        begun = begun or (self._home / "loom.lock").exists
        process = self._start(command, begun)
        started = time.monotonic()
        ended = process.wait()
        span, kills = time.monotonic() - started, 0
        yield _unless_failed(ended)
        while kills < KILLS:
            process = self._start(command, begun)
            # One in each equal part of the work, so that even a few are spread over it.
            time.sleep(span * (kills + self._chance.random()) / KILLS)
            family = process.family
            process.signal(signal.SIGKILL)
            ended = process.wait()
            none_left(family)
            kills += ended.killed
            if not ended.killed:  # The machine has become quicker since the first run.
                span *= 0.7
            yield _unless_failed(ended)

    def at_every_step(self, *command):
        """Just before each rename, removal and SMTP command: moments too short for chance to find."""
        for step in itertools.count():
            yield _unless_failed(ended := self._start(command, lambda: True, die_at_step=step).wait())
            if not ended.killed:
                assert step > 0
                return

    def everywhere(self, *command):
        yield from self.at_random(*command)
        yield from self.at_every_step(*command)

    def _start(self, command, begun, **faults):
        if not self._original.exists():
            shutil.copytree(self._home, self._original, ignore=shutil.ignore_patterns("loom.lock"))
        shutil.rmtree(self._home)
        shutil.copytree(self._original, self._home)
        process = self._launcher.start(*command, **faults)
        until(begun, f"{command} to begin", every=0.001)
        return process


def _unless_failed(ended):
    assert ended.killed or ended.status == 0, ended
    return ended
