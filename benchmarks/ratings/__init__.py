"""Agreement with a simulated analyst's hidden grouping, for the answers given."""
