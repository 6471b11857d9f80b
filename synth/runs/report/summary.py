"""What `synth evolve` prints when it ends."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

from synth.data.dataset import Dataset
from synth.data.measures import Metric
from synth.data.monotone import as_given, monotone_notes
from synth.data.wording import counted, name
from synth.estimators.learner import Learner
from synth.language.compiling import abridge
from synth.runs.report.columns import others_note, stability_note
from synth.runs.report.meta_test import MetaTestReport
from synth.search.baselines import Baselines, ClassicScore
from synth.search.estimate import Estimate
from synth.search.log import Log
from synth.search.refitting import cautions_about
from synth.search.result import SMALL_SIZE, Result
from synth.search.stability import Stability

_METHODS = {
    "holdout": "on {rows:,} rows that were held out of the whole search",
    "test": "on the {rows:,} rows of the test file",
    "nested": (
        "on {rows:,} rows. They, or their groups, are too few for a hold-out,\nso this is a bias-corrected "
        "cross-validation: a shorter search was run anew inside each of 5 folds.\n"
        "It rates the search rather than this one winner"
    ),
}
_METHODS_IN_TIME = {
    "holdout": "on the latest {rows:,} rows, which were held out of the whole search",
    "nested": (
        "on the latest {rows:,} rows. The data is too small for a hold-out,\nso they were cut into 5 periods, and a "
        "shorter search was run anew on the rows before each.\nIt rates the search rather than this one winner"
    ),
}
_MOST_CLASSICS = 8
_MOST_RECALLS = 12
_POOR_RECALL = 0.2
_MOST_MODELS, _MOST_MODEL_LINES = 3, 300


def basis_of(estimate: Estimate) -> str:
    return (_METHODS_IN_TIME if estimate.is_later else _METHODS)[estimate.method].format(rows=estimate.rows)


def _order_note(dataset: Dataset) -> str:
    by = f" by {name(dataset.order_name)}" if dataset.order_name else ""
    lines = [f"The rows were ordered{by}, and every validation was on later rows than its model learnt from."]
    for at in dataset.order_columns:
        parts = " Only its month, weekday and hour recur." if at in dataset.schema.dates.with_parts else ""
        column = name(dataset.schema.columns[at].name)
        lines.append(f"No model used {column} itself, since the future lies beyond any cut on it.{parts}")
    return "\n".join(lines)


def recall_note(estimate: Estimate) -> str:
    """Each class's recall, or the lowest if there are many classes."""
    recalls = list(estimate.recalls.items())
    title = "Recall by class"
    if len(recalls) > _MOST_RECALLS:
        title = f"The lowest {_MOST_RECALLS} recalls of {len(recalls):,} classes"
        recalls = sorted(recalls, key=lambda pair: 2 if pair[1] is None else pair[1])[:_MOST_RECALLS]
    parts = (
        f"no test row of {name(label)}" if recall is None else f"{recall:.3f} of {name(label)}"
        for label, recall in recalls
    )
    return f"{title}: {', '.join(parts)}."


def costs_note(estimate: Estimate) -> str:
    """What it costs to use no model, and whether the probabilities that the decisions rest on are right on average."""
    costs, totals = estimate.constant_costs, estimate.confusion.sum(axis=1)
    commonest, cheapest = next(iter(costs)), min(costs, key=costs.__getitem__)
    text = f"Doing nothing, which is to predict {name(commonest)} for every row, costs {costs[commonest]:.3f}."
    if cheapest != commonest:
        text += f" Predicting {name(cheapest)} for every row costs {costs[cheapest]:.3f}."
    rarest = list(costs)[-1]
    rate = totals.to_numpy()[list(estimate.mean_probabilities).index(rarest)] / totals.sum()
    mean = estimate.mean_probabilities[rarest]
    return f"{text}\nThe mean probability of {name(rarest)} is {mean:.3f}, and its true rate is {rate:.3f}."


def classic_title(classic: str, scored: ClassicScore) -> str:
    return classic if scored.rows is None else f"{classic} (fitted on {counted(scored.rows, 'row')})"


def dropped_note(baselines: Baselines) -> str:
    count, names = len(baselines.dropped), ", ".join(baselines.dropped)
    return (
        f"{count} of the {count + len(baselines.scored)} classics had no time, or failed, "
        f"and may be better than any here: {names}."
    )


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_RECALLS:,} more" if len(names) > _MOST_RECALLS else ""
    return ", ".join(names[:_MOST_RECALLS]) + more


def _as_json(estimate: Estimate) -> dict[str, object]:
    return {key: getattr(estimate, key) for key in ("score", "low", "high", "rows", "method", "is_later")} | {
        "recalls": {str(label): recall for label, recall in estimate.recalls.items()},
        "mean_probabilities": {str(label): mean for label, mean in estimate.mean_probabilities.items()},
        "constant_costs": {str(label): cost for label, cost in estimate.constant_costs.items()},
        **estimate.classics.to_record(),
        "score_of_nothing": estimate.score_of_nothing,
        "small": estimate.small and {key: getattr(estimate.small, key) for key in ("score", "low", "high")},
    }


