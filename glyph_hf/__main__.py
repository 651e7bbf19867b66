from glyph_hf.cli import main

raise SystemExit(main())
