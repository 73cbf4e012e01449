"""One command against a real RTSP server that is killed and started again.

It needs ffmpeg and mediamtx on the PATH. RESTARTS sets how many times the server is killed.
"""

import json
import os
import queue
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

COMMAND = os.environ.get("STILLWATCH", Path(__file__).parents[2] / "target/debug/stillwatch")
RESTARTS = int(os.environ.get("RESTARTS", "2"))
LOGIN = "admin:secret"
SERVER = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
authInternalUsers:
  - {{user: admin, pass: secret, permissions: [{{action: publish}}, {{action: read}}]}}
paths:
  gate:
"""
# A room with sensor noise, in which the bag stands while a condition on the time holds.
SCENE = (
    "color=0x789078:s=320x240:r=10,noise=c0s=30,loop=-1:1,setpts=N/10/TB,"
    "drawbox=140:150:40:36:red:fill:enable='{bag}',noise=alls=4:allf=t"
)


@contextmanager
def running(*words: str | Path, **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(words, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_server(port: int) -> None:
    for _ in range(600):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError("the server has not started")


@contextmanager
def camera(folder: Path, port: int, bag: str) -> Iterator[subprocess.Popen[str]]:
    """A server with a stream. Gives the server's process."""
    (folder / "server.yml").write_text(SERVER.format(port=port))
    publish = [
        "ffmpeg",
        "-v",
        "fatal",
        "-nostdin",
        "-re",
        "-f",
        "lavfi",
        "-i",
        SCENE.format(bag=bag),
    ]
    publish += ["-c:v", "libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-g", "5"]
    publish += ["-f", "rtsp", "-rtsp_transport", "tcp", f"rtsp://{LOGIN}@127.0.0.1:{port}/gate"]
    with running("mediamtx", "server.yml", cwd=folder) as server:
        wait_for_server(port)
        with running(*publish, "-progress", "-", stdout=subprocess.PIPE) as publisher:
            assert publisher.stdout and publisher.stdout.readline()
            yield server


def usage(process: int) -> tuple[int, int, int]:
    """Kilobytes of memory, threads and open files."""
    status = dict(
        it.split(":", 1) for it in Path(f"/proc/{process}/status").read_text().splitlines()
    )
    files = len(os.listdir(f"/proc/{process}/fd"))
    return int(status["RssAnon"].split()[0]), int(status["Threads"]), files


def test_an_alarmed_bag_keeps_its_id_through_restarts_of_the_server(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (tmp_path / "gate.url").write_text(f"rtsp://{LOGIN}@127.0.0.1:{port}/gate\n")
    words = ["detect", "gate.url", "--alarm-after", "3", "--events", "-"]
    lines: queue.Queue[str] = queue.Queue()
    events: list[dict[str, Any]] = []

    def expect(kind: str) -> dict[str, Any]:
        while (event := json.loads(lines.get(timeout=60)))["event"].startswith("motion"):
            pass
        assert (event["event"], event["camera"]) == (kind, "gate"), events
        events.append(event)
        return dict(event)

    with ExitStack() as first, ExitStack() as stack:
        server = first.enter_context(camera(tmp_path, port, bag="gte(t,10)"))
        run = stack.enter_context(running(COMMAND, *words, cwd=tmp_path, stdout=subprocess.PIPE))
        threading.Thread(target=lambda: list(map(lines.put, run.stdout or [])), daemon=True).start()
        alarm = expect("abandoned")
        server.kill()
        first.close()

        used = []
        for _ in range(RESTARTS - 1):
            expect("signal_lost")
            with camera(tmp_path, port, bag="1") as server:
                expect("signal_restored")
                time.sleep(2)
                used.append(usage(run.pid))
                server.kill()
        expect("signal_lost")
        with camera(tmp_path, port, bag="lt(t,8)"):
            expect("signal_restored")
            assert expect("cleared")["id"] == alarm["id"]
            used.append(usage(run.pid))

    print("kB, threads and files:", used)
    assert used[-1][0] < used[0][0] + 4000 and used[-1][1:] == used[0][1:], used
    # Event times include each outage, so they keep pace with the wall clock.
    first_utc, last_utc = (datetime.fromisoformat(it["utc"]) for it in (alarm, events[-1]))
    drift = events[-1]["time"] - alarm["time"] - (last_utc - first_utc).total_seconds()
    print(f"event times ran {drift:.1f} s ahead of the wall clock")
    assert -3 < drift < 2 + RESTARTS
