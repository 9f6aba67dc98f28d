"""Decides whether a call that was interrupted is tried again, and when."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from ._errors import PlygridError

T = TypeVar("T")

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 2.0


class Interruption(Exception):
    """A failure that may pass. The caller gets `error` if it does not.

    `wasted` is the seconds for which the attempt has waited in vain.
    """

    def __init__(self, error: PlygridError, *, retry_after: float = 0, wasted: float = 0) -> None:
        super().__init__(error)
        self.error = error
        self.retry_after = retry_after
        self.wasted = wasted


class Patience:
    """Lets one call wait for so many seconds without making progress.

    The time in which a repeated search is catching up does not count, however long it is.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.renew()

    def renew(self) -> None:
        """The call has got further than before, so its next failure is a new one."""
        self._left = self._seconds
        self._pause = FIRST_PAUSE

    def wait(self, interruption: Interruption) -> None:
        """Returns when it is time to try again, or raises the interruption's error."""
        # By chance, so that the clients of a restarted coordinator do not all return at once.
        pause = max(interruption.retry_after, self._pause * random.uniform(0.5, 1))
        self._left -= interruption.wasted + pause
        if self._left < 0:
            raise interruption.error from interruption.__cause__
        self._pause = min(2 * self._pause, LONGEST_PAUSE)
        time.sleep(pause)

    def repeat(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                return attempt()
            except Interruption as interruption:
                self.wait(interruption)
