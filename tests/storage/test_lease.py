import json
import threading
from pathlib import Path

import pytest

from monopoly_marl import InputError
from monopoly_marl.storage import lease
from monopoly_marl.storage.folders import open_folder
from monopoly_marl.storage.lease import Lease, leased


@pytest.fixture
def folder(monkeypatch):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(lease, "SILENCE_SECONDS", 1.0)
    Path("run").mkdir()
    return open_folder("run")


def test_a_holder_that_was_only_paused_learns_that_it_has_been_succeeded(folder, monkeypatch):
    paused = Lease(folder)
    paused.check()
    monkeypatch.setattr(lease, "_machine", lambda: "another node")
    with leased(folder):
        with pytest.raises(InputError, match="taken over"):
            paused.check()
        paused.release()
        assert json.loads(folder.read(".lease/2"))["machine"] == "another node"
    with leased(folder), pytest.raises(InputError, match="taken over"):  # its number comes again
        paused.check()


def test_of_many_that_find_a_dead_holder_one_succeeds(folder):
    folder.create(".lease/7", b"cut sho")
    outcomes = []

    def contend():
        try:
            outcomes.append(Lease(folder))
        except InputError:
            outcomes.append(None)

    threads = [threading.Thread(target=contend) for _ in range(8)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (len(outcomes), outcomes.count(None)) == (8, 7)


def test_a_folder_that_was_taken_over_takes_no_more(folder):
    with leased(folder):
        folder.check_held()
        folder.create(".lease/5", b"a successor's")
        for write in (folder.check_held, folder.push):
            with pytest.raises(InputError, match="taken over"):
                write()
