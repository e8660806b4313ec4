"""The paper's eight classifiers, compiled for the small tables that surveys give.

They follow the scikit-learn learners of analysis.core.learners, and tests hold them to those.
"""
