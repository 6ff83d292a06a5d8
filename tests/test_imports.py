"""import-linter compares siblings, so it misses a cycle between a package and a module in it."""

from graphlib import TopologicalSorter

import grimp


def test_no_import_leads_back_to_its_module():
    graph = grimp.build_graph("byway", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}

    ordered = list(TopologicalSorter(imports).static_order())  # a CycleError names the modules

    assert ordered.index("byway.core.errors") < ordered.index("byway.cli.main")
