"""The live model: training it, its verdicts and explanations, and predicting with it."""
