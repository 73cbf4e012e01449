"""Indexes many cameras' recordings on a Ray cluster. It needs `pip install stillwatch[ray]`.

    python -m stillwatch.cluster --address auto --out indexes gate/ yard/ -- --alarm-after 60

Every node needs this package and the `stillwatch` command, and must see the recordings and the
indexes under the same paths. Run it again to go on after any failure, or to add new recordings.
"""

import argparse
import importlib
import json
import shutil
import subprocess
import sys
import uuid
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path

AnyPath = str | PathLike[str]


class CommandError(RuntimeError):
    """The `stillwatch` command has failed. The message is its own."""


def _run(words: Sequence[AnyPath], given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    done = subprocess.run(words, input=given, capture_output=True, check=False)
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip()
        raise CommandError(said or f"{words[0]} ended with status {done.returncode}")
    return done


def _analyse(command: AnyPath, line: bytes, parts: Path) -> None:
    """Saves the result of one stretch. It appears whole or not at all, whenever a worker dies."""
    partial = parts / f"{uuid.uuid4()}.partial"
    partial.write_bytes(_run([command, "index-stretch"], line).stdout)
    partial.replace(parts / json.loads(line)["part"])


def index(
    cameras: Mapping[AnyPath, AnyPath],
    flags: Sequence[str] = (),
    *,
    command: AnyPath = "stillwatch",
    retries: int = 3,
    cameras_at_once: int = 32,
) -> dict[Path, str]:
    """Brings indexes up to date on the cluster that `ray.init` has connected to.

    `cameras` maps each index file to its folder of recordings. `flags` are those of
    `stillwatch index`, with any paths in them absolute. Work that fails, or whose worker dies, is
    tried `retries` more times. Returns the reason for each index that could still not be made.
    """
    ray = importlib.import_module("ray")
    if not ray.is_initialized():
        raise RuntimeError("connect to a cluster with ray.init() first")
    task = ray.remote(num_cpus=1, max_retries=retries, retry_exceptions=True)
    run, analyse = task(_run), task(_analyse)

    def update(out: Path, folder: Path) -> None:
        parts = out.with_name(f"{out.name}.parts")
        parts.mkdir(parents=True, exist_ok=True)
        words = [command, "index", folder, "--out", out, "--parts", parts, *flags]
        plan = ray.get(run.remote([*words, "--plan"])).stdout.splitlines()
        stretches = [analyse.remote(command, line, parts) for line in plan]
        # The others are finished even if one fails, so that the next run has less to do.
        ray.wait(stretches, num_returns=len(stretches))
        ray.get(stretches)
        said = ray.get(run.remote(words)).stderr.decode(errors="replace")
        sys.stderr.write("".join(f"{folder}: {line}\n" for line in said.splitlines()))
        shutil.rmtree(parts)

    with ThreadPoolExecutor(cameras_at_once) as pool:
        work = {
            Path(out): pool.submit(update, Path(out).absolute(), Path(folder).absolute())
            for out, folder in cameras.items()
        }
    errors = {out: future.exception() for out, future in work.items()}
    # Ray wraps a task's error in one that holds the worker's whole traceback.
    return {out: str(getattr(error, "cause", error)) for out, error in errors.items() if error}


def main(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "python -m stillwatch.cluster",
        description=__doc__,
        epilog="Words after -- are passed to `stillwatch index`.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folders", nargs="+", type=Path, help="one for each camera")
    parser.add_argument("--out", required=True, type=Path, help="where to keep FOLDER.swi")
    parser.add_argument(
        "--address", required=True, help="the cluster's, or auto on one of its nodes"
    )
    parser.add_argument("--command", default="stillwatch", help="where the nodes have it")
    end = words.index("--") if "--" in words else len(words)
    args = parser.parse_args(words[:end])
    cameras: dict[AnyPath, AnyPath] = {
        args.out / f"{folder.resolve().name}.swi": folder for folder in args.folders
    }
    if len(cameras) < len(args.folders):
        parser.error("two folders have the same name, and would share an index")

    importlib.import_module("ray").init(address=args.address, ignore_reinit_error=True)
    failures = index(cameras, words[end + 1 :], command=args.command)
    for out, reason in failures.items():
        print(f"{out} was not made: {reason}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
