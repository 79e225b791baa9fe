"""Peak memory of `loomtui ingest` and its reader on a 500 MB mailbox, keywords only. LOOMTUI_BENCH_MB sets the size."""

import base64
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.samples import mail, mbox

MB = 1_000_000


def write_mailbox(path: Path, size: int) -> None:
    """Fictional mail of about 2 kB of text. Every fortieth has a 300 kB picture, and one has a file of 25 MB."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
    with path.open("wb") as file:
        number = 0
        while file.tell() < size:
            number += 1
            lines = [" ".join(chance.choices(words, k=11)) for _ in range(28)]
            body = "\n".join(lines[:18] + [f"> {line}" for line in lines[18:]])
            headers = {"In_Reply_To": f"<{number - 1}@example.com>" if number % 4 else None}
            if number % 40 == 0:
                picture = base64.encodebytes(chance.randbytes(25 * MB if number == 400 else 300_000)).decode()
                attached = "Content-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64"
                body = f"--b\n\n{body}\n--b\n{attached}\n\n{picture}--b--"
                headers["Content_Type"] = "multipart/mixed; boundary=b"
            file.write(mbox(mail(body, str(number), From=f"p{number % 300}@example.com", **headers)))


def ingest(folder: Path, name: str, size: int) -> None:
    box, home = folder / f"{name}.mbox", folder / name
    write_mailbox(box, size)
    home.mkdir()
    (home / "config.toml").write_text('[me]\n[embedding]\nname = "none"\n')
    command, env = [sys.executable, "-m", "loomtui", "ingest", box, "--json"], os.environ | {"LOOMTUI_HOME": str(home)}
    started = time.monotonic()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        peak, first = 0, psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in (first, *first.children(recursive=True))))
            time.sleep(0.02)
        result = json.load(process.stdout)
    assert result["failed"] == []
    print(
        f"{box.stat().st_size / MB:4.0f} MB, {result['added']:7,} mails: peak memory {peak / MB:.0f} MB, "
        f"{time.monotonic() - started:.0f} s"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ingest(Path(folder), "baseline", MB)
        ingest(Path(folder), "large", int(os.environ.get("LOOMTUI_BENCH_MB", 500)) * MB)
