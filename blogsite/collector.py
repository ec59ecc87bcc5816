"""Keeping the garbage collector's full passes short. Walking engines and word lists would stop a page for 60 ms."""

import gc
import sys


class HideLateCode:
    """A callback for `gc`. In a process that has frozen its code, it freezes what is imported later too."""

    def __init__(self) -> None:
        self.modules = 0

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        # Just after a full pass there is no garbage to freeze, and imports come to an end, so this cannot pile up.
        if phase == "stop" and info["generation"] == 2 and len(sys.modules) > self.modules and gc.get_freeze_count():
            self.modules = len(sys.modules)
            gc.freeze()
