"""The paper's eight classifiers on every question."""
