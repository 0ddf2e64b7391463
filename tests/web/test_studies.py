"""Studies run as real processes, through the routes."""

import csv
import json
import sqlite3
from pathlib import Path

import httpx
import psutil
import pytest
from lab import wait_until
from served import serving
from tiny_runs import result

from monopoly_marl.errors import InputError

SHORT = {"rules": "zou2020", "players": ["coin_flip"], "vary": {"salary": [0, 100]}, "games": 20}
ENDLESS = SHORT | {"games": 10**7}


def begin(client, form):
    reply = client.post("/api/studies", json=form)
    assert reply.status_code == 201, reply.text
    return f"/api/studies/{reply.json()['id']}"


def wait_for(client, path, condition):
    def reached():
        study = client.get(path).json()
        assert study["status"] != "failed", study["message"]
        return condition(study) and study

    return wait_until(reached, path)


def simulations():
    """Those that this test's servers started."""
    here = f"out={Path.cwd()}"
    everyone = psutil.process_iter(["cmdline"])
    return [p for p in everyone if any(word.startswith(here) for word in p.info["cmdline"] or ())]


def test_a_study_gives_what_simulate_does_and_travels_whole(cli, start):
    client = start()
    path = begin(client, SHORT | {"title": "=1+1"})
    study = wait_for(client, path, lambda study: study["status"] == "done")
    exported = client.get("/api/studies/export").content
    words = "rules=zou2020", "players=[coin_flip]", "vary={salary:[0,100]}", "games=20"
    cli("simulate", *words, "out=typed")
    assert json.loads(exported)["studies"][0]["points"] == result("typed")["points"]
    rows = csv.DictReader(client.get(f"{path}/points.csv").text.splitlines())
    assert [row["study"] for row in rows] == ["'=1+1"] * 2

    other = start("out=elsewhere")
    broken, newer = json.loads(exported), json.loads(exported) | {"version": 2}
    broken["studies"].append(broken["studies"][0] | {"id": "../up"})
    assert "id is '../up'" in other.post("/api/studies/import", json=broken).json()["error"]
    assert "upgrade" in other.post("/api/studies/import", json=newer).json()["error"]
    assert other.get("/api/studies").json() == []
    for added in (1, 0):
        assert other.post("/api/studies/import", content=exported).json()["added"] == added
    assert other.get(path).json() == study
    other.delete(path)
    assert other.get(path).status_code == 404


@pytest.mark.slow
def test_a_study_outlasts_a_stopped_server_and_a_killed_one_and_can_be_cancelled(start):
    with (
        serving(Path.cwd()) as (url, server),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        path = begin(client, ENDLESS)
        wait_for(client, path, lambda study: study["progress"] > 0)
        server.kill()
    (orphan,) = simulations()
    client = start("limits.jobs=2")
    progress = client.get(path).json()["progress"]
    wait_for(client, path, lambda study: study["progress"] > progress)
    assert simulations() == [orphan]

    client = start("limits.jobs=2")
    assert orphan not in simulations()
    (log,) = Path("runs/serve/studies").glob("*/log")
    wait_until(lambda: "Resuming" in log.read_text(), "the study to go on")
    queued = begin(client, SHORT)
    assert "2 studies under way" in client.post("/api/studies", json=SHORT).json()["error"]
    assert client.delete(path).status_code == 409
    for each in (queued, path):
        assert client.post(f"{each}/cancel").json()["status"] == "cancelled"
    assert simulations() == []


def test_a_study_that_dies_says_so(client):
    path = begin(client, ENDLESS)
    wait_until(simulations)[0].kill()
    wait_until(lambda: client.get(path).json()["status"] == "failed")
    assert client.get(path).json()["message"] == "it was killed"


def test_a_newer_or_damaged_database_is_refused_and_left_alone(start):
    Path("runs/serve").mkdir(parents=True)
    file = Path("runs/serve/monopoly.sqlite")
    sqlite3.connect(file).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(InputError, match="format version 2"):
        start()
    file.write_text("notes " * 100)
    with pytest.raises(InputError, match="not a database"):
        start()
    assert file.read_text() == "notes " * 100
