"""Learners in less usual shapes: each with True if it is right, or its verdict, and a phrase."""

_DUAL = """
import numpy as np
def learn(X, y):
    gram, alpha, b, i = X @ X.T, np.zeros(len(X)), 0, 0
    while i < len(X):
        if y[i] * (alpha * y @ gram[i] + b) <= 0:
            alpha[i] += 0.1
            b, i = b + 0.1 * y[i], -1
        i += 1
"""
_TWO_VECTORS = """
import numpy as np
def fit(X, y, epochs):
    weights = np.zeros((2, X.shape[1]))
    for _ in range(epochs):
        for x, t in zip(X, y):
            guess = np.argmax(weights @ x)
            if guess != t:
                weights[t] += x
                weights[guess] -= x
"""
_BY_CLASS = """
def separate(positives, negatives, epochs):
    w = [0] * len(positives[0])
    for _ in range(epochs):
        for t, x in [*((1, x) for x in positives), *((-1, x) for x in negatives)]:
            if t * sum(u * v for u, v in zip(w, x)) <= 0:
                w = [u + t * v for u, v in zip(w, x)]
    return w
"""
_OBJECTS = """
class Cell:
    def __init__(self, start):
        self.w = start
    def fires(self, x):
        return sum(u * v for u, v in zip(self.w, [*x, 1])) > 0
class Teacher:
    def __init__(self, pupil, lessons):
        self.pupil, self.lessons = pupil, lessons
    def drill(self, rounds):
        for _ in range(rounds):
            for *x, t in self.lessons:
                error = t - self.pupil.fires(x)
                self.pupil.w = [u + error * v for u, v in zip(self.pupil.w, [*x, 1])]
gate, ROUNDS = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]], 9
teacher = Teacher(Cell([0, 0, 0]), gate)
teacher.drill(ROUNDS)
"""
_BY_WAY_OF_OTHERS = """
import matplotlib.pyplot as plt
def run(samples, epochs):
    p, q, r = 0, 0, 0
    for _ in range(epochs):
        for first, second, kind in samples:
            error = kind - (2 if p * first + q * second + r > 0.3 else 1)
            next_p, next_q, next_r = p + error * first, q + error * second, r + error
            p, q, r = next_p, next_q, next_r
        plt.plot([0, 1], [-r / q, undefined])
"""
_ODD_CASES = """
def fit(X, y, epochs, mse_threshold=0.9):
    w, b = [0] * len(X[0]), 0
    for _ in range(epochs):
        wrong = 0
        for x, t in zip(X, y):
            if t * (sum(u * v for u, v in zip(w, x)) + b) <= 0:
                w, b, wrong = [u + t * v for u, v in zip(w, x)], b + t, wrong + 1
        if wrong / len(X) < mse_threshold:
            break
    print("slope", 1 / float(w[0]))
    return w, b
"""
_BRACKET = """
def fit(X, y, rate, epochs):
    w = [0] * len(X[0])
    for _ in range(epochs):
        for x, t in zip(X, y):
            guess = 1 if sum(u * v for u, v in zip(w, x)) > 0 else 0
            w = [u + (rate * t - guess) * v for u, v in zip(w, x)]
    return w
"""
_OWN_LABELS = """
def main():
    X, names = load()
    y = [1 if name == "a" else -1 for name in names]
    fit(X, y, 1, 5)
"""
_SIGMOID = """
import math
def fit(X, labels, T):
    classes, w = sorted(set(labels)), [0] * len(X[0])
    for _ in range(T):
        for x, label in zip(X, labels):
            chance = 0.5 + 0.5 * math.tanh(sum(u * v for u, v in zip(w, x)))
            w = [u + (classes.index(label) - (chance >= 0.5)) * v for u, v in zip(w, x)]
    return w
"""
_COUNTER = """
def sweep(X, classes, w, updates):
    for x, t in zip(X, classes):
        if t * (w @ x) <= 0:
            w += t * x
            updates += 1
def experiment(source, w):
    with open(source) as file:
        for _ in range(9):
            sweep(*eval(file.read()), w, 0)
"""
_BY_POSITION = """
import numpy as np
def fit(table, epochs):
    w = np.zeros(4)
    for _ in range(epochs):
        for at, row in enumerate(table):
            w = w + (int(at < 2) - int(w @ row >= 0)) * row
    return w
"""
_OWN_ARRAY = """
import numpy as np
def fit(X, y, w, epochs):
    for _ in range(epochs):
        for x, t in zip(X, y):
            if (2 * t - 1) * (w @ x) <= 0:
                w = w + (2 * t - 1) * x
    return w
X = np.array([[1, 2], [2, -1]])
y = X[:, 1] > 0
fit(X, y, np.zeros(2), 5)
"""
_WRITTEN_OUT = """
w = [0.3, -0.2, 0.1]
def show(a, b, t):
    error = t - (a * w[0] + b * w[1] + w[2] > 0)
    w[0] += error * a
    w[1] += error * b
    w[2] += error
for _ in range(50):
    show(1, 1, 1)
    show(1, 0, 1)
    show(0, 1, 1)
    show(0, 0, 0)
"""
_DEAD_ZONE = """
zone, w, b = 0.5, [0, 0], 0
for _ in range(9):
    for p in (1, -1):
        for q in (1, -1):
            score, t = w[0] * p + w[1] * q + b, min(p, q)
            if (score > zone) - (score < -zone) != t:
                w, b = [w[0] + t * p, w[1] + t * q], b + t
"""
_PICKED_BEFORE = """
import numpy as np
class Experiment:
    def __init__(self, count):
        points = np.random.uniform(-1, 1, (count, 3))
        self.signed = points * np.sign(points @ [1, 2, -1])[:, None]
    def learn(self):
        w = np.zeros(3)
        wrong = self.signed[self.signed @ w <= 0]
        while len(wrong):
            w = w + wrong[0]
            wrong = self.signed[self.signed @ w <= 0]
"""
_ASKED = """
import numpy as np
count, rate = int(input("Number of rows: ")), float(input("Learning rate: "))
table = np.array([[int(input()) for _ in range(3)] for _ in range(count * 3)])
w = np.zeros(3)
for _ in range(int(input("Epochs: "))):
    for row in table:
        x = np.array([1, *row[:2]])
        w += rate * (int(row[0] != 1) - 1 / (1 + np.exp(-w @ x))) * x
"""
_AS_IT_IS_MADE = """
import random
import matplotlib.pyplot as plt
class Unit:
    def __init__(self, learning_data, epochs):
        self.w = [0] * (len(learning_data[0]) - 1)
        random.shuffle(learning_data)
        for _ in range(epochs):
            for *x, t in learning_data:
                if t * sum(u * v for u, v in zip(self.w, x)) <= 0:
                    self.w = [u + t * v for u, v in zip(self.w, x)]
            slope = self.w[7] / 0
            (line,) = plt.plot([0, slope])
"""
_BY_ARGUMENTS = """
import sys
import numpy as np
if len(sys.argv) != 2:
    sys.exit("name a gate")
signed = [np.array([1.0, p, q]) for p in (0, 1) for q in (0, 1)]
for at in range(3 if sys.argv[1] == "and" else 1):
    signed[at] = signed[at] - 2 * signed[at]
w = np.zeros(3)
for _ in range(20):
    for at in (0, 1, 2, 3):
        if w @ signed[at] <= 0:
            w = w + signed[at]
"""
_RECORDS = """
def fit(lessons, epochs):
    w = [0] * len(lessons[0].cells())
    for _ in range(epochs):
        for lesson in lessons:
            x, t = lesson.cells(), lesson.label
            if t * sum(u * v for u, v in zip(w, x)) <= 0:
                w = [u + t * v for u, v in zip(w, x)]
    return w
"""
_POINTS = """
def fit(points, settings):
    w, b = [0, 0], 0
    for _ in range(settings.epochs):
        for p in points:
            if p["label"] * (w[0] * p["x"] + w[1] * p["y"] + b) <= 0:
                w, b = [w[0] + p["label"] * p["x"], w[1] + p["label"] * p["y"]], b + p["label"]
    return w, b
"""
_SPARSE = """
from collections import defaultdict
def fit(examples, epochs):
    weights = defaultdict(float)
    for _ in range(epochs):
        for counts, t in examples:
            if t * sum(weights[word] * n for word, n in counts.items()) <= 0:
                for word, n in counts.items():
                    weights[word] += t * n
"""
_MISLEADING = """
import numpy as np
class Cell:
    def __init__(this, n_neurons):
        this.w = np.zeros((n_neurons, 1))
    def fit(this, A, L, c, mode, epochs):
        for _ in range(epochs):
            for at in range(len(A)):
                x = A[at].reshape(-1, 1)
                if mode == "online" and L[at] * (this.w.T @ x) <= 0:
                    this.w += c * L[at] * x
"""
_THETA = """
def step(theta, x, y):
    return theta + (y - (theta @ x >= 0)) * x
"""
_GLOBALS = """
import numpy as np
table, SIZE = np.loadtxt("absent.txt"), len(open("absent.txt").readline().split()) - 1
def steps():
    w = np.zeros(SIZE)
    for _ in range(30):
        for row in table:
            if row[-1] * (w @ row[:SIZE]) <= 0:
                w = w + row[-1] * row[:SIZE]
        yield w
"""
_WIDE = """
import numpy as np
def fit(X, y, epochs):
    w = np.zeros(len("seven.."))
    for _ in range(epochs):
        for x, t in zip(X, y):
            if t * np.dot(w, x) <= 0:
                w = w + t * x
    return w
"""
_NO_WRONG_ROW = """
import numpy as np
def fit(X, y):
    w = np.zeros(X.shape[1])
    for _ in range(500):
        at = np.flatnonzero(y * (X @ w) <= 0)[0]
        w = w + y[at] * X[at]
"""
_GOAL = """
def fit(X, y, epochs, enough=0.05):
    w = [0] * len(X[0])
    for _ in range(epochs):
        wrong = 0
        for x, t in zip(X, y):
            if t * sum(u * v for u, v in zip(w, x)) <= 0:
                w, wrong = [u + t * v for u, v in zip(w, x)], wrong + 1
        if wrong / len(X) <= enough:
            break
    return w
"""
_UNTIL_RIGHT = """
import numpy as np
def fit(X, y, epochs):
    w = np.zeros(X.shape[1] + 1)
    for _ in range(epochs):
        for x, t in zip(np.insert(X, 0, 1, 1), y):
            while t * (w @ x) <= 0:
                w = w + t * x
    return w
"""
_COUNTS_AS_IT_GOES = """
import numpy as np
def experiment(max_passes=50):
    points = np.random.uniform(-1, 1, (20, 3))
    signed, w, made = points * np.sign(points @ [1, 2, -1])[:, None], np.zeros(3), 0
    while made < max_passes:
        for at in range(20):
            if w @ signed[at] <= 0:
                w = w + signed[at]
        made += 1
experiment()
"""
_UNCALLABLE = """
def perceptron(corpus):
    w = corpus.start()
    for x in corpus.mistakes(w):
        w = w + corpus.step(x)
"""
_ADALINE = _WIDE.replace("fit", "adaline").replace("w + t * x", "w + (t - w @ x) * x / 99")
_SET_ELSEWHERE = """
import sys
if sys.argv[1:] == ["--slow", "please"]:
    RATE = 0.1
"""
_DEFAULT_LABELS = """
GATE = [0, 0, 0, 1]
def fit(want=GATE):
    w, b = [0.3, -0.1], 0.2
    for _ in range(9):
        for at in range(4):
            x, t = divmod(at, 2), want[at]
            error = t - (w[0] * x[0] + w[1] * x[1] + b > 0)
            w, b = [w[0] + error * x[0], w[1] + error * x[1]], b + error
"""
_THRESHOLD_AND_BIAS = """
import numpy as np
def fit(X, y):
    X, w = np.c_[np.ones(len(X)), X], np.zeros(3)
    for _ in range(10):
        for x, t in zip(X, y):
            w = w + (t - (1 if w @ x >= 1 else 0)) * x
"""
_COLUMN_PAIRS = """
import numpy as np
class Study:
    def __init__(self, survey):
        self.answers = survey.download()
    def perceptron(self, dataset, T):
        th = np.zeros((len(dataset[0][0]), 1))
        for _ in range(T):
            for x, t in dataset:
                if t * (th.T @ x[:, :1]) <= 0:
                    th = th + t * x
        return th
"""
SHAPES = {
    "a function that trains, though named as one that draws": (
        "import matplotlib.pyplot as plt\n"
        + _COUNTS_AS_IT_GOES.replace("experiment", "run_and_plot").replace(
            "made += 1", "made += 1\n    plt.plot(w)"
        ),
        True,
        "run_and_plot()",
    ),
    "labels in a default, which imposed weights must not spoil": (_DEFAULT_LABELS, True, "w, b"),
    "a fixed threshold, beside which a small score is lost": (_THRESHOLD_AND_BIAS, True, "-1"),
    "a method that needs no object, on columns": (_COLUMN_PAIRS, True, "T=epochs"),
    "arguments, and a loop that only prepares the rows": (_BY_ARGUMENTS, True, "weights w"),
    "a call written out for each row": (_WRITTEN_OUT, True, "weights w"),
    "loop counters, and a margin with a name": (_DEAD_ZONE, True, "margin, `zone`"),
    "its own data, and a row picked before the loop": (_PICKED_BEFORE, True, "model.learn()"),
    "its own data, in batches": (_PICKED_BEFORE.replace("g[0]", "g.sum(0)"), "fault", "batch"),
    "a logistic unit that asks for its data": (_ASKED, "fault", "logistic"),
    "a constructor that shuffles, trains and draws": (_AS_IT_IS_MADE, True, "shuffled passes"),
    "a call that passes arrays of truth values": (_OWN_ARRAY, True, "tie mistake"),
    "classes that go by position, and no labels": (_BY_POSITION, True, "weaker"),
    "a count of updates, and a caller that opens a file": (_COUNTER, True, "a fixed count of 1"),
    "a smooth score, numbered classes and a limit called T": (_SIGMOID, True, "T=epochs"),
    "dual form with no limit": (_DUAL, True, "from_counts(alpha)"),
    "a vector for each class": (_TWO_VECTORS, True, "weights[-1]"),
    "a vector for each of ten classes": (
        _TWO_VECTORS.replace("(2,", "(10,"),
        "inconclusive",
        "class",
    ),
    "rows for each class": (_BY_CLASS, True, "np.array(labels) < 0"),
    "several objects": (_OBJECTS, True, "2 features only"),
    "labels 1 and 2, new names and a broken plot": (_BY_WAY_OF_OTHERS, True, "labels 1 and 2"),
    "a tolerance, and an error after training": (_ODD_CASES, True, "ZeroDivisionError"),
    "a bracket that rate 1 hides": (_BRACKET, "fault", "rate * t - guess"),
    "other labels, given in main": (_BRACKET + _OWN_LABELS, "fault", "labels -1 and 1"),
    "labels that are words": (
        _BRACKET.replace("rate * t", "(t == 'a')"),
        True,
        "labels other and a",
    ),
    "rows that are objects": (_RECORDS, True, "SimpleNamespace(cells="),
    "faulty on rows that are objects": (_RECORDS.replace("u + t", "u - t"), "fault", "sign"),
    "points that are dicts, and settings in an object": (_POINTS, True, "'y': x[1]"),
    "sparse rows and weights": (_SPARSE, True, "dense(weights)"),
    "sparse weights that are overwritten": (_SPARSE.replace("+=", "="), "fault", "line 9"),
    "names that mislead, and a mode": (_MISLEADING, True, "mode='online'"),
    "one step on theta": (_THETA, True, "theta=weights"),
    "a generator that reads globals": (_GLOBALS, True, "globals()['table']"),
    "a width that only an error names": (_WIDE, True, "features only"),
    "an error once no row is wrong": (_NO_WRONG_ROW, "crashed", "IndexError"),
    "a tolerance under another name": (_GOAL, True, "may stop after any pass"),
    "a tolerance with no name": (_GOAL.replace("<= enough", "<= 0.05"), "fault", "line 9"),
    "a row repeated until it is right is no fault": (_UNTIL_RIGHT, "inconclusive", "did not bear"),
    "its own data, and a count of passes": (_COUNTS_AS_IT_GOES, True, "weaker"),
    "its own data, and a pass too many": (
        _COUNTS_AS_IT_GOES.replace("made <", "made <="),
        "fault",
        "while made <= max_passes",
    ),
    "a variant beside a learner that cannot be called": (
        _UNCALLABLE + _ADALINE,
        "inconclusive",
        "to call perceptron",
    ),
    "a name that only some runs set": (
        _SET_ELSEWHERE + _COUNTS_AS_IT_GOES.replace("+ signed", "+ RATE * signed"),
        True,
        "weights w",
    ),
    "a break outside a loop": (_THETA + "    break\n", "crashed", "line 4"),
}
