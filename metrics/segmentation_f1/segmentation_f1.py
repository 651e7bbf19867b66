from typing import Any

import datasets
import evaluate

from glyph_hf.evaluation import metrics


class SegmentationF1(evaluate.Metric):
    """Word precision, recall and F1 of sentences given as lists of words."""

    def _info(self) -> evaluate.MetricInfo:
        features = {
            "predictions": datasets.List(datasets.Value("string")),
            "references": datasets.List(datasets.Value("string")),
        }
        return evaluate.MetricInfo(
            description=self.__doc__, citation="", features=datasets.Features(features)
        )

    def _compute(self, predictions: Any, references: Any) -> dict[str, Any]:
        return metrics.segmentation_scores(predictions, references)
