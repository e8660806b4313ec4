"""The tables of a paper: the sample, correlations, regressions, comparisons and their plan."""
