"""What people call each model. Apart from the learners, so that pages need no scikit-learn."""

LIVE = "live"

PAPER_CLASSIFIER_NAMES = {
    "random_forest": "Random forest",
    "decision_tree": "Decision tree",
    "knn": "kNN",
    "svm_linear": "Linear SVM",
    "svm_poly": "Quadratic SVM",
    "svm_rbf": "RBF SVM",
    "perceptron": "Perceptron",
    "mlp": "MLP",
}

MODEL_NAMES = {
    LIVE: "Live model",
    **PAPER_CLASSIFIER_NAMES,
    "svr_rbf": "RBF support vector regression",
    "linear_regression": "Linear regression",
    "forest_regressor": "Random forest regression",
}
# What a user can ask to have trained.
MODEL_CHOICES = ("live", "paper", "all")
