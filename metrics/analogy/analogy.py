from typing import Any

import datasets
import evaluate

from glyph_hf.evaluation import metrics


class Analogy(evaluate.Metric):
    """The share of predicted words that are the reference."""

    def _info(self) -> evaluate.MetricInfo:
        features = {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
        return evaluate.MetricInfo(
            description=self.__doc__, citation="", features=datasets.Features(features)
        )

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        marks = metrics.answered(predictions, [[word] for word in references])
        return {"accuracy": metrics.mean_score(marks)["score"]}
