from typing import Any

import datasets
import evaluate

from glyph_hf.evaluation import metrics


class JobPlace(evaluate.Metric):
    """The share of predicted words that are any of the reference places."""

    def _info(self) -> evaluate.MetricInfo:
        features = {
            "predictions": datasets.Value("string"),
            "references": datasets.List(datasets.Value("string")),
        }
        return evaluate.MetricInfo(
            description=self.__doc__, citation="", features=datasets.Features(features)
        )

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        marks = metrics.answered(predictions, references)
        return {"accuracy": metrics.mean_score(marks)["score"]}
