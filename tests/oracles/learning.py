"""Reference metrics, hypothesis tests and models, from scikit-learn, SciPy, NetworkX and XGBoost.

Reads {"function": NAME, "cases": [KEYWORD_ARGUMENTS, ...]} from standard input, and prints one
result per case. The handlers' parameter names are therefore JSON keys.
"""

import json
import sys

import networkx as nx
import numpy as np
from scipy import stats
from sklearn import metrics, semi_supervised
from xgboost import XGBClassifier


def compute_ranking_metrics(scores, truth):
    false_positive_rate, recall, _ = metrics.roc_curve(
        truth, scores, drop_intermediate=False
    )
    predicted = np.array(scores) >= 0.5
    return [
        metrics.roc_auc_score(truth, scores),
        metrics.average_precision_score(truth, scores),
        float((recall - false_positive_rate).max()),
        metrics.precision_score(truth, predicted, zero_division=0),
        metrics.recall_score(truth, predicted),
        metrics.f1_score(truth, predicted),
    ]


def compute_classification_metrics(truth, predicted):
    macro_f1 = metrics.f1_score(truth, predicted, average="macro")
    return [metrics.accuracy_score(truth, predicted), macro_f1]


def compute_ndcg(relevant, length):
    return [metrics.ndcg_score([relevant], [-np.arange(len(relevant))], k=length)]


def compute_regression_errors(truth, predicted):
    rmse = metrics.root_mean_squared_error(truth, predicted)
    return [rmse, metrics.mean_absolute_error(truth, predicted)]


def run_corrected_t_test(values, folds):
    variance = np.var(values, ddof=1) * (1 / len(values) + 1 / (folds - 1))
    distribution = stats.t(len(values) - 1, np.mean(values), np.sqrt(variance))
    return [*distribution.interval(0.95), distribution.cdf(0)]


def run_rank_tests(blocks):
    block_count, method_count = np.shape(blocks)
    friedman = stats.friedmanchisquare(*np.transpose(blocks))
    critical_value = stats.studentized_range.ppf(0.95, method_count, np.inf)
    return [
        stats.spearmanr(blocks[0], blocks[1]).statistic,
        friedman.statistic,
        critical_value
        * np.sqrt(method_count * (method_count + 1) / (12 * block_count)),
    ]


def run_friedman_permutation_test(blocks, resample_count):
    """Returns the p-value, which is exact if `resample_count` covers every permutation."""

    def sum_squared_rank_sums(*methods, axis):
        return sum(np.sum(ranks, axis=axis) ** 2 for ranks in methods)

    return stats.permutation_test(
        stats.rankdata(blocks, axis=1).T,
        sum_squared_rank_sums,
        permutation_type="samples",
        alternative="greater",
        n_resamples=resample_count,
        batch=10_000,
        rng=0,
    ).pvalue


def compute_delong_variance(scores, truth):
    scores, truth = np.array(scores), np.array(truth)
    concordance = (np.sign(scores[truth, None] - scores[None, ~truth]) + 1) / 2
    placements = [concordance.mean(axis=0), concordance.mean(axis=1)]
    return [sum(values.var(ddof=1) / len(values) for values in placements)]


def compute_cluster_variances(pairs, values):
    pairs, values = np.array(pairs), np.array(values)
    shares_source = pairs[:, None, 0] == pairs[None, :, 0]
    shares_endpoint = shares_source | (pairs[:, None, 1] == pairs[None, :, 1])
    return [values @ shares_source @ values, values @ shares_endpoint @ values]


def compute_structural_features(edges):
    graph = nx.Graph(edges)
    nodes = sorted(graph)
    core_numbers = nx.core_number(graph)
    pagerank = nx.pagerank(graph, tol=1e-10, max_iter=500)
    scaled_pagerank = [pagerank[node] * len(nodes) for node in nodes]
    return [core_numbers[node] for node in nodes] + scaled_pagerank


def compute_personalised_pagerank(edges, pairs):
    graph = nx.Graph(edges)
    return [
        nx.pagerank(graph, personalization={a: 1}, tol=1e-10, max_iter=500)[b]
        / graph.degree(b)
        for a, b in pairs
    ]


def run_label_spreading(edges, weights, labels, alpha):
    adjacency = np.zeros((len(labels), len(labels)))
    adjacency[tuple(np.transpose(edges))] = weights
    model = semi_supervised.LabelSpreading(
        kernel=lambda *_: adjacency + adjacency.T, alpha=alpha, max_iter=999, tol=1e-9
    ).fit(np.zeros((len(labels), 1)), labels)
    return model.label_distributions_.max(axis=1).tolist()


def compute_xgboost_auc(features, truth, is_training):
    features, truth, is_training = map(np.array, (features, truth, is_training))
    train_labels = truth[is_training]
    model = XGBClassifier(
        n_estimators=100,
        max_depth=4,
        learning_rate=0.1,
        scale_pos_weight=(~train_labels).sum() / train_labels.sum(),
        n_jobs=1,
    ).fit(features[is_training], train_labels)
    probabilities = model.predict_proba(features[~is_training])[:, 1]
    return [metrics.roc_auc_score(truth[~is_training], probabilities)]


REQUEST_HANDLERS = {
    "boosted_auc": compute_xgboost_auc,
    "classes": compute_classification_metrics,
    "cluster_variances": compute_cluster_variances,
    "corrected_t": run_corrected_t_test,
    "delong_variance": compute_delong_variance,
    "errors": compute_regression_errors,
    "friedman_permutation_p": run_friedman_permutation_test,
    "label_spreading": run_label_spreading,
    "ndcg": compute_ndcg,
    "node_structure": compute_structural_features,
    "pair_pagerank": compute_personalised_pagerank,
    "rank_tests": run_rank_tests,
    "ranking": compute_ranking_metrics,
}

request = json.load(sys.stdin)
handler = REQUEST_HANDLERS[request["function"]]
json.dump([handler(**case) for case in request["cases"]], sys.stdout)
