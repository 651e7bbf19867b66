"""accelerate launch train.py, with the options of `glyph-hf train`."""

import sys

from glyph_hf.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
