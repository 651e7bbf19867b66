import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes a text, or a list as JSON Lines, to a file of that name, and returns its path."""

    def save(name, content):
        lines = [json.dumps(row) for row in content] if isinstance(content, list) else [content]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save
