"""Scripts, notebooks and classes as they are written, alone and a folder at a time."""

import csv
import json
import random
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

import verified_perceptron as vp
from tests.oracle import faulty, shapes, unusual, zoo
from verified_perceptron.cli.main import main

RIGHT = shapes.planted("lists.py")[0]
HELPER = b"""
def step(x, y, w):
    w += y * x
def train(tree):
    for x, y, w in tree.mistakes():
        step(x, y, w)
"""
OLD_PIN = Path(__file__).parents[1] / "released/0.1.0/convention.json"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def judged(source, name="mine.py", **terms):
    return vp.conform(shapes.write(name, source), effort="quick", **terms)


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        ("attributes.py", "labels 0 and 1"),
        ("random_start.py", "a start of its own"),
        ("shuffled.py", "shuffled passes"),
        ("until_clean.py", "until no row is wrong"),
        ("one_row.py", "bias -model.threshold"),
        ("columns.py", "'epochs': epochs"),
        ("caller_column.py", "a column of ones"),
        ("sampled.py", "drawn with replacement"),
        ("script.ipynb", "2 features only"),
    ],
)
def test_a_right_learner_passes_as_it_is(shape, said):
    report = judged(shapes.planted(shape)[0], shape)
    assert (bool(report), report.weaker, said in str(report)) == (True, False, True), str(report)


@pytest.mark.parametrize(
    ("shape", "fault", "place"),
    [
        ("random_start.py", "predict has no bias", (None, 19)),
        ("shuffled.py", "errors cancel", (None, 15)),
        ("shuffled.py", "returns another bias", (None, 17)),
        ("sampled.py", "one pass short", (None, 5)),
        ("script.ipynb", "bias not scored", (4, 3)),
    ],
)
def test_a_fault_is_traced_to_its_line(shape, fault, place):
    source, line = shapes.planted(shape, fault)
    report = judged(source, shape).to_json()
    assert (report["verdict"], report["cell"], report["line"]) == ("fault", *place)
    assert report["code"] == line


@pytest.mark.parametrize(
    ("shape", "said"),
    [("own_labels.py", "as its own file runs it"), ("reads_a_file.py", "labels rose and other")],
)
def test_a_learner_that_takes_no_cases_passes_by_its_steps_but_meets_no_pin(shape, said):
    report = judged(shapes.planted(shape)[0])
    assert (bool(report), report.weaker, said in report.called) == (True, True, True), str(report)
    with pytest.raises(vp.InputError, match="only its steps"):
        report.save("pin.json")
    assert judged(shapes.planted(shape)[0], rate=1).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("weights decay", "weights-lost"),
        ("weights ignore the label", "wrong-step"),
        ("bias assigned", "bias-assigned"),
        ("bias reversed", "wrong-bias"),
        ("bias per feature", "bias-per-feature"),
        ("bias not scored", "bias-not-scored"),
        ("tie never updates", "tie-never-updates"),
        ("margin", "updates-when-right"),
        ("test reversed", "wrong-test"),
        ("errors cancel", "stops-early"),
        ("stops with one error", "stops-early"),
    ],
)
def test_imposed_weights_show_a_fault_and_its_line(fault, cause):
    source, line = shapes.planted("reads_a_file.py", fault)
    report = judged(source)
    assert (report.verdict, report.likely.name, report.where.code) == ("fault", cause, line)


def test_a_miscounted_limit_is_a_fault_and_miscounted_rows_are_a_doubt():
    for shape in ("reads_a_file.py", "own_labels.py"):
        source, line = shapes.planted(shape, "one pass short")
        report = judged(source)
        assert (report.verdict, report.where.code) == ("fault", line)
    source, line = shapes.planted("own_labels.py", "first row skipped")
    report = judged(source)
    assert (report.verdict, line in report.summary) == ("inconclusive", True), str(report)


