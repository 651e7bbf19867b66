from typing import Any

import datasets
import evaluate

from glyph_hf.evaluation import metrics


class WordSimilarity(evaluate.Metric):
    """Spearman's rho between predicted similarities and human ratings."""

    def _info(self) -> evaluate.MetricInfo:
        features = {
            "predictions": datasets.Value("float64"),
            "references": datasets.Value("float64"),
        }
        return evaluate.MetricInfo(
            description=self.__doc__, citation="", features=datasets.Features(features)
        )

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        return {"spearman": metrics.spearman(predictions, references)}
