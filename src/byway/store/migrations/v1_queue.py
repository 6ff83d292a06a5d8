"""Items, their audit trail, and small named state."""

STATEMENTS = (
    "CREATE TABLE projects (project {text} PRIMARY KEY, name {text} NOT NULL)",
    # `record` is the truth. The other columns are derived from it, to be searched.
    """CREATE TABLE items (
        project {text} NOT NULL,
        id {text} NOT NULL,
        status {text} NOT NULL,
        level {text} NOT NULL,
        base {real} NOT NULL,
        created {real} NOT NULL,
        type {text} NOT NULL,
        agent {text} NOT NULL,
        source {text},
        snooze_key {text},
        fingerprint {text} NOT NULL,
        due {real},
        ignored_since {real},
        kind {text} NOT NULL,
        verdict {text},
        decided {real},
        run_result {text},
        run_ended {real},
        run_seconds {real},
        active {real} NOT NULL,
        embedded {integer},
        sketch {blob},
        terms {text} NOT NULL,
        vector {blob},
        words {text} NOT NULL,
        record {text} NOT NULL,
        PRIMARY KEY (project, id)
    )""",
    "CREATE INDEX items_by_rank ON items (project, status, level, base, created, id, type, agent)",
    "CREATE INDEX items_by_fingerprint ON items (project, fingerprint)",
    "CREATE INDEX items_by_key ON items (project, snooze_key) WHERE snooze_key IS NOT NULL",
    "CREATE INDEX items_by_source ON items (project, source, status) WHERE source IS NOT NULL",
    "CREATE INDEX items_by_due ON items (project, due) WHERE due IS NOT NULL",
    """CREATE INDEX items_by_neglect ON items (project, ignored_since)
        WHERE ignored_since IS NOT NULL""",
    # It holds all that analytics reads, which then never touches the records.
    """CREATE INDEX items_by_activity ON items (project, active, created, agent, type, level,
        source, kind, verdict, decided, run_result, run_ended, run_seconds)""",
    """CREATE INDEX items_by_embedding ON items (project, embedded, status, id, sketch)
        WHERE embedded IS NOT NULL""",
    """CREATE TABLE item_terms (
        project {text} NOT NULL,
        term {text} NOT NULL,
        id {text} NOT NULL,
        PRIMARY KEY (project, term, id)
    ) {keyed}""",
    """CREATE TABLE terms (
        project {text} NOT NULL,
        term {text} NOT NULL,
        total {integer} NOT NULL,
        PRIMARY KEY (project, term)
    ) {keyed}""",
    """CREATE TABLE track_record (
        project {text} NOT NULL,
        measure {text} NOT NULL,
        type {text} NOT NULL,
        agent {text} NOT NULL,
        source {text} NOT NULL,
        total {integer} NOT NULL,
        PRIMARY KEY (project, measure, type, agent, source)
    ) {keyed}""",
    """CREATE TABLE item_files (
        project {text} NOT NULL,
        path {text} NOT NULL,
        id {text} NOT NULL,
        PRIMARY KEY (project, path, id)
    ) {keyed}""",
    """CREATE TABLE tallies (
        project {text} NOT NULL,
        status {text} NOT NULL,
        level {text} NOT NULL,
        total {integer} NOT NULL,
        PRIMARY KEY (project, status, level)
    ) {keyed}""",
    # `seq` rises in commit order within a project, so the trail is also a feed of changes.
    """CREATE TABLE audit (
        project {text} NOT NULL,
        seq {integer} NOT NULL,
        id {text} NOT NULL,
        at {real} NOT NULL,
        action {text} NOT NULL,
        imported {integer} NOT NULL,
        entry {text} NOT NULL,
        PRIMARY KEY (project, seq)
    )""",
    "CREATE INDEX audit_by_item ON audit (project, id, seq)",
    """CREATE INDEX audit_sightings ON audit (project, at, action)
        WHERE action IN ('repeat', 'suppressed')""",
    """CREATE TABLE state (
        project {text} NOT NULL,
        kind {text} NOT NULL,
        name {text} NOT NULL,
        value {text} NOT NULL,
        PRIMARY KEY (project, kind, name)
    ) {keyed}""",
)
