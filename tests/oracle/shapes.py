"""Right perceptrons in the shapes that people write, and faults to plant in them.

A comment marks what each line does. A fault rewrites a marked line, which is then the faulty one.
"""

import json
import re
from pathlib import Path

SHAPES = {
    "lists.py": """
def train(rows, labels, epochs):
    w, b = [0] * len(rows[0]), 0
    for _ in range(epochs):  # passes
        errors = 0
        for x, y in zip(rows, labels):  # rows
            score = sum(u * v for u, v in zip(w, x)) + b  # score
            if y * score <= 0:  # test
                for j in range(len(x)):  # features
                    w[j] += y * x[j]  # weights
                b += y  # bias
                errors += 1  # count
        if errors == 0:  # stop
            break
    return w, b  # return
""",
    "attributes.py": """
import numpy as np

class Perceptron:
    def __init__(self, eta=0.5, n_iter=10):
        self.eta, self.n_iter = eta, n_iter

    def fit(self, X, Y):
        self.w_ = np.zeros(1 + X.shape[1])
        for _ in range(self.n_iter):  # passes
            for x, target in zip(X, Y):  # rows
                y = self.eta * (target - self.predict(x))
                self.w_[1:] += y * x  # weights
                self.w_[0] += y  # bias
        return self

    def net_input(self, X):
        return np.dot(X, self.w_[1:]) + self.w_[0]  # score

    def predict(self, X):
        return np.where(self.net_input(X) >= 0, 1, 0)  # test
""",
    "random_start.py": """
import numpy as np

class Neuron:
    def __init__(self, n_inputs, learning_rate=0.1):
        self.weights = np.random.uniform(-0.05, 0.05, n_inputs)
        self.bias = np.random.uniform(-0.05, 0.05)
        self.rate = learning_rate

    def train(self, inputs, targets, epochs=100):
        for _ in range(epochs):  # passes
            for x, target in zip(inputs, targets):  # rows
                score = self.weights @ x + self.bias  # score
                guess = 1 if score > 0 else -1  # test
                y = self.rate * (target - guess)
                self.weights += y * x  # weights
                self.bias += y  # bias

    def predict(self, x):
        return 1 if self.weights @ x + self.bias > 0 else -1  # predict
""",
    "shuffled.py": """
import numpy as np

def fit(X, labels, max_iter=50, tol=1e-3, seed=None):
    rng = np.random.default_rng(seed)
    w, b, history = np.zeros(X.shape[1]), 0.0, []
    for _ in range(max_iter):  # passes
        order, errors = rng.permutation(len(X)), 0
        for x, y in zip(X[order], labels[order]):  # rows
            score = x @ w + b  # score
            if y * score <= 0:  # test
                w += y * x  # weights
                b += y  # bias
                errors += 1  # count
        history.append(errors / len(X))
        if errors == 0 or abs(history[-1]) < tol:  # stop
            break
    return history, b, w  # return

def predict(X, w, b):
    return np.where(X @ w + b > 0, 1, -1)  # predict
""",
    "until_clean.py": """
import numpy as np

def pla(data):
    w, b = np.zeros(data.shape[1] - 1), 0
    while True:
        errors = 0
        for x, y in zip(data[:, :-1], data[:, -1]):  # rows
            score = np.dot(w, x) + b  # score
            if y * score <= 0:  # test
                w += y * x  # weights
                b += y  # bias
                errors += 1  # count
        if errors == 0:  # stop
            return {"weights": w, "bias": b}

data = np.loadtxt("absent.txt")
print(pla(data), input("Press Enter"))
""",
    "one_row.py": """
class Unit:
    def __init__(self, dim):
        self.w, self.threshold = [0.0] * dim, 0.0

    def update(self, x, y):
        score = sum(u * v for u, v in zip(self.w, x)) - self.threshold  # score
        if y * score <= 0:  # test
            for j in range(len(x)):  # features
                self.w[j] += y * x[j]  # weights
            self.threshold -= y  # bias
""",
    "columns.py": """
import numpy as np

def learn(config, X, labels):
    w, b = np.zeros(X.shape[0]), 0.0
    for _ in range(config["epochs"]):  # passes
        for x, y in zip(X.T, labels):  # rows
            score = w @ x + b  # score
            if y * score <= 0:  # test
                w += config["lr"] * y * x  # weights
                b += config["lr"] * y  # bias
    return np.append(w, b)
""",
    "caller_column.py": """
def step(w, X, labels):
    for x, y in zip(X, labels):  # rows
        score = sum(u * v for u, v in zip(w, x))
        if y * score <= 0:  # test
            for j in range(len(x)):  # features
                w[j] += y * x[j]  # weights

def train(X, labels, w, iterations):
    for _ in range(iterations):  # passes
        step(w, X, labels)
""",
    "sampled.py": """
import random

def train(points, labels, steps=1000):
    w, b = [0] * len(points[0]), 0
    for _ in range(steps):  # passes
        i = random.randrange(len(points))  # draw
        x, y = points[i], labels[i]
        score = sum(u * v for u, v in zip(w, x)) + b  # score
        if y * score <= 0:  # test
            for j in range(len(x)):  # features
                w[j] += y * x[j]  # weights
            b += y  # bias
    return w, b  # return
""",
    "script.ipynb": """
%matplotlib inline
!pip install absent
import numpy as np
import matplotlib.pyplot as plt

X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
labels = np.array([-1, -1, -1, 1])
EPOCHS = 20
w, b = np.zeros(2), 0

for epoch in range(EPOCHS):  # passes
    for x, y in zip(X, labels):  # rows
        score = np.dot(w, x) + b  # score
        if y * score <= 0:  # test
            w += y * x  # weights
            b += y  # bias
    plt.plot(w)

plt.show()
""",
    "own_labels.py": """
import random

def side(point):
    return 1 if point[1] > 2 * point[0] - 1 else -1

points = [(random.uniform(-3, 3), random.uniform(-3, 3)) for _ in range(12)]
w, b, EPOCHS = [0, 0], 0, 40
for epoch in range(EPOCHS):  # passes
    errors = 0
    for x, y in zip(points, map(side, points)):  # rows
        score = sum(u * v for u, v in zip(w, x)) + b  # score
        if y * score <= 0:  # test
            for j in range(len(x)):  # features
                w[j] += y * x[j]  # weights
            b += y  # bias
            errors += 1  # count
    if errors == 0:  # stop
        break
""",
    "reads_a_file.py": """
import csv

def main(passes=30):
    w, b = [0.0] * 4, 0.0
    for _ in range(passes):  # passes
        errors = 0
        for *cells, name in csv.reader(open("flowers.csv")):
            x, y = [float(cell) for cell in cells], 1 if name == "rose" else -1
            score = sum(w[j] * x[j] for j in range(4)) + b  # score
            if y * score <= 0:  # test
                for j in range(len(x)):  # features
                    w[j] += y * x[j]  # weights
                b += y  # bias
                errors += 1  # count
        if errors == 0:  # stop
            break

main()
""",
}
# The mark of the line, what in it is replaced and by what, and the mark of the line to blame.
FAULTS = {
    "weights assigned": ("weights", r"\+=", "="),
    "weights reversed": ("weights", r"\+=", "-="),
    "weights ignore the label": ("weights", r"y \* ", "abs(y) * "),
    "weights decay": ("weights", r"(\S+) \+=", r"\1 = 0.9 * \1 +"),
    "last feature not updated": ("features", r"len\(x\)", "len(x) - 1"),
    "bias assigned": ("bias", r"\+=|-=", "="),
    "bias reversed": ("bias", r"[-+]= (.*)", lambda m: f"{m[0][:2]} -({m[1]})"),
    "bias ignores the label": ("bias", r"\by\b", "abs(y)"),
    "bias per feature": ("bias", r"\by\b", "y * len(x)"),
    "bias not scored": ("score", r" [-+] (b|self\.\S+)$", ""),
    "tie never updates": ("test", "<= 0", "< 0"),
    "margin": ("test", "<= 0", "<= 1"),
    "test reversed": ("test", "<= 0|>=? 0", lambda m: ">= 0" if "<" in m[0] else "< 0"),
    "one pass short": ("passes", r"range\(", "range(1, "),
    "one pass extra": ("passes", r"\):", " + 1):"),
    "first row skipped": ("rows", r"in (zip.*):", r"in list(\1)[1:]:"),
    "last row skipped": ("rows", r"in (zip.*):", r"in list(\1)[:-1]:"),
    "last row never drawn": ("draw", r"len\(points\)", "max(1, len(points) - 1)"),
    "errors cancel": ("count", "1", "y", "stop"),
    "stops with one error": ("stop", "errors == 0", "errors <= 1"),
    "returns another bias": ("return", r"\bb\b", "-b"),
    "predict has no bias": ("predict", r" \+ (self\.bias|b)", ""),
}


def planted(shape, fault=None):
    """The source and the text of its faulty line, or None if the fault has no place in it."""
    lines = [line.partition("  # ")[::2] for line in SHAPES[shape].strip().split("\n")]
    marks, texts = [mark for _, mark in lines], [text for text, _ in lines]
    if fault is None:
        return "\n".join(texts), None
    mark, old, new, *blamed = FAULTS[fault]
    if mark not in marks or not re.search(old, texts[marks.index(mark)]):
        return None
    texts[marks.index(mark)] = re.sub(old, new, texts[marks.index(mark)], count=1)
    return "\n".join(texts), texts[marks.index(*blamed or [mark])].strip()


def write(path, source):
    """A notebook gets a cell for each paragraph, after one of prose."""
    if Path(path).suffix == ".ipynb":
        cells = [{"cell_type": "code", "source": each} for each in source.split("\n\n")]
        source = json.dumps({"cells": [{"cell_type": "markdown", "source": "# Lab"}, *cells]})
    Path(path).write_text(source, "utf-8")
    return str(path)