def _stability_as_json(stability: Stability, dataset: Dataset) -> dict[str, object]:
    columns = [
        {"column": dataset.schema.columns[at].name, "in_model": at in stability.used, "times_chosen": times}
        for at, times in stability.times_chosen.items()
    ]
    return {"refits": stability.n_fits, "columns": columns}


def _shortened(model: str, path: Path) -> str:
    lines = model.split("\n")
    if len(lines) <= _MOST_MODEL_LINES:
        return model
    return "\n".join([*lines[:_MOST_MODEL_LINES], f"... For all {len(lines):,} lines: synth show {path}"])


class Saved(NamedTuple):
    folder: Path
    models: list[Path]
    front: list[Path]


@attrs.frozen
class Summary:
    sources: Sequence[Path]
    datasets: Sequence[Dataset]
    learners: Sequence[Learner]
    result: Result
    estimates: Sequence[Estimate]
    saved: Saved
    log: Log
    seconds: float
    measure: Metric
    meta_test: MetaTestReport | None = None
    stabilities: Sequence[Stability] = ()
    max_size: int | None = None

    @property
    def metric(self) -> str:
        return self.measure.name

    @property
    def sign(self) -> int:
        return self.measure.sign

    @property
    def cautions(self) -> list[str]:
        cautions = [*filter(None, [self.result.caution]), *cautions_about(self.result.winner, self.datasets)]
        late = dict.fromkeys(label for estimate in self.estimates for label in estimate.late_classes)
        cautions += [
            f"The class {name(label)} appears only in the latest rows. The model that was tested had not met it, "
            "so its rows count as errors in the estimate. The saved model has learnt from them."
            for label in late
        ]
        if (
            not self.result.winner.has_one_answer
            and self.metric != "balanced_accuracy"
            and not self.measure.given_costs
        ):
            recalls = [pair for estimate in self.estimates for pair in estimate.recalls.items() if pair[0] not in late]
            if missed := [name(label) for label, recall in recalls if recall is not None and recall < _POOR_RECALL]:
                cautions.append(
                    f"The winner misses nearly all rows of {_listed(missed)}. If those matter as much as the rest, "
                    "search with --metric balanced_accuracy."
                )
        return cautions

    def rows_note(self, at: int) -> str:
        """How many rows of a data set the winner learnt from, what became of its repeated rows, and their order."""
        dataset, rows = self.datasets[at], self.result.winner.rows[at]
        total = dataset.count_rows()
        note = f"The model learnt from {'all' if rows == total else f'{rows:,} of the'} {counted(total, 'row')}."
        if dataset.has_counts:
            note += " The weights were taken as counts of rows."
        elif dataset.n_copies:
            copies = f"{dataset.n_copies:,} {'is a copy' if dataset.n_copies == 1 else 'are copies'}"
            note += f" {copies} of other rows; no split parted a row from its copies."
        return f"{note}\n{_order_note(dataset)}" if dataset.timeline else note

    @property
    def choice_note(self) -> str:
        """Why the front's best model did not win, or else the next smaller one. Empty if the winner is both."""
        winner = self.result.winner
        rivals = [point for point in self.result.finalists if point.score > winner.score or point.size < winner.size]
        if not rivals:
            return ""
        rival = max(rivals, key=lambda point: point.score)
        if rival.is_earlier:
            return f"Size {rival.size:,.0f} did not win. It and its score are from before the run went on."
        if rival.has_changed_places:
            moved = "came ahead" if rival.score > winner.score else "fell behind"
            return f"Size {rival.size:,.0f} did not win. It {moved} only in the refits, after the winner was chosen."
        reason = rival.why_not or "the protocol put the winner first"
        return f"Size {rival.size:,.0f} did not win. Before the refits, {reason}."

    @property
    def small_note(self) -> str:
        """Beside a winner that is not small, the best model that is, with its file and its own estimate."""
        if not (small := self.result.small_rival):
            return ""
        path = self.saved.front[self.result.finalists.index(small)].relative_to(self.saved.folder)
        note = f"The best model within a size of {SMALL_SIZE} has {small.size:,.0f}, and is in {path.as_posix()}."
        if self.estimates and (own := self.signed(self.estimates[0]).small):
            note += (
                f"\nIts estimated {self.metric} is {own.score:.3f} (95% interval {own.low:.3f} to {own.high:.3f}), "
                "by the same method and on the same rows."
            )
        return note

    def is_over_size(self, size: float) -> bool:
        return self.max_size is not None and size > self.max_size

    def as_json(self) -> str:
        front = [
            {"size": point.size, "search_score": self.sign * point.score, "algorithm": point.candidate.sentence}
            | {"model": str(path), "refitted": point.seed is not None, "rows": point.rows[0]}
            | {"is_best_small": point is self.result.small_rival, "is_earlier": point.is_earlier}
            for point, path in zip(self.result.finalists, self.saved.front, strict=False)
        ]
        return json.dumps(
            {
                "algorithm": self.result.winner.candidate.sentence,
                "evaluations": self.log.evaluations,
                "seconds": round(self.seconds, 3),
                "metric": self.metric,
                "monotone": as_given(self.datasets[0].schema),
                "size": self.result.winner.size,
                "refitted": self.result.winner.seed is not None,
                "rows": sum(self.result.winner.rows),
                "copies": sum(dataset.n_copies for dataset in self.datasets),
                "search_score": self.sign * self.result.winner.score,
                "estimates": [_as_json(self.signed(estimate)) for estimate in self.estimates],
                "stability": list(map(_stability_as_json, self.stabilities, self.datasets)),
                "meta_test": self.meta_test and self.meta_test.as_json(),
                "front": front,
                "failures": self.log.failures,
                "models": list(map(str, self.saved.models)),
            }
        )

    def as_text(self) -> str:
        return "\n\n".join(self._paragraphs())

    def signed(self, estimate: Estimate) -> Estimate:
        """With the measure that people know, in place of the score where higher is better."""
        low, high = sorted([self.sign * estimate.low, self.sign * estimate.high])
        classics = estimate.classics.signed(self.sign)
        score, nothing = self.sign * estimate.score, self.sign * estimate.score_of_nothing
        small = estimate.small and self.signed(estimate.small)
        return attrs.evolve(
            estimate, score=score, low=low, high=high, classics=classics, score_of_nothing=nothing, small=small
        )

    def _paragraphs(self) -> Iterator[str]:
        titles = [f"{source}\n" * (len(self.sources) > 1) for source in self.sources]
        models = list(zip(titles, self.learners, self.saved.models, strict=True))
        if len(models) > _MOST_MODELS:
            yield "\n".join(["The models and their sizes:", *(f"{each.size_:>8,}  {path}" for _, each, path in models)])
            yield from dict.fromkeys(note for each in self.datasets for note in monotone_notes(each.schema))
        else:
            yield from (title + _shortened(learner.describe(), path) for title, learner, path in models)
        winner = self.result.winner
        yield f"Algorithm: {abridge(winner.candidate.algorithm)}"
        yield from self.cautions
        if len(models) <= _MOST_MODELS:
            yield "\n".join(title + self.rows_note(at) for at, title in enumerate(titles))
            for title, stability, dataset in zip(titles, self.stabilities, self.datasets, strict=False):
                notes = [stability_note(stability, dataset.schema), others_note(stability, dataset.schema)]
                yield title + "\n".join(filter(None, notes))
        for title, estimate in zip(titles, self.estimates, strict=False):
            yield title + self._estimate(self.signed(estimate))
        yield from filter(None, [self.small_note])
        if self.meta_test:
            yield self.meta_test.as_text()
        if len(lines := self._front()) > 1:
            yield "\n".join(
                [f"Size against the search's own {self.metric}:", *lines, *filter(None, [self.choice_note])]
            )
        lack = "" if self.estimates or self.meta_test else " This run has no honest estimate."
        failed = [f"{count:,} more ended as: {cause}." for cause, count in self.log.failures.most_common(5)]
        yield "\n".join(
            [
                f"The search's own {self.metric} is {self.sign * winner.score:.3f}, on {self.result.scored_on}.",
                "It chose the winner, so it flatters." + lack,
                f"{counted(self.log.evaluations, 'evaluation')} in {self.seconds:.1f} s.",
                *failed,
                f"Saved in {self.saved.folder}. Open its report.html for more.",
            ]
        )

    def _front(self) -> list[str]:
        winner, paths = self.result.winner, dict(zip(self.result.finalists, self.saved.front, strict=False))
        return [
            f"{point.size:>8,.0f}  {self.sign * point.score:.3f}  {paths[point]}"
            + ("  (the winner)" if point is winner else "")
            + ("  (kept from before)" if point.is_earlier else "")
            + (f"  (fitted on {counted(point.rows[0], 'row')})" if point.seed is None else "")
            for point in sorted(paths, key=lambda point: point.size)
        ]

    def _estimate(self, estimate: Estimate) -> str:
        lines = [
            f"Estimated {self.metric}: {estimate.score:.3f} (95% interval {estimate.low:.3f} to {estimate.high:.3f}), "
            + basis_of(estimate)
            + "."
        ]
        if self.sign < 0:
            lines[0] += " Lower is better."
        if estimate.constant_costs:
            lines.append(costs_note(estimate))
        lines.append(recall_note(estimate))
        baselines = estimate.classics
        if best := list(baselines.scored.items())[:_MOST_CLASSICS]:
            alike = " and under the same constraint" if self.datasets[0].schema.monotone else ""
            scored = counted(len(baselines.scored), "scored classic" if baselines.dropped else "classic")
            lines.append(f"The best {len(best)} of {scored}, on the same rows{alike}:")
            for classic, own in best:
                over = ", over the cap" if self.is_over_size(own.size) else ""
                lines.append(f"  {own.score:.3f}  {classic_title(classic, own)}  (size {own.size:,.0f}{over})")
        if baselines.dropped:
            lines.append(dropped_note(baselines))
        return "\n".join(lines)
