"""Which columns make up each model."""

from dataclasses import dataclass, field

from reportgen.reading.class_columns import Family


@dataclass(frozen=True)
class ModelColumns:
    name: str
    predicted: str | None = None
    score: str | None = None  # one number or one vector in each row
    named_for: str | None = None  # the key of the class in the name of `score`
    family: Family | None = None
    confidence: str | None = None
    quantiles: dict[float, str] = field(default_factory=dict)
    intervals: dict[float, tuple[str, str]] = field(default_factory=dict)
    fuller: "ModelColumns | None" = None  # with columns that nobody named; used if the rows show that they belong

    @property
    def scores(self) -> list[str]:
        return list(self.family.classes.values()) if self.family else [*filter(None, (self.score, self.confidence))]

    def by_role(self) -> dict[str, list[str]]:
        return {
            "confidence" if self.confidence else "score": self.scores,
            "predicted": [self.predicted] if self.predicted else [],
            "quantile": list(self.quantiles.values()),
            "interval": [name for bounds in self.intervals.values() for name in bounds],
        }


@dataclass(frozen=True)
class Layout:
    truth: str
    models: tuple[ModelColumns, ...]
    is_regression: bool

    @property
    def label_columns(self) -> list[str]:
        predicted = [model.predicted for model in self.models if model.predicted]
        return [] if self.is_regression else list(dict.fromkeys([self.truth, *predicted]))

    @property
    def number_columns(self) -> list[str]:
        names = [self.truth, *(name for model in self.models for it in model.by_role().values() for name in it)]
        scores = [name for model in self.models for name in model.scores]
        return list(dict.fromkeys(names if self.is_regression else scores))
