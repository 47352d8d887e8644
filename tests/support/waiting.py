"""Waiting for another thread or process."""

import time


def until(condition, patience_s=90):
    give_up = time.monotonic() + patience_s
    while not (met := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return met
