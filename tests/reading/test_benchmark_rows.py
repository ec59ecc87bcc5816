from benchmarks.pages_scale.api_rows import PAGING, VALUES, api_lists


def test_the_benchmark_has_a_value_for_every_parameter_of_every_list():
    lists = list(api_lists())
    assert {"posts/", "search/", "tokens/", "ontology/health/"} < {listed.path for listed in lists}
    for listed in lists:
        for name in listed.parameters.keys() - PAGING:
            assert listed.choices(name) or name in VALUES or f"{listed.path} {name}" in VALUES, (listed.path, name)
