import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology_admin.engine.hierarchy import CycleError, closure, depths, onto_weights

hierarchies = st.lists(st.sets(st.integers(0, 9), max_size=3), max_size=10).map(
    lambda rows: {child: [parent for parent in parents if parent < child] for child, parents in enumerate(rows)}
)


def paths_up(parents, concept):
    yield [concept]
    for parent in parents[concept]:
        yield from ([concept, *path] for path in paths_up(parents, parent))


def test_onto_weight_follows_the_papers_worked_example():
    weights = onto_weights({"food": [], "rice": ["food"], "long grain": ["rice"], "jasmine rice": ["long grain"]})
    assert weights == {"food": 0.25, "rice": 0.5, "long grain": 0.75, "jasmine rice": 1.0}


def test_depth_takes_the_longest_path_rather_than_counting_ancestors():
    assert depths({"a": [], "b": ["a"], "c": ["a"], "d": ["a", "b", "c"]})["d"] == 2


def test_a_cycle_is_named_without_the_concepts_that_only_hang_from_it():
    with pytest.raises(CycleError) as caught:
        depths({"leaf": ["a"], "a": ["top", "b"], "b": ["a"], "top": []})
    assert caught.value.path == ["a", "b", "a"]


def test_a_very_deep_chain_needs_no_recursion():
    assert depths({n: [n - 1] for n in range(1, 5000)})[4999] == 4999


@settings(derandomize=True, deadline=None)
@given(hierarchies)
def test_the_closure_holds_the_longest_of_all_paths_to_each_ancestor(parents):
    for concept, ancestors in closure(parents).items():
        by_length = sorted(paths_up(parents, concept), key=len)
        assert ancestors == {path[-1]: len(path) - 1 for path in by_length}
