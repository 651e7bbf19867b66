"""The processes that cut a corpus, where the segmenter is not a compiled one."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

TRAIN = "train --arch skipgram --dim 16 --epochs 1 --min-count 1 --subsample 0 --no-evaluation"


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_reading_workers_end_with_their_parent(tmp_path, number):
    (tmp_path / "a.txt").write_text("醫生在醫院工作，護士也是。\n" * 3_000_000, encoding="utf-8")
    command = [sys.executable, "-m", "glyph_hf", *TRAIN.split(), "--threads=2", "--corpus=a.txt"]
    command.append("--segmenter=jieba")
    streams = {"stderr": subprocess.PIPE, "start_new_session": True, "cwd": tmp_path}
    with psutil.Popen([*command, "--output-dir=out"], **streams) as parent:
        while sum(child.cpu_times().user > 1 for child in parent.children()) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        # A terminal sends Ctrl-C to the whole group. The pipe ends when its last holder does.
        (os.killpg if number == signal.SIGINT else os.kill)(parent.pid, number)
        assert b"Traceback" not in parent.communicate(timeout=60)[1]
