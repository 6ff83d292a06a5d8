"""Prometheus metrics. They come from the store, so they count every process's work."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from starlette.responses import Response

from byway.core import lifecycle
from byway.core.clock import DAY, HOUR, MINUTE
from byway.core.vocabulary import Status
from byway.inbox import upkeep
from byway.store import measures
from byway.store.store import Store
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()
_LABELS = ("agent", "type", "priority")
_ENDINGS: tuple[Status, ...] = ("accepted", "rejected", "expired")
_RESPONSE_BOUNDS = (10, MINUTE, 5 * MINUTE, 30 * MINUTE, HOUR, 4 * HOUR, DAY, 3 * DAY, 7 * DAY)
_EXECUTION_BOUNDS = (0.05, 0.25, 1, 5, 15, MINUTE, 5 * MINUTE, 30 * MINUTE)


@routes.get("/metrics")
def metrics(call: Call) -> Response:
    """Get counters, gauges and histograms in Prometheus's text format."""
    upkeep.run(call.desk)
    text = generate_latest(_StoreCollector(call.desk.store))
    return Response(text, media_type="text/plain; version=0.0.4")


class _StoreCollector(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        store = self._store
        held = measures.items_by_status(store)
        created = sum(held.values(), Counter[measures.Labels]())
        unfinished = sum((held[status] for status in lifecycle.OPEN), Counter[measures.Labels]())

        def family(
            kind: type[CounterMetricFamily | GaugeMetricFamily],
            name: str,
            meaning: str,
            counts: Counter[measures.Labels],
        ) -> Metric:
            # Zeros too, or a rate would miss each series' first event.
            made = kind(f"suggestions_{name}", meaning, labels=_LABELS)
            for labels in sorted(created):
                made.add_metric(labels, counts[labels])
            return made

        yield family(CounterMetricFamily, "created", "Items filed.", created)
        for status in _ENDINGS:
            moves = measures.moves_to(store, status)
            yield family(CounterMetricFamily, status, f"Items {status}.", moves)
        pending = held["pending"]
        yield family(GaugeMetricFamily, "pending_count", "Items awaiting a decision.", pending)
        yield family(GaugeMetricFamily, "queue_depth", "Items not yet closed.", unfinished)
        yield self._histogram("response", "time", "From filing to decision.", _RESPONSE_BOUNDS)
        yield self._histogram("execution", "duration", "Each item's last run.", _EXECUTION_BOUNDS)

    def _histogram(
        self,
        what: Literal["response", "execution"],
        noun: str,
        meaning: str,
        bounds: tuple[float, ...],
    ) -> Metric:
        made = HistogramMetricFamily(f"suggestion_{what}_{noun}_seconds", meaning, labels=_LABELS)
        names = [*map(floatToGoString, bounds), "+Inf"]
        for labels, (*counts, total) in measures.histogram(self._store, what, bounds).items():
            made.add_metric(labels, list(zip(names, counts, strict=True)), total)
        return made
