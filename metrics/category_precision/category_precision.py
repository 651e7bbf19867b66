from typing import Any

import datasets
import evaluate

from glyph_hf.evaluation import metrics


class CategoryPrecision(evaluate.Metric):
    """The share of each vector's k nearest others that have its reference category."""

    def _info(self) -> evaluate.MetricInfo:
        features = {
            "predictions": datasets.List(datasets.Value("float64")),
            "references": datasets.Value("string"),
        }
        return evaluate.MetricInfo(
            description=self.__doc__, citation="", features=datasets.Features(features)
        )

    def _compute(self, predictions: Any, references: Any, k: int = 10) -> dict[str, Any]:
        return {"precision": float(metrics.category_precisions(predictions, references, k).mean())}
