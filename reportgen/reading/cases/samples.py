"""Samples, such as training and test rows: which column marks them, and which one the report describes."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.options import Options, suggestion
from reportgen.predictions import Grouping
from reportgen.reading import limits
from reportgen.reading.cases import words
from reportgen.reading.cases.asking import POOLED, choice
from reportgen.reading.cases.looking import first_rows, first_words
from reportgen.reading.cases.words import Use
from reportgen.reading.column import Column
from reportgen.reading.column_names import called
from reportgen.reading.groups import MISSING, grouping_of, in_natural_order
from reportgen.reading.labels import folded
from reportgen.reading.messages import listing, shown, typed
from reportgen.reading.table import OPENING, Table
from reportgen.reading.where import spelling_key

SEVERAL_FILES = "sample"  # stands for the column when each file is a sample
_MOST_OFFERED = 5


def sample_suspects(table: Table, spare: Sequence[str]) -> list[str]:
    """The columns whose first rows could be those of a column of samples."""
    suspects = []
    for name, values in first_words(table, spare).items():
        if len(values) > limits.SAMPLES:
            continue
        known = sum(words.use_of(it) is not None or words.is_unlabelled(it) for it in values)
        if (known and 2 * known >= len(values)) or called(words.SAMPLE, [name]):
            suspects.append(name)
    return list(dict.fromkeys(suspects + _flags(table, spare)))


def _flags(table: Table, spare: Sequence[str]) -> list[str]:
    """Those named like is_train, unless they are one of several that each mark a kind, as is_bus and is_car do."""
    flags = [name for name in spare if words.is_like(words.SAMPLE_FLAG, name)]
    kinds = [name for name in spare if words.is_like(r"(is|es) .+", name) and name not in flags]
    if not flags or len(kinds) < 2:
        return flags
    marks = [
        np.array([folded(it.text(row)) == "1" for row in range(min(len(it), OPENING))])
        for it in first_rows(table, flags + kinds).values()
    ]
    is_one_of_each = len({len(it) for it in marks}) == 1 and bool((np.sum(marks, axis=0) <= 1).all())
    return [] if is_one_of_each else flags


def find_sample_column(values: Mapping[str, Sequence[str]], title: str) -> str | None:
    """From the different values of each suspect, whatever it is called."""
    certain = [name for name, labels in values.items() if _are_samples(name, labels)]
    if len(certain) == 1:
        return certain[0]
    readings = {}
    for name in certain or values:
        if certain or _may_be_samples(name, values[name]):
            readings[name] = ["--sample", name]
        elif words.is_like(words.SAMPLE_FLAG, name) and sorted(map(folded, values[name])) == ["0", "1"]:
            no, yes = sorted(values[name], key=folded)
            main, reference = (no, yes) if words.use_in(name) is Use.TRAINING else (yes, no)
            readings[name] = ["--sample", name, "--main", main, "--reference", reference]
    if not readings:
        return None
    first = next(iter(readings))
    problem = f"{title} may hold several samples: {shown(first)} holds {listing(values[first])}."
    meanings = {f"{shown(name)} marks them": answer for name, answer in readings.items()}
    raise choice(problem, meanings | POOLED)


def _uses_and_strangers(labels: Sequence[str]) -> tuple[list[Use], list[str]]:
    uses = [use for use in map(words.use_of, labels) if use is not None]
    return uses, [it for it in labels if words.use_of(it) is None and not words.is_unlabelled(it)]


def _are_samples(name: str, labels: Sequence[str]) -> bool:
    """Every value is a sample's. Training rows beside new or unmarked ones count only where the name agrees."""
    uses, strangers = _uses_and_strangers(labels)
    is_named = bool(called(words.SAMPLE, [name]))
    return not strangers and (len(set(uses)) > 1 or (set(uses) == {Use.TRAINING} and is_named))


