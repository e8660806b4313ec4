"""The catalogue of scikit-learn learners, with the settings of the PerSense paper (section 5.2)."""

from collections.abc import Callable

from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from analysis.core.grid.settings import FOREST_TREES

# Each takes a seed. Their display names are in analysis.core.model_names.
PAPER_CLASSIFIERS: dict[str, Callable[[int], BaseEstimator]] = {
    "random_forest": lambda seed: RandomForestClassifier(FOREST_TREES, random_state=seed),
    "decision_tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "knn": lambda seed: KNeighborsClassifier(n_neighbors=5),
    "svm_linear": lambda seed: SVC(kernel="linear"),
    "svm_poly": lambda seed: SVC(kernel="poly", degree=2),
    "svm_rbf": lambda seed: SVC(kernel="rbf"),
    "perceptron": lambda seed: Perceptron(random_state=seed),
    "mlp": lambda seed: MLPClassifier((15,), solver="lbfgs", alpha=1e-5, random_state=seed),
}

PAPER_REGRESSORS: dict[str, Callable[[int], BaseEstimator]] = {
    "svr_rbf": lambda seed: SVR(kernel="rbf", gamma=0.1, C=1000),
    "linear_regression": lambda seed: LinearRegression(),
    "forest_regressor": lambda seed: RandomForestRegressor(max_depth=2, random_state=seed),
}
