"""Runs `highwater serve` for one test. Copy this file into your own tests."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple, Self


class Verdict(NamedTuple):
    exit_code: int
    report: str


class Highwater:
    """A cluster on free ports, which `script` sets up. Use it in a `with` statement."""

    def __init__(self, script: str, *flags: str) -> None:
        command = os.environ.get("HIGHWATER", "highwater")
        with tempfile.TemporaryDirectory() as directory:
            file = Path(directory, "cluster.hw")
            file.write_text(script, encoding="utf-8")
            self._process = subprocess.Popen(
                [command, "serve", file, "--port", "0", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
            self.bootstrap_servers = self._read_line().removeprefix("bootstrap.servers=")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._process:
            self._process.kill()

    def run(self, *lines: str) -> list[str]:
        """Returns once these script lines have run, with what they printed."""
        print(*lines, "say done", sep="\n", file=self._process.stdin, flush=True)
        return list(iter(self._read_line, "done"))

    def fact(self, query: str) -> str:
        # The script's own lines may have printed something before it.
        return self.run(f"print {query}")[-1].removeprefix(f"{query} = ")

    def stop(self) -> Verdict:
        self._process.terminate()
        report, _ = self._process.communicate()
        return Verdict(self._process.returncode, report)

    def _read_line(self) -> str:
        assert self._process.stdout
        line: str = self._process.stdout.readline()
        if not line:
            raise RuntimeError("highwater has ended; its standard error says why")
        return line.rstrip("\n")
