"""Prometheus metrics. They come from the store, so they count every process's work."""

from collections.abc import Iterator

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

from byway.inbox.monitoring.metrics import Counts, Histogram, Totals, totals
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()
_LABELS = ("agent", "type", "priority")


@routes.get("/metrics")
def metrics(call: Call) -> Response:
    """Get counters, gauges and histograms in Prometheus's text format."""
    text = generate_latest(_Families(totals(call.desk)))
    return Response(text, media_type="text/plain; version=0.0.4")


class _Families(Collector):
    def __init__(self, found: Totals) -> None:
        self._found = found

    def collect(self) -> Iterator[Metric]:
        found, counter, gauge = self._found, CounterMetricFamily, GaugeMetricFamily
        yield self._series(counter, "created", "Items filed.", found.created)
        for status, moves in found.moves.items():
            yield self._series(counter, status, f"Items {status}.", moves)
        yield self._series(gauge, "pending_count", "Items awaiting a decision.", found.pending)
        yield self._series(gauge, "queue_depth", "Items not yet closed.", found.unfinished)
        yield _histogram("response_time", "From filing to decision.", found.response)
        yield _histogram("execution_duration", "Every run.", found.execution)

    def _series(
        self,
        kind: type[CounterMetricFamily | GaugeMetricFamily],
        name: str,
        meaning: str,
        counts: Counts,
    ) -> Metric:
        made = kind(f"suggestions_{name}", meaning, labels=_LABELS)
        # Zeros too, or a rate would miss each series' first event.
        for labels in sorted({*self._found.created, *counts}):
            made.add_metric(labels, counts[labels])
        return made


def _histogram(name: str, meaning: str, found: Histogram) -> Metric:
    made = HistogramMetricFamily(f"suggestion_{name}_seconds", meaning, labels=_LABELS)
    buckets = [*map(floatToGoString, found.bounds), "+Inf"]
    for labels, (*counts, total) in found.rows.items():
        made.add_metric(labels, list(zip(buckets, counts, strict=True)), total)
    return made
