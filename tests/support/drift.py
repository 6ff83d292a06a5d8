"""Building small projects, and reading what `check` says about them."""

from byway.detectors.check import check
from byway.project.project import Project


def commit(repo, files):
    """Write these files, delete those given as None, and commit."""
    for name, text in files.items():
        if text is None:
            repo.git("rm", "-rq", name)
        else:
            repo.write(name, text)
    repo.commit()


def move(repo, old, new):
    (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
    repo.git("mv", old, new)
    repo.commit()


def findings(root):
    found = check(Project.find(root)).findings
    assert not [finding.message for finding in found if finding.subject.startswith("drift-")]
    return found


def faults(root):
    """The errors and warnings."""
    return [finding for finding in findings(root) if finding.severity != "info"]


def subjects(root):
    return [finding.subject for finding in faults(root)]


def page(body="", *edges):
    """A scaffold page."""
    listed = "".join(f"  - target: {edge}\n" for edge in edges)
    return f"---\ndescription: About one thing\nedges:\n{listed}---\n{body}\n"
