"""What a name usually stands for. It only orders the trials: behaviour decides among them."""

import re
from functools import cache

_ROLES = {
    "seed": r".*(seed|random_?state).*",
    "other": r"(?!.*test|.*val).*(batch|state|every|interval|freq|decay|print|log).*"
    r"|n.*class.*",
    "units": r"(n|nb|num|no|number)_?(of_)?(out|neuron|unit).*|out\w*_?(size|dim|count|num|len).*",
    "label column": r"(label|target|output|class|y)_?(col|column|name|key|index|idx)(_?name)?",
    "patience": r".*(patience|no_change).*",
    "tolerance": r"(.*_)?(tol|tolerance|tolerancia)|eps|epsilon"
    r"|.*(max|min|target|stop)_?(err|mse|loss).*|.*(err|mse|loss).*"
    r"(thresh|lim|max|min|goal).*",
    "rate": r"(?!.*(dat[ao]|set$|sample|example|_[xy]$)).*(rate|taxa|tasa|learn|aprend).*"
    r"|l_?r_?|eta\d?_?|alpha|alfa|step(_?size)?|mu",
    "limit": r".*([eé]po[cqk]|ite?r|passes|steps|updates|rounds|loops|cycles|times|repe[at]).*"
    r"|eras|(n|num|max)_?(its?|pass|step|update|round|loop|t)|limit|its?",
    "width": r"(n|nb|num|no|number)_?(of_)?(feat|in|dim|weight|attr|entra).*|dim.*"
    r"|(input|feature|in)s?_?(size|dim|len|count|num|n$|features).*",
    "height": r"(n|nb|num|no|number)_?(of_)?(sample|row|point|example|data).*"
    r"|(data|sample)s?_?(num.*|size|len|count)",
    "bias": r"b_?[0kt]?|(.*_)?(bias|intercept)(_.*)?|theta_?0|sesgo",
    "weight": r"(w|weight)_?[1-9]",
    "weights": r"w_?[kst]?_?|w_?(init.*|vec.*|0)|init.*_w|.*(weight|peso|poids|coef).*",
    "threshold": r".*(thresh|umbral|limiar|seuil|margin).*",
    "activation": r".*a[ck]tiva.*|act(_f.*)?|func|transfer.*",
    "switch": r"verbose|debug|(do_|show_?|is_)?(plot|draw|show|visual|anim).*",
    "file": r".*(file|path).*",
    "settings": r"(hyper_?)?(param(eter)?s|config|cfg|settings|options|opts|hp|args)",
    "labels": r"(.*_)?(ys?|t|d|lables?|outputs?|desired|expected|answers?|class?es)(_.*|\d)?"
    r"|y_?(train|test|val).*|(train|test)y|.*(label|target|output|categor|salida|saida).*"
    r"|.*(species|variety|diagnos|outcome).*|cls|class|result",
    "rows": r"(.*_)?xs?(_.*|\d)?|x(train|test|i)|(train|test)x"
    r"|.*(rows?|input|feature|dat[ao]|sample|point|example|pattern|entrada|set).*",
}


@cache
def role_of(name: str) -> str | None:
    """What a parameter or a variable of this name usually is."""
    return next((role for role, form in _ROLES.items() if re.fullmatch(form, name.lower())), None)


@cache
def last_word(expression: str) -> str:
    """The name, attribute or key at its end."""
    return str(re.findall(r"[^\W\d]\w*", expression)[-1]).strip("_") or "_"


def is_named(expression: str, *roles: str) -> bool:
    """Whether it has one of these roles. `theta` and `w0` have several."""
    word = last_word(expression)
    return role_of(word) in roles or word.lower() in ("theta", *["w0"] * ("bias" in roles))
