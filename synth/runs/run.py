"""One segment of a run, from its plan to its saved results."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

import attrs
from joblib import effective_n_jobs

from synth.data import sources
from synth.data.dataset import Dataset, encode, encode_like
from synth.data.files.opening import about
from synth.data.files.writing import write_text
from synth.data.monotone import constrained, read_monotone
from synth.data.overlap import share_their_rows
from synth.data.splits import count_units
from synth.errors import SynthError, SynthWarning
from synth.estimators.synth_classifier import learners_of
from synth.extensions.digests import component_digests
from synth.language.compiling import spell
from synth.language.plugins import load_components
from synth.language.witnesses import witnesses
from synth.metrics.lookup import MetricSource, metric_name
from synth.metrics.rows import RowsMetric
from synth.parallel.threads import check_jobs
from synth.release import __version__
from synth.runs import folder as run_folder
from synth.runs.history import History, RunOutput
from synth.runs.journal import Journal
from synth.runs.keeping import earlier_results
from synth.runs.plan import RunPlan, digests_of, unchanged
from synth.runs.proposal_rows import furthest_of, unpack
from synth.runs.report.meta_test import MetaTestReport
from synth.runs.report.page import render_page
from synth.runs.report.summary import Summary
from synth.runs.saving import save_models
from synth.search.estimate import Estimate, search_and_estimate
from synth.search.log import Log
from synth.search.meta_test import MetaTest, search_and_meta_test
from synth.search.proposals import candidate_of
from synth.search.result import Result
from synth.search.run import ALL_ROWS, Search
from synth.search.stability import Stability, before_stability, measure_stability
from synth.search.trials import candidate_for

Tell = Callable[[str], object]
"""Is given a summary of what was understood of each data file."""


class Setup:
    """A plan's search and its data. All is checked and read here that can be before a folder is touched."""

    def __init__(
        self,
        plan: RunPlan,
        jobs: int = -1,
        tell: Tell | None = None,
        digests: dict[str, str] | None = None,
        in_memory: Mapping[str, sources.Pair] | None = None,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        """`digests` are those of the plan's files, if they have been taken already. `in_memory` has its other data.

        A `scorer`, or a metric's function, takes the place of the plan's metric.
        """
        if (lacks_data := plan.in_memory and not in_memory) or (plan.metric_digest and not scorer):
            what = "data" if lacks_data else "metric"
            raise SynthError(f"The run's {what} was given in Python. Go on there, with evolve(..., resume=True).")
        if not plan.data:
            raise SynthError("A run needs a data set to evolve on.")
        check_jobs(jobs)
        self.digests = digests_of(plan.files()) if digests is None else digests
        self.cautions: list[str] = []
        """What bears on how far the estimate can be trusted, for the report."""
        self._tables: list[sources.Source | sources.Pair] = []
        with unchanged(self.digests):
            self.search = _search_for(plan, scorer or plan.metric, jobs)
            for name in (*plan.data, *plan.meta_test):
                if in_memory and name in in_memory:
                    self._tables.append(in_memory[name])
                else:
                    self._tables.append(table := sources.read_training(Path(name), plan.reading, tell))
                    self.cautions += sources.warn_of_suspects(Path(name), table)
            _require_unseen(plan, self._tables)
            training = cast(sources.Source, self._tables[0])  # only the command line takes a test file
            self._test = [sources.read_test(Path(plan.test), training, plan.reading)] if plan.test else []
            if plan.test:
                self.cautions += sources.warn_of_overlap(Path(plan.test), self._test[0], training)
        metric = self.search.metric
        self.plan = attrs.evolve(
            plan,
            strategy=spell(self.search.strategy),
            protocol=spell(self.search.protocol),
            metric=metric_name(plan.metric, has_costs=bool(plan.costs)),
            sign=metric.sign,
            metric_digest=cast(RowsMetric, metric).digest(training.labels) if scorer else None,
            component_digests=component_digests(
                _sentences_of(plan, self.search), {str(Path(file).resolve()) for file in plan.components}
            ),
        )

    def encode(self) -> tuple[list[Dataset], list[Dataset], Dataset | None]:
        """The data sets, those of the meta-test, and the test set. It can be called once.

        Each frame is let go: it can be larger than all that a search holds.
        """
        datasets = list(map(self._encode_next, self.plan.data))
        unseen = list(map(self._encode_next, self.plan.meta_test))
        for name, dataset in zip(self.plan.meta_test, unseen, strict=True):
            self.search.metric.on(dataset)  # Costs that do not suit it must not wait for the search to end.
            if count_units(dataset.sample) < 2:
                raise SynthError(about(name, "a meta-test set needs two rows, or two groups, to be cross-validated."))
        return datasets, unseen, encode_like(datasets[0].schema, *self._test.pop()[:4]) if self._test else None

    def _encode_next(self, name: str) -> Dataset:
        table, reading = self._tables.pop(0), self.plan.reading
        is_pair = isinstance(table, sources.Pair)
        dataset = (
            encode(*table[:2], order=reading.order_by, keep=reading.keep, text=reading.text)
            if is_pair
            else encode(*table)
        )
        try:
            return constrained(dataset, self.plan.monotone)
        except SynthError as error:
            raise SynthError(f"{name}: {error}") from None


def _require_unseen(plan: RunPlan, tables: list[sources.Source | sources.Pair]) -> None:
    """A meta-test set must differ from every training set, and from each other one, or it would count twice."""
    names = (*plan.data, *plan.meta_test)
    for at in range(len(plan.data), len(names)):
        for other in range(at):
            if share_their_rows(tables[at], tables[other]):
                role = "the search learns from" if other < len(plan.data) else "is a meta-test set already"
                raise SynthError(f"The meta-test set {names[at]} has the rows of {names[other]}, which {role}.")


def _sentences_of(plan: RunPlan, search: Search) -> Iterator[str]:
    """Sentences that together name every component that the run may use."""
    yield from (candidate_of(each).sentence for each in witnesses(search.grammar))
    yield from (candidate_for(each).sentence for each in plan.start_from)
    yield from (spell(search.strategy), spell(search.protocol), *filter(str.isascii, [search.metric.name]))


def _search_for(plan: RunPlan, metric: MetricSource, jobs: int) -> Search:
    load_components(plan.components)
    search = Search(
        grammar=plan.grammar,
        strategy=plan.strategy,
        protocol=plan.protocol,
        metric=metric,
        costs=plan.costs,
        is_monotone=bool(read_monotone(plan.monotone)),
        seed=plan.seed,
        jobs=effective_n_jobs(jobs),
        max_size=plan.max_size,
        ensemble=plan.ensemble,
        exclude=plan.exclude,
        start_from=plan.start_from,
    )
    search.get_ready()
    return search


class Found(NamedTuple):
    """What a search gave, before it is saved."""

    datasets: list[Dataset]
    result: Result
    estimates: list[Estimate]
    stabilities: list[Stability]
    meta_test: MetaTest | None


class Run:
    """The latest segment of a run, with its folder locked and its journal open. Its clock starts on construction."""

    def __init__(self, setup: Setup, folder: Path, history: History, journal: Journal) -> None:
        self.plan, self.search, self.folder = setup.plan, setup.search, folder
        reached = furthest_of(unpack(history.inherited))
        self.limits = history.segment.limits(self.plan.candidate_seconds)
        self.log = self.search.log = Log(history.segment.start, journal)
        """Another thread may read it, or end the search through its `interrupt`."""
        self.log.genealogy.go_on_from(*reached)
        self._setup, self._history, self._journal = setup, history, journal

    def find(self) -> Found:
        """Search and estimate. It raises if a saved model would be replaced by one that may be worse."""
        try:
            return self._find()
        except SynthError:
            if not self.log.interrupted:
                self._journal.note(abandoned=True)
            raise

    def save(self, found: Found) -> RunOutput:
        """Write the models and the report. Unless the search was interrupted, the journal notes the end."""
        (datasets, result, estimates, stabilities, meta_test), log = found, self.log
        paths, metric = list(map(Path, self.plan.data)), self.search.metric
        tested = meta_test and MetaTestReport(meta_test, self.plan.meta_test, metric.name, metric.sign)
        learners = learners_of(result.winner, datasets)
        front = [learners_of(point, datasets)[0] for point in result.finalists] if len(paths) == 1 else []
        try:
            saved = save_models(self.folder, learners, front, paths)
            if tested:
                write_text(self.folder / run_folder.META_TEST, tested.as_csv())
            summary = Summary(
                paths,
                datasets,
                learners,
                result,
                estimates,
                saved,
                log,
                log.seconds,
                metric,
                meta_test=tested,
                stabilities=stabilities,
                max_size=self.plan.max_size,
            )
            proposals = unpack([*self._history.inherited, *self._journal.proposals])
            page = render_page(summary, [*self._history.progress, *log.progress], proposals, self._setup.cautions)
            write_text(self.folder / run_folder.REPORT, page)
        except SynthError as error:
            raise OSError(str(error)) from None  # which keeps the journal
        ending = RunOutput(summary.as_text(), summary.as_json())
        if log.interrupted:
            self._journal.note(interrupted=ending.json)
        else:
            self._journal.note(ending=ending)
        return ending

    def _find(self) -> Found:
        datasets, unseen, test = self._setup.encode()
        self._drop_leaders_of_other_rows(datasets)
        earlier, saved = dict(self.log.leaders), earlier_results(self.folder, self._history)
        limits, estimates, meta_test = before_stability(self.limits), list[Estimate](), None
        if unseen:
            result, meta_test = search_and_meta_test(self.search, datasets, limits, unseen)
        elif self.plan.estimate:
            result, estimates = search_and_estimate(self.search, datasets, limits, test)
        else:
            result = self.search.run(datasets, limits)
        self.log.checkpoint()
        if run_folder.has_own_model(self.folder) and not self._has_caught_up(earlier):
            raise SynthError("The run stopped before it was back where it had been, so the saved model stays.")
        is_short = self._history.segment.is_short or self.log.interrupted
        if is_short and saved.outdoes(result.winner, datasets, self.search.metric):
            start = self._history.segment.start
            raise SynthError(
                "The search was too short to match the saved model, so that stays. "
                f"Give --time more than {start.seconds:.0f}s, or --evaluations more than {2 * start.spent}."
            )
        small, result, estimates = result.small_rival, saved.added_to(result), saved.with_classics(estimates)
        if result.small_rival is not small:
            estimates = [attrs.evolve(estimate, small=None) for estimate in estimates]
        stabilities = measure_stability(self.search, result, datasets, self.limits)
        return Found(datasets, result, estimates, stabilities, meta_test)

    def _drop_leaders_of_other_rows(self, datasets: list[Dataset]) -> None:
        """Leaders that another release chose may have been chosen on the rows that this one holds out."""
        release = self._history.segment.start.release
        if release == __version__ or not self.log.leaders.keys() - {ALL_ROWS}:
            return
        if release is None and all(map(_splits_as_in_first_release, datasets)):
            return
        self.log.leaders = {stage: own for stage, own in self.log.leaders.items() if stage == ALL_ROWS}
        message = (
            "This release holds out other rows than the one that ran the search so far. "
            "So that the estimate stays honest, the search that is estimated starts afresh."
        )
        warnings.warn(message, SynthWarning, stacklevel=1)

    def _has_caught_up(self, earlier_leaders: dict[str, list[str]]) -> bool:
        """Whether this segment got as far as the earlier ones, and scored their best algorithm."""
        log = self.log
        if log.interrupted and log.evaluations < self._history.furthest.evaluations:
            return False
        if not (leaders := earlier_leaders.get(log.stages[0])):
            return True
        best = candidate_for(leaders[0]).sentence  # another release may have spelt it with fewer arguments
        return any(record.algorithm == best and not record.failure for record in log.records)


def _splits_as_in_first_release(dataset: Dataset) -> bool:
    """Release 0.1.0 knew no copies and no counts, and numbered groups without their rows of no weight."""
    lacks_rows = len(dataset.sample.rows) < dataset.sample.table.n_rows
    return not (dataset.n_copies or dataset.has_counts or (lacks_rows and dataset.groups is not None))
