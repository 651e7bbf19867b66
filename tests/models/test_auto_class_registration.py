"""transformers finds the models, whichever package is imported first."""

import pytest
from helpers import python


@pytest.mark.slow
@pytest.mark.parametrize(
    "imports",
    [
        "import glyph_hf, transformers",
        "from transformers import AutoModel; import glyph_hf",
        "import glyph_hf.models.modeling_glyph",
    ],
)
def test_auto_classes_register_in_any_order_of_imports(model, imports):
    code = f"""{imports}
from transformers import AutoModel
print(type(AutoModel.from_pretrained({str(model)!r})))
"""
    assert "glyph_hf.models.modeling_glyph.GlyphModel" in python("-c", code).stdout
