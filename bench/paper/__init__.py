"""The paper's comparisons and ablations, on our corpora. docs/paper.md has the results."""
