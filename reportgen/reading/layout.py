"""Which columns make up each model: as the options say, otherwise by the conventions."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import conventions, limits
from reportgen.reading.class_columns import ClassFinder, Family
from reportgen.reading.column import Column
from reportgen.reading.labels import Naming
from reportgen.reading.names import called
from reportgen.reading.positive import opposites_of
from reportgen.reading.table import Table
from reportgen.reading.truth import without_bookkeeping
from reportgen.reading.wording import either, listing, shown, typed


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


def is_pattern(table: Table, score: str) -> bool:
    return "*" in score and score not in table.names


def find_layout(table: Table, options: Options, naming: Naming, truth: str, free: list[str]) -> Layout:
    search = _Search(table, options, naming, truth, [name for name in free if name != truth])
    is_regression = search.is_regression()
    models = search.regression_models() if is_regression else search.class_models()
    if not models:
        raise InputError(
            f"No column of {table.title} is plainly a prediction of {shown(truth)}. Name a score with --score COL, "
            f"or a predicted class or value with --predicted COL. {table.contents}"
        )
    return Layout(truth, tuple(models), is_regression)


def plain_columns(names: list[str], truth: str) -> tuple[list[str], list[str], list[str]]:
    """Those named as a prediction, as a score and as a confidence."""
    predictions = called(f"{conventions.PREDICTION} {conventions.PREDICTION_OF_TRUTH}", names, truth)
    scores = called(f"{conventions.SCORE} {conventions.SCORE_OF_TRUTH}", names, truth)
    return (
        predictions or called(conventions.PREDICTION_AT_A_PINCH, names),
        [name for name in scores if name not in predictions],
        called(conventions.CONFIDENCE, names),
    )


class _Search:
    def __init__(self, table: Table, options: Options, naming: Naming, truth: str, free: list[str]) -> None:
        self.table, self.options, self.naming, self.truth, self.free = table, options, naming, table[truth], free
        self.predicted = [table.find(name, "--predicted") for name in options.predicted]
        self.scores = [it if is_pattern(table, it) else table.find(it, "--score") for it in options.score]
        self.plain_predictions, self.plain_scores, self.confidences = plain_columns(free, truth)
        rest = without_bookkeeping(free)
        if options.truth_file is not None and len(rest) == 1 and rest not in (self.plain_scores, self.confidences):
            self.plain_predictions = rest  # all that a submission holds beside its key

    def filled(self, names: list[str]) -> list[str]:
        self.table.fetch(names)
        return [name for name in names if self.table[name].holds != "nothing"] or names

    def only(self, names: list[str], what: str, flag: str) -> str | None:
        if len(names) > 1:
            raise InputError(
                f"The {what} in {self.table.title} could be {listing(names)}. Choose: {either(flag, names)}. "
                f"To compare models, repeat {flag}."
            )
        return names[0] if names else None

    def is_regression(self) -> bool:
        options, truth = self.options, self.truth
        if options.task or options.quantile or options.interval:
            return options.task in ("regression", None)
        if options.levels or truth.levels or truth.holds == "text":
            return False
        if truth.holds == "fractions" or options.positive or (self.scores and not self.predicted):
            return truth.holds == "fractions"
        predictions = [self.table[name] for name in self.predicted or self.filled(self.plain_predictions)]
        fractional = [column for column in predictions if column.holds == "fractions" and not column.is_vector]
        if not fractional:
            return False
        labels = self.naming.few_labels(truth)
        count = len(labels.spellings) if labels else limits.CLASSES
        if count <= 2 and not self.predicted:
            return False
        if count <= 2 or (count <= limits.UNASKED_CLASSES and fractional[0].holds_shares):
            assert labels
            name = fractional[0].name
            raise InputError(
                f"Column {shown(truth.name)} holds only {listing(sorted(labels.spellings))}, and {shown(name)} holds "
                f"fractions. If they estimate a quantity, add --task regression. If they are scores for one class, "
                f"give {typed('--score', name)}{' --task binary --positive CLASS' if count > 2 else ''}."
            )
        return True

    def regression_models(self) -> list[ModelColumns]:
        options, table = self.options, self.table
        if self.scores:
            raise InputError(
                f"--score is for classes, but {shown(self.truth.name)} is read as a quantity. "
                f"Give {typed('--predicted', self.scores[0])}, or set another --task."
            )
        repeats: Counter[tuple[str, float]] = Counter()
        models = [ModelColumns(name, name) for name in self.predicted]

        def next_model(flag: str, level: float, column: str) -> ModelColumns:
            repeats[flag, level] += 1
            if repeats[flag, level] > len(models):
                models.append(ModelColumns(column))
            return models[repeats[flag, level] - 1]

        for tau, name in sorted(options.quantile, key=lambda it: it[0]):
            column = table.find(name, "--quantile")
            next_model("--quantile", tau, column).quantiles[tau] = column
        for level, low, high in sorted(options.interval, key=lambda it: it[0]):
            bounds = table.find(low, "--interval"), table.find(high, "--interval")
            next_model("--interval", level, "–".join(bounds)).intervals[level] = bounds
        if self.predicted or len(models) > 1:
            return models
        point = self.only(self.filled(self.plain_predictions), "prediction", "--predicted")
        if point is None:
            return models
        return [replace(models[0], name=point, predicted=point) if models else ModelColumns(point, point)]

    def class_models(self) -> list[ModelColumns]:
        if self.options.quantile or self.options.interval:
            raise InputError(f"--quantile and --interval are for regression, not for --task {self.options.task}.")
        models = self.named_models() if self.scores or self.predicted else self.found_models()
        if not any(model.scores for model in models):
            self.refuse_many_whole_numbers([model.predicted for model in models if model.predicted])
        return models

    def refuse_many_whole_numbers(self, predicted: list[str]) -> None:
        columns = [self.truth, *(self.table[name] for name in predicted)]
        options = self.options
        if options.task or options.levels or self.truth.levels or any(it.holds != "whole" for it in columns):
            return
        labels = [self.naming.few_labels(column) for column in columns]
        keys = {key for it in labels if it for key in it.spellings}
        if predicted and (None in labels or len(keys) > limits.UNASKED_CLASSES):
            raise InputError(
                f"{listing([it.name for it in columns])} hold more than {limits.UNASKED_CLASSES} different whole "
                "numbers, which could be quantities or class codes. Add --task regression, --task multiclass or "
                "--task ordinal. If one is an identifier, name another column."
            )

    def finder(self, predicted: list[str]) -> ClassFinder:
        if self.naming.few_labels(self.truth) is None:
            self.refuse_many_whole_numbers(predicted)
        keys = set(self.naming.labels(self.truth).spellings)
        keys.update(
            key for name in predicted if (it := self.naming.few_labels(self.table[name])) for key in it.spellings
        )
        keys.update(map(self.naming.key, self.options.levels or self.truth.levels or ()))
        if len(keys) == 1:
            keys.update(opposites_of(*keys))
        if self.options.positive:
            keys.add(self.naming.key(self.options.positive))
        return ClassFinder(self.table, self.truth.name, self.naming, keys)

    def is_score(self, column: Column) -> bool:
        """Of a column that is named like a prediction."""
        if column.is_vector or (column.holds == "fractions" and self.truth.holds != "fractions"):
            return True
        classes = self.naming.few_labels(self.truth)
        if column.holds != "whole" or classes is None or len(classes.spellings) > 2:
            return False
        labels = self.naming.few_labels(column)
        if labels is None:
            return True
        known = {*classes.spellings, *(opposite for key in classes.spellings for opposite in opposites_of(key))}
        if labels.spellings.keys() <= known:
            return False
        # 0, 1, 2 against 0, 1 is a class that was never observed; 0, 35, 90 is a score.
        reach = np.nanmax(column.numbers) - np.nanmin(column.numbers)
        return not labels.spellings.keys() & known or bool(reach >= limits.UNASKED_CLASSES)

    def plain_labels(self) -> list[str]:
        return [name for name in self.filled(self.plain_predictions) if not self.is_score(self.table[name])]

    def found_models(self) -> list[ModelColumns]:
        label = self.only(self.plain_labels(), "predicted class", "--predicted")
        model = self.found_scores(label)
        return [model] if model else [ModelColumns(label, label)] if label else []

    def found_scores(self, label: str | None) -> ModelColumns | None:
        table, finder = self.table, self.finder([label] if label else [])
        scored = [name for name in self.filled(self.plain_predictions) if self.is_score(table[name])]
        singles = self.filled(self.plain_scores + scored)
        if label and all(table[name].holds == "nothing" for name in singles):
            singles = []
        others = {*self.plain_predictions, *self.confidences}
        families = finder.families([name for name in without_bookkeeping(self.free) if name not in others])
        if family := self.best_family(finder, families, singles):
            return self.of_family(family, label)
        if single := self.only(singles, "score", "--score"):
            self.refuse_likely_confidence(single, label)
            return self.of_single(single, label, finder)
        for family in families:
            if family.says_probability and len(family.members) > 1 and not family.classes:
                self.refuse_strangers(list(family.members))
        if name := self.only(self.filled(self.confidences), "confidence", "--score"):
            if label is None and self.options.score_kind is None and not (table[name].numbers < 0.5).any():
                raise InputError(
                    f"Column {shown(name)} may hold the probability of the predicted class, but no column plainly "
                    "holds that class. Add --predicted COL, or --score-kind probability if it is for the positive one."
                )
            return self.of_single(name, label, finder)
        return None

    def refuse_likely_confidence(self, score: str, label: str | None) -> None:
        others = called(conventions.LABEL, self.free) if label is None and not self.options.score_kind else []
        if others and self.table[score].holds_shares and not (self.table[score].numbers < 0.5).any():
            raise InputError(
                f"Column {shown(score)} is never under 0.5, so it may be the probability of the class in "
                f"{shown(others[0])}. If so, add {typed('--predicted', others[0])} --score-kind confidence; if it is "
                "for the positive class, add --score-kind probability."
            )

    def best_family(self, finder: ClassFinder, families: list[Family], singles: list[str]) -> Family | None:
        most = len(families[0].classes) if families else 0
        best = {frozenset(it.classes.values()): it for it in reversed(families) if len(it.classes) == most > 0}
        candidates = [
            it for it in reversed(best.values()) if it.pattern != "*" or self.is_more_than_chance(it, singles)
        ]
        if not candidates:
            return None
        self.only(
            [it.pattern if most > 1 else next(iter(it.classes.values())) for it in candidates], "score", "--score"
        )
        family = finder.completed(candidates[0])
        if len(family.classes) == 1:
            matched = list(family.classes.values())
            rivals = [name for name in family.strangers if family.pattern != "*" and self.table[name].holds_shares]
            self.only(list(dict.fromkeys(matched + singles + rivals)), "score", "--score")
        return family

    def is_more_than_chance(self, family: Family, singles: list[str]) -> bool:
        """A feature may happen to bear the name of a class."""
        if len(family.classes) > 1:
            return True
        few = len(self.naming.labels(self.truth).spellings) <= 2 or self.options.task == "binary"
        return few and not singles and self.table[next(iter(family.classes.values()))].holds == "fractions"

    def refuse_strangers(self, names: list[str]) -> None:
        self.table.fetch(names)
        if all(self.table[name].holds_shares for name in names):
            classes = sorted(self.naming.labels(self.truth).spellings)
            raise InputError(
                f"The classes of {shown(self.truth.name)} ({listing(classes)}) match none of the probability columns "
                f"{listing(names)}. Name each column after its class. With two classes, choose the positive one's: "
                f"{either('--score', names)}. To use predicted classes alone, give --predicted COL."
            )

    def of_family(self, family: Family, label: str | None) -> ModelColumns:
        if len(family.classes) == 1:
            [(key, name)] = family.classes.items()
            return ModelColumns(name, label, name, key)
        return ModelColumns(family.pattern.replace("*", "").strip(" ._-()[]") or label or "score", label, family=family)

    def of_single(self, name: str, label: str | None, finder: ClassFinder) -> ModelColumns:
        kind = self.options.score_kind
        by_name = label and called(conventions.CONFIDENCE, [name]) and not self.options.lower_is_positive
        if kind == "confidence" or (kind is None and by_name):
            if label is None:
                raise InputError("--score-kind confidence needs the predicted class. Give one --predicted per --score.")
            return ModelColumns(name, label, confidence=name)
        families = finder.families([name])
        return ModelColumns(name, label, name, next(iter(families[0].classes), None))

    def named_models(self) -> list[ModelColumns]:
        if not self.scores:
            return self.named_labels()
        finder = self.finder(self.predicted)
        together = finder.families(self.scores)[0]
        is_one_model = len(together.classes) == len(self.scores) > 2
        count = 1 if is_one_model else len(self.scores)
        paired = len(self.predicted) == count and (count == 1 or self.options.score_kind == "confidence")
        labels: list[str | None] = [*self.predicted] if paired else [None] * count
        spare = self.spare_label() if not self.predicted else None

        def model(score: str, label: str | None) -> ModelColumns:
            if is_one_model:
                return self.of_family(together, label)
            if is_pattern(self.table, score):
                family = finder.completed(finder.matching(score, without_bookkeeping(self.free)))
                self.only(list(family.members) if len(family.classes) == 1 else [], "score", "--score")
                return self.of_family(family, label)
            is_confidence = self.options.score_kind == "confidence" or (
                self.options.score_kind is None and called(conventions.CONFIDENCE, [score])
            )
            return self.of_single(score, label or (spare if is_confidence and count == 1 else None), finder)

        models = [model(score, label) for score, label in zip(self.scores, labels, strict=False)]
        models = [
            replace(it, fuller=replace(it, predicted=spare)) if spare and not it.predicted else it for it in models
        ]
        return models if paired else models + [ModelColumns(name, name) for name in self.predicted]

    def spare_label(self) -> str | None:
        with contextlib.suppress(InputError):
            return self.only(self.plain_labels(), "predicted class", "--predicted")
        return None

    def named_labels(self) -> list[ModelColumns]:
        models = [ModelColumns(name, name) for name in self.predicted]
        if len(models) > 1:
            return models
        [label] = self.predicted
        if self.options.score_kind and (scored := self.found_scores(label)):
            return [replace(scored, name=label)]
        with contextlib.suppress(InputError):
            scored = self.found_scores(label)
            if scored and not (scored.confidence and self.plain_predictions):
                return [replace(models[0], fuller=replace(scored, name=label))]
        return models
