"""Reliability and factor structure. `keyed_points` is (people, items), with NaN for missing."""

from analysis.core.psychometrics.reliability import Reliability, alpha, reliability

__all__ = ["Reliability", "alpha", "reliability"]
