"""`--list-asks` on a real project's plans (aberson/toybox, MIT), against model-labelled asks."""

import csv
import tarfile
from pathlib import Path

LABELS = Path(__file__).with_name("toybox_asks.tsv")


def covers(label, ask):
    spans = (span.split("-") for span in label["lines"].split(","))
    return label["file"] == ask["file"] and any(
        int(s[0]) <= ask["line"] <= int(s[-1]) for s in spans
    )


def test_precision_and_recall(cli, shared_data, tmp_path):
    with tarfile.open(shared_data / "toybox.tar.gz") as archive:
        archive.extractall(tmp_path / "toybox", filter="data")
    labels = list(csv.DictReader(LABELS.read_text("utf-8").splitlines(), delimiter="\t"))
    listed = cli("suggest", tmp_path / "toybox", "--uat", "--list-asks", "--json").json
    # A second hit on one label is a double, so it counts against precision.
    found = sum(any(covers(label, ask) for ask in listed) for label in labels)
    print(f"precision {found}/{len(listed)}, recall {found}/{len(labels)}")
    assert found >= 0.9 * len(listed) and found >= 0.9 * len(labels)
