import threading
from itertools import count, islice

import pytest

from vcod.concurrency import QUEUE_LENGTH, reading_ahead, write_behind


def test_reading_runs_ahead_but_not_far():
    numbers, is_ahead = count(), threading.Event()

    def items():
        for number in numbers:
            if number == 6:
                is_ahead.set()
            yield number

    with reading_ahead(items()) as early:
        assert list(islice(early, 5)) == [0, 1, 2, 3, 4]
        assert is_ahead.wait(10)
    assert next(numbers) <= 5 + QUEUE_LENGTH


def test_a_reading_error_comes_after_the_items_before_it():
    received = []
    with pytest.raises(ZeroDivisionError), reading_ahead(6 // n for n in (3, 2, 0, 1)) as early:
        for item in early:
            received.append(item)
    assert received == [2, 3]


def test_writing_lags_but_not_far():
    written, lags, is_ahead = [], [], threading.Event()

    def items():
        for number in range(50):
            lags.append(number - len(written))
            if number == QUEUE_LENGTH:
                is_ahead.set()
            yield number

    write_behind(items(), lambda item: is_ahead.wait(10) and written.append(item))
    assert written == list(range(50))
    assert max(lags) == QUEUE_LENGTH


def test_a_writing_error_stops_endless_work_and_nothing_follows_it():
    written, threads = [], threading.active_count()

    def write(item):
        if item == 2:
            raise OSError("disk full")
        written.append(item)

    with pytest.raises(OSError, match="disk full"):
        write_behind(count(), write)
    assert (written, threading.active_count()) == ([0, 1], threads)