def test_a_file_s_own_run_reads_the_data_beside_it_and_changes_no_file():
    Path("flowers.csv").write_text("1,0,2,1,rose\n0,3,1,1,iris\n2,1,0,1,rose\n1,4,2,2,iris\n")
    Path("results.txt").write_text("mine")
    kept = repr(str(Path("results.txt").resolve()))
    spoils = f"    open({kept}, 'w')\n    Path({kept}).write_text('')\n    os.remove({kept})\n"
    source = shapes.planted("reads_a_file.py")[0].replace("    w, b =", f"{spoils}    w, b =")
    report = judged(f"import os\nfrom pathlib import Path\n{source}")
    assert (bool(report), "made-up" in report.called) == (True, False), str(report)
    assert Path("results.txt").read_text() == "mine"


def shuffler(kept):
    return zoo.perceptron(order=lambda n: random.sample(range(n), n)[: kept(n)])


COMMAND = """
import random, sys
random.seed(sum(map(ord, text := sys.stdin.read())))
words = map(float, text.split())
for n in words:
    n, d, epochs = int(n), int(next(words)), int(next(words))
    rows = [[next(words) for _ in range(d + 1)] for _ in range(n)]
    w = [0] * (d + 1)
    for _ in range(epochs):
        for *x, y in random.sample(rows, n)[: KEPT]:
            if y * sum(u * v for u, v in zip(w, [*x, 1])) <= 0:
                w = [u + y * v for u, v in zip(w, [*x, 1])]
    print("result", *w)
"""


def test_a_command_that_shuffles_needs_no_flag_and_cannot_drop_a_row():
    right, short = (
        vp.conform([sys.executable, "-S", "-c", COMMAND.replace("KEPT", kept)], effort="quick")
        for kept in ("n", "max(4, n - 1)")
    )
    assert (right.verdict, right.weaker, right.convention.order) == ("conforms", True, "shuffled")
    assert (short.verdict, short.weaker) == ("fault", False)


def test_a_function_gets_what_its_file_sets_up_and_not_what_main_does():
    setup = (
        "RATE = []\ndef setup(): RATE.append(2)\nsetup()\nif __name__ == '__main__': RATE = [3]\n"
    )
    shapes.write("mine.py", setup + RIGHT.replace("+= y", "+= RATE[0] * y"))
    assert vp.conform("mine.py:train", effort="quick").convention.rate == 2


def test_a_shuffler_that_drops_its_last_batch_is_a_fault():
    state = random.getstate()
    report = vp.conform(shuffler(lambda n: n - n % 8 if n > 8 else n), effort="quick")
    assert (report.verdict, len(report.counterexample.rows)) == ("fault", 9)
    assert random.getstate() == state


def first_wrong(rows, labels, updates):
    w = np.zeros(len(rows[0]) + 1)
    signed = np.c_[rows, np.ones(len(rows))] * np.c_[labels]
    for _ in range(updates):
        w += next((row for row in signed if row @ w <= 0), 0)
    return w[:-1], w[-1]


def three_valued(rows, labels, epochs):
    w = np.zeros(len(rows[0]) + 1)
    for x, y in list(zip(np.c_[rows, np.ones(len(rows))], labels, strict=True)) * epochs:
        w += (y - np.sign(x @ w)) * x
    return w[:-1], w[-1]


@pytest.mark.parametrize(
    ("subject", "key", "value"),
    [
        (first_wrong, "order", "first-wrong"),
        (three_valued, "half_step_at_tie", True),
        (lambda rows, labels: zoo.perceptron()(rows, labels, 30), "stop", "30"),
    ],
)
def test_another_convention_passes_unless_a_pin_forbids_it(subject, key, value):
    report = vp.conform(subject, effort="quick")
    assert (bool(report), getattr(report.convention, key)) == (True, value)
    assert f"{key} is {value}" in vp.conform(subject, effort="quick", pin=OLD_PIN).summary


def test_a_counterexample_is_one_that_no_rate_or_tie_rule_explains():
    example = vp.conform(faulty.SMALL_FAULTS["least squares"][0], effort="quick").counterexample
    for tie in ("negative", "positive", "mistake"):
        weights, bias = zoo.perceptron(tie)(example.rows, example.labels, example.epochs)
        assert np.linalg.matrix_rank(np.array([[*weights, bias], example.got], float)) == 2


