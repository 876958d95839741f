"""Every correction of the model's predictions, as one ordered list of functions."""

from collections.abc import Callable, Iterable

from spacy_pii.detect.filters import addresses, cells, citations, edges, fit, machine, paths, repeats, rules
from spacy_pii.detect.filters.evidence import Evidence
from spacy_pii.findings import Finding
from spacy_pii.labels import ON_REQUEST

__all__ = ["Evidence", "apply_filters"]


def drop_unrequested_labels(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """DEMOGRAPHIC and MISC are found only where the user asks for them."""
    return predictions if evidence.has_chosen_labels else [p for p in predictions if p.label not in ON_REQUEST]


FILTERS: tuple[Callable[[list[Finding], Evidence], Iterable[Finding]], ...] = (
    edges.split_at_line_ends,
    edges.trim_punctuation,
    edges.trim_conjunctions,
    edges.trim_possessives,
    edges.trim_titles,
    addresses.trim_address_leads,
    addresses.join_addresses,
    edges.grow_ids,
    edges.grow_amounts,
    fit.grow_to_tokens,
    fit.grow_lower_case_names,
    citations.fit_to_citations,
    machine.cut_notations,
    machine.cut_markup,
    fit.trim_neighbours,
    paths.narrow_in_file_names,
    paths.prefer_full_names,
    machine.drop_code,
    fit.drop_quantities,
    fit.fit_labels,
    repeats.add_repeated_names,
    repeats.add_repeated_places,
    drop_unrequested_labels,
    rules.drop_machine_names,
    rules.drop_sums_at_ages,
    rules.drop_settled_by_rules,
    rules.trim_to_rule_edges,
    cells.drop_unsupported_in_cells,
)


def apply_filters(predictions: list[Finding], evidence: Evidence) -> list[Finding]:
    """Run each filter on what the one before it left. A prediction that is trimmed to nothing is dropped."""
    predictions = [*predictions, *paths.names_in_paths(evidence), *citations.cited_authors(evidence)]
    for step in FILTERS:
        if predictions:
            predictions = [p for p in step(predictions, evidence) if p.start_char < p.end_char]
    return predictions
