"""Indexing on a Ray cluster of two nodes, on this machine's loopback address.

It needs the `ray` extra, ffmpeg and the command. docs/cluster.md says how to run it.
"""

import os
import shlex
import subprocess
import threading
import time
from pathlib import Path

import pytest
from stillwatch import Index, cluster

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# With this, Ray's processes use the loopback address alone.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
ray = pytest.importorskip("ray")

COMMAND = os.environ.get("STILLWATCH", Path(__file__).parents[3] / "target/debug/stillwatch")
FLAGS = ["--alarm-after", "5", "--stretch", "1m"]
STRETCHES = 6
# A box stays from the first stretch to the last.
SCENE = (
    "color=0x789078:s=96x72:r=5:d=1,noise=c0s=30,loop=-1:1,setpts=N/5/TB,trim=duration=350,"
    "noise=alls=4:allf=t,drawbox=20:30:20:18:red:fill:enable='between(t,20,330)'"
)


@pytest.fixture(scope="module")
def nodes():
    from ray.cluster_utils import Cluster

    with pytest.MonkeyPatch.context() as patch:
        # Even with usage statistics off, that server asks which cloud it is running in.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        nodes, small = Cluster(), {"num_cpus": 1, "object_store_memory": 80 << 20}
        nodes.add_node(include_dashboard=False, **small)
        second = nodes.add_node(**small)
    ray.init(address=nodes.address)
    yield nodes, second
    ray.shutdown()
    nodes.shutdown()


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    """A folder of recordings, and the events that the command finds in it alone."""
    folder = tmp_path_factory.mktemp("gate")
    subprocess.run(["ffmpeg", "-v", "error", "-lavfi", SCENE, folder / "1.mp4"], check=True)
    out = folder / "alone.swi"
    subprocess.run([COMMAND, "index", folder, "--out", out, "--jobs", "2", *FLAGS], check=True)
    events = Index(out.read_bytes()).events
    assert [event.kind for event in events] == ["abandoned", "cleared"]
    return folder, events


def wrapped(folder, before_each_stretch):
    """The command, behind a script that counts the stretches in `started` and then runs a line."""
    script = folder / "command"
    script.write_text(
        f'#!/bin/sh\nif [ "$1" = index-stretch ]; then cd {shlex.quote(str(folder))}\n'
        f"echo >>started; {before_each_stretch}\nfi\n"
        f'exec {shlex.quote(str(COMMAND))} "$@"\n'
    )
    script.chmod(0o755)
    return script


def started(folder):
    return (folder / "started").read_text().count("\n") if (folder / "started").exists() else 0


def test_a_run_that_failed_goes_on_with_only_what_is_missing(nodes, camera, tmp_path):
    (folder, events), out = camera, tmp_path / "gate.swi"
    failing = wrapped(tmp_path, "[ $(wc -l <started) -le 3 ] || { echo no disk >&2; exit 1; }")
    cameras = {out: folder, tmp_path / "lost.swi": tmp_path / "lost"}
    failures = cluster.index(cameras, FLAGS, command=failing, retries=0)
    assert failures[out] == "no disk" and "cannot read" in failures[tmp_path / "lost.swi"]
    saved = len(list(tmp_path.glob("gate.swi.parts/*.swi")))
    assert 0 < saved < STRETCHES

    assert cluster.index({out: folder}, FLAGS, command=wrapped(tmp_path, ":")) == {}
    assert started(tmp_path) == 2 * STRETCHES - saved
    assert Index(out.read_bytes()).events == events


def test_the_work_of_a_node_that_dies_is_done_by_the_other(nodes, camera, tmp_path):
    (nodes, second), (folder, events) = nodes, camera
    command = wrapped(tmp_path, "until [ -e go ]; do sleep 0.1; done")
    words = ["--address", nodes.address, "--out", tmp_path, "--command", command, folder]
    statuses = []
    driver = threading.Thread(
        target=lambda: statuses.append(cluster.main([*map(str, words), "--", *FLAGS]))
    )
    driver.start()
    # Each node has one core, so both are now in the middle of a stretch.
    while started(tmp_path) < 2 and driver.is_alive():
        time.sleep(0.1)
    nodes.remove_node(second, allow_graceful=False)
    (tmp_path / "go").touch()
    driver.join()
    assert statuses == [0] and started(tmp_path) > STRETCHES
    assert Index((tmp_path / f"{folder.name}.swi").read_bytes()).events == events