def test_the_labels_that_a_file_passes_are_its_own_fault():
    source = shapes.planted("attributes.py")[0]
    report = judged(f"{source}\ny = np.where(load() == 'a', -1, 1)\nPerceptron().fit(X, y)")
    assert (report.verdict, report.likely.name) == ("fault", "other-labels")


def test_two_learners_are_a_question_and_the_adapter_answers_it():
    right = shapes.planted("attributes.py")[0]
    old = right.replace("Perceptron", "OldPerceptron").replace("+=", "-=")
    report = judged(f"{right}\n{old}")
    assert (bool(report), "not judged: OldPerceptron.fit" in report.notes) == (True, True)
    source = f"{right.replace('Perceptron', 'NewPerceptron')}\n{old}"
    report = judged(source)
    assert report.verdict == "inconclusive"
    assert "OldPerceptron.fit (fault)" in report.summary
    assert judged(f"{source}\n{report.adapter}")


@pytest.mark.parametrize(
    ("content", "verdict", "said"),
    [
        (b"", "inconclusive", "no code was found"),
        (b"x = (\n", "crashed", "line 1"),
        (HELPER, "inconclusive", "no way was found"),
        (
            f"import absent\n{RIGHT}".replace("[0] *", "absent.X *").encode(),
            "inconclusive",
            "absent",
        ),
        (b"class P(Object):\n    def fit(s, x): s.w += 2 * x\n", "crashed", "'Object'"),
        (
            f"# \xe9\nprint 'a', (\n  1)\n{RIGHT}".replace("\n", "\r\n").encode("utf-8-sig"),
            "conforms",
            "",
        ),
    ],
    ids=["empty", "syntax", "helper", "library", "base class", "windows"],
)
def test_a_file_is_judged_or_the_cause_is_named(content, verdict, said):
    Path("mine.py").write_bytes(content)
    report = vp.conform("mine.py", effort="quick")
    assert (report.verdict, said in report.summary) == (verdict, True), str(report)


def test_an_encoding_that_python_refuses_is_named():
    Path("mine.py").write_text(RIGHT, "utf-16")
    with pytest.raises(vp.InputError, match="save it as UTF-8"):
        vp.conform("mine.py")


HISTORY = """
import numpy as np
def pla(X, y):
    w = [np.zeros(X.shape[1])]
    while any(np.sign(X @ w[-1]) != y):
        for x, t in zip(X, y):
            if t * (x @ w[-1]) <= 0:
                following = w[-1] + t * x
                w.append(following)
    return w
"""
BATCH = """
import numpy as np
def fit(X, y, epochs, rate):
    w = np.random.uniform(-1, 1, X.shape[1])
    for _ in range(epochs):
        w += rate * (y - np.sign(X @ w)) @ X / len(X)
    return w
"""
MEAN_OF_WRONG = """
import numpy as np
def fit(X, y, epochs):
    w = np.zeros(X.shape[1])
    for _ in range(epochs):
        if (wrong := y * (X @ w) <= 0).any():
            w += y[wrong] @ X[wrong] / wrong.sum()
    return w
"""
MAJORITY = """
def fires(total, count):
    return [0, 1][count / 2 < total]
def fit(X, y, epochs):
    w = [0] * len(X[0])
    for _ in range(epochs):
        for x, t in zip(X, y):
            error = t - fires(sum(u * v for u, v in zip(w, x)), len(x))
            w = [u + error * v for u, v in zip(w, x)]
    return w
"""
LONG = """
import numpy as np
def fit(X, y):
    w = np.zeros(X.shape[1])
    for _ in range(100000000):
        for x, t in zip(X, y):
            if t * (x @ w) <= 0:
                w += t * x
    return w
"""


