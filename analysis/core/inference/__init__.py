"""The statistics of a paper: the sample, correlations, regressions and comparisons."""
