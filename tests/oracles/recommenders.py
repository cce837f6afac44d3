"""Dense NumPy references for the item-kNN and EASE score matrices."""

import json
import sys

import numpy as np

request = json.load(sys.stdin)
neighbour_count, head_size = request["neighbour_count"], request["head_size"]
interactions = np.zeros((len(request["user_items"]), request["item_count"]))
for user, items in enumerate(request["user_items"]):
    interactions[user, items] = 1

activity = interactions.sum(axis=1)
user_weights = np.sqrt((activity[activity > 0].mean() + 10) / (activity + 10))
interactions[:, interactions.sum(axis=0) < 2] = 0
gram = interactions.T @ (user_weights[:, None] * interactions)
counts = np.diag(gram)

similarities = gram / (np.sqrt(np.outer(counts, counts)) + 10)
np.fill_diagonal(similarities, 0)
ranks = np.argsort(np.argsort(-similarities, axis=1, kind="stable"), axis=1)
similarities[ranks >= neighbour_count] = 0

penalties = counts + 100
coefficients = gram * (similarities > 0) / (counts + penalties)[:, None]
coefficients[:, head_size:] *= 0.5
# One ridge regression per head item, which is independent of the closed form under test.
for target in range(head_size):
    inputs = np.delete(np.arange(head_size), target)
    system = gram[np.ix_(inputs, inputs)] + np.diag(penalties[inputs])
    coefficients[inputs, target] = np.linalg.solve(system, gram[inputs, target])

scores = [(interactions @ matrix).tolist() for matrix in (similarities, coefficients)]
json.dump(scores, sys.stdout)