@pytest.mark.parametrize(
    ("source", "verdict", "said"),
    [
        (HISTORY, "conforms", "w[-1]"),
        (HISTORY.replace("+ t * x", "+ t * x * len(w)"), "fault", "w[-1]"),
        (BATCH, "fault", "batch updates"),
        (MEAN_OF_WRONG, "fault", "batch updates"),
        (RIGHT.replace("zip(w, x)) + b", "zip(w, x) + b)"), "crashed", "'zip' and 'int'"),
        (
            shapes.planted("attributes.py")[0] + BATCH.replace("fit", "bgd_perceptron"),
            "conforms",
            "not judged: bgd_perceptron",
        ),
    ],
    ids=["history", "faulty history", "batch", "mean", "bracket", "variant"],
)
def test_a_less_usual_learner_gets_its_verdict(source, verdict, said):
    report = judged(source)
    assert (report.verdict, said in str(report)) == (verdict, True), str(report)


def test_a_threshold_that_is_worked_out_is_no_fault_and_hides_no_wrong_step():
    report = judged(MAJORITY)
    assert (report.verdict, "threshold" in report.summary) == ("conforms", True), str(report)
    assert judged(MAJORITY.replace("u + error * v", "u / 2 + error * v")).verdict == "fault"


@pytest.mark.parametrize(
    ("loop", "verdict"), [("for _ in range(", "conforms"), ("while (", "crashed")]
)
def test_a_long_count_is_not_taken_for_a_hang(loop, verdict):
    report = judged(LONG.replace("for _ in range(", loop), timeout=0.5)
    assert report.verdict == verdict, str(report)


@pytest.mark.parametrize("name", unusual.SHAPES)
def test_an_unusual_shape_is_read(name):
    source, verdict, said = unusual.SHAPES[name]
    report = judged(source)
    assert (report.is_right or report.verdict, said in str(report)) == (verdict, True), str(report)


def test_a_batch_learner_s_counterexample_is_right_at_no_rate():
    example = judged(BATCH).counterexample
    moved = np.array(example.got, float) - np.array(example.start, float)
    for rate in np.abs(moved).max() / np.arange(1, 13):
        for bias_step in (0, 1):
            right = zoo.perceptron(
                rate=rate,
                bias_step=bias_step,
                start=lambda *_: (example.start[:-1], example.start[-1]),
            )
            assert not np.allclose(
                np.append(*right(example.rows, example.labels, example.epochs)),
                np.array(example.got, float),
            )


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited only there")
def test_no_submission_harms_another_and_names_stay_text():
    start = "    w, b ="
    sources = {
        "=1+1.py": RIGHT.replace(start, f"    open('litter', 'w').close()\n{start}"),
        "eats.py": RIGHT.replace(start, f"    bytearray(2**32)\n{start}"),
        "hangs.py": RIGHT.replace(start, f"    while True: print('x' * 10**5)\n{start}"),
        "sam/perceptron.py": shapes.planted("lists.py", "bias assigned")[0],
        "sam/a_plot.py": "print(1)",
    }
    Path("class/sam").mkdir(parents=True)
    for name, source in sources.items():
        shapes.write(f"class/{name}", source)
    line = "conform class --json --grades grades.csv --junit all.xml --reports out"
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    verdicts = [
        (each["name"], each["verdict"]) for each in json.loads(result.stdout)["submissions"]
    ]
    assert verdicts == [
        *[("=1+1.py", "conforms"), ("eats.py", "crashed")],
        *[("hangs.py", "crashed"), ("sam", "fault")],
    ]
    assert (result.exit_code, list(Path().rglob("litter"))) == (1, [])
    grades = list(csv.reader(Path("grades.csv").read_text("utf-8-sig").splitlines()))
    assert (grades[1][:3], grades[4][:4]) == (
        ["'=1+1.py", "conforms", "1"],
        ["sam", "fault", "0", "10"],
    )
    assert len(ElementTree.parse("all.xml").findall(".//testcase")) == 4
    (test,) = json.loads(Path("out/sam/results.json").read_text())["tests"]
    assert (test["score"], test["output"]) == (0, Path("out/sam/report.txt").read_text())
    over = CliRunner().invoke(main, ["conform", "class", "--grades", "class/eats.py"])
    assert (over.exit_code, Path("class/eats.py").read_text()) == (2, sources["eats.py"])
