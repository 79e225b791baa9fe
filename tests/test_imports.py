import graphlib

import grimp


def test_no_modules_import_each_other_even_for_types():
    graph = grimp.build_graph("loomtui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)
