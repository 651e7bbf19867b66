"""A model's lazy tables survive a fork."""

from helpers import (
    python,
)


def test_a_fork_during_another_threads_first_look_up(model):
    code = f"""
import os, signal, threading, glyph_hf
vectors = glyph_hf.WordVectors.from_pretrained({str(model)!r})
segmenter, inside, parent = vectors._lexicon.segmenter, threading.Event(), os.getpid()
fold = segmenter.fold
def slow(text):
    if "\\n" in text and os.getpid() == parent:
        inside.set()
        threading.Event().wait()
    return fold(text)
segmenter.fold = slow
threading.Thread(target=vectors.get_vector, args=["医生"], daemon=True).start()
assert inside.wait(30)
if not os.fork():
    signal.alarm(30)
    os._exit(not vectors["医生"].any())
print(os.wait()[1])
"""
    assert python("-c", code).stdout == "0\n"