def _may_be_samples(name: str, labels: Sequence[str]) -> bool:
    """Train, test and challenge may be. Train, bus and car are not."""
    uses, strangers = _uses_and_strangers(labels)
    if Use.TRAINING not in uses:
        return False
    if called(words.SAMPLE, [name]):
        return len(set(uses)) > 1 or len(strangers) == 1
    return len(set(uses)) > 1 and len(strangers) < len(uses)


def samples_in(column: Column) -> Grouping:
    """Test and test are one sample, even in a format whose text is otherwise taken literally."""
    return grouping_of(column, "--sample", [], ignore_case=True)


def sample_grouping(table: Table, options: Options, spare: Sequence[str]) -> Grouping | None:
    """None when the rows are one sample."""
    if options.sample is not None:
        return samples_in(table[table.find(options.sample, "--sample")])
    if options.pool:
        return None
    suspects = sample_suspects(table, spare)
    table.fetch(suspects)
    found = {}
    for name in suspects:
        distinct = table[name].distinct
        if distinct and sum(map(bool, distinct.counts)) <= limits.SAMPLES:
            found[name] = samples_in(table[name])
    several = {name: grouping.labels for name, grouping in found.items() if len(grouping.labels) > 1}
    column = find_sample_column(several, table.title)
    return None if column is None else found[column]


def split(table: Table, samples: Grouping) -> dict[str, Table]:
    if len(samples.labels) > limits.SAMPLES:
        raise InputError(
            f"--sample {shown(samples.column)} has {len(samples.labels):,} values; the limit is {limits.SAMPLES}. "
            f"For groups, give {typed('--by', samples.column)}."
        )
    masks = {
        f"{table.title} ({samples.name_of(label)})": samples.codes == code for code, label in enumerate(samples.labels)
    }
    return dict(zip(samples.labels, table.split(samples.column, masks), strict=True))


def in_order(labels: Collection[str]) -> list[str]:
    """From training to out of time, and then those whose use is not known."""

    def rank(label: str) -> int:
        use = words.use_in(label)
        return len(Use) if use is None else use

    return sorted(in_natural_order(list(labels)), key=rank)


def label_among(wanted: str, labels: Collection[str]) -> str | None:
    return next((label for label in labels if spelling_key(label) == spelling_key(wanted)), None)


def choose_reference(labels: Sequence[str], without_truth: Collection[str], options: Options) -> str | None:
    """`labels` are in order."""
    if options.reference is not None:
        return _named(options.reference, "--reference", labels, without_truth)
    main = label_among(options.main, labels) if options.main else None
    trained_on = [it for it in labels if words.use_in(it) in (Use.TRAINING, Use.DEVELOPMENT)]
    if trained_on and trained_on[0] != main:
        return trained_on[0]
    return None


def choose_main(labels: Sequence[str], without_truth: Collection[str], reference: str | None, options: Options) -> str:
    """The most held-out sample. Of several that are equally so, the last, which for periods is the latest."""
    if options.main is not None:
        main = _named(options.main, "--main", labels, without_truth)
        if main == reference:
            raise InputError(f"--main and --reference both name {shown(main)}. Change one.")
        return main
    others = [label for label in labels if label not in (reference, MISSING)]
    if len(others) <= 1:
        return others[0] if others else labels[0]
    held_out = [it for it in others if words.use_in(it) not in (None, Use.TRAINING)]
    if held_out:
        return held_out[-1]
    readings = {f"{shown(label)} is the one to describe": ["--main", label] for label in others[:_MOST_OFFERED]}
    problem = f"The names of the samples {listing(labels)} do not tell which one is held out."
    raise choice(problem, readings if options.sample else readings | POOLED)


def _named(wanted: str, flag: str, labels: Sequence[str], without_truth: Collection[str]) -> str:
    if label_among(wanted, without_truth):
        raise InputError(f"{flag} {shown(wanted)} has no truth, so it cannot be evaluated. Name another sample.")
    label = label_among(wanted, labels)
    if label is None:
        raise InputError(
            f"{flag} {shown(wanted)} is none of the samples {listing(labels)}.{suggestion(wanted, labels)}"
        )
    return label
