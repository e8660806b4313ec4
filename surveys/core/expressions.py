"""Conditions as people type them: `age >= 18 and not pet in ["Cat", "Dog"]`.

Python's parser reads the text. Nothing in it is ever run.
"""

import ast
import keyword
import re
from collections.abc import Mapping

from surveys.core.codes import written
from surveys.core.conditions import Condition, Operator
from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated
from surveys.core.kinds import Kind, Storage
from surveys.core.piping import PIPE
from surveys.core.question import TICKED, Question

MAX_CHARACTERS = 20_000
MAX_DEPTH = 20
PLAIN_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,5}[1-9])?")
SIGNS: dict[type[ast.cmpop], Operator] = {
    ast.Lt: Operator.BELOW,
    ast.LtE: Operator.AT_MOST,
    ast.Gt: Operator.ABOVE,
    ast.GtE: Operator.AT_LEAST,
}
SIGN_OF = {operator: sign for sign, operator in SIGNS.items()}
EXAMPLE = 'Write it like: age >= 18 and (pet == "Dog" or not answered(job))'


def read_condition(text: str, questions: Mapping[str, Question]) -> Condition:
    """`questions` turns labels into codes. Whether a key may be used is checked elsewhere."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A condition may have up to {MAX_CHARACTERS:,} characters.")
    try:
        tree = ast.parse(f"({text}\n)", mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"“{text[:100]}” is not a condition. {EXAMPLE}") from None
    return _condition(tree.body, questions, depth=0)


def write_condition(condition: Condition, questions: Mapping[str, Question]) -> str:
    return ast.unparse(_expression(condition, questions))


def write_key(key: str) -> str:
    return ast.unparse(_key_node(key))


def _code_of(label: str, question: Question) -> int:
    for option in question.options:
        if option.label == label:
            return option.code
    labels = ", ".join(f"“{option.label}”" for option in question.options)
    raise InputError(f"“{label}” is not among the labels of {question.key!r}: {labels}.")


def _condition(node: ast.expr, questions: Mapping[str, Question], depth: int) -> Condition:
    if depth > MAX_DEPTH:
        raise InputError(f"A condition may have up to {MAX_DEPTH} levels of brackets and `not`.")
    match node:
        case ast.BoolOp(join, values):
            parts = tuple(_condition(value, questions, depth + 1) for value in values)
            joined = Operator.ALL if isinstance(join, ast.And) else Operator.ANY
            return Condition(operator=joined, parts=parts)
        case ast.UnaryOp(ast.Not(), operand):
            inner = _condition(operand, questions, depth + 1)
            return inner.replace(negated=not inner.negated)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
            return _one_of(_key(left), [right], questions, isinstance(sign, ast.NotEq))
        case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [ast.List([_, *_] as values)]):
            return _one_of(_key(left), values, questions, isinstance(sign, ast.NotIn))
        case ast.Compare(left, [sign], [right]) if type(sign) in SIGNS:
            return Condition(key=_key(left), operator=SIGNS[type(sign)], value=_value(right))
        case ast.Call(ast.Name("ticked"), [key], []):
            return Condition(key=_key(key), codes=(TICKED,))
        case ast.Call(ast.Name("answered" | "shown" as name), [key], []):
            return Condition(key=_key(key), operator=Operator(name))
        case ast.Call(ast.Name("contains" | "equals" as name), [key, value], []):
            return Condition(key=_key(key), operator=Operator(name), value=_value(value))
        case ast.Call(ast.Name("chose"), [key, *codes], []):
            return Condition.model_validate({"key": _key(key), "codes": list(map(_value, codes))})
    raise _not_understood(node)


def _one_of(
    key: str, nodes: list[ast.expr], questions: Mapping[str, Question], negated: bool
) -> Condition:
    values = [_value(node) for node in nodes]
    question = questions.get(key)
    if question and question.storage is Storage.CODE and not any(map(_is_key, nodes)):
        codes = tuple(_code_of(value, question) for value in values)
        return Condition(key=key, codes=codes, negated=negated)
    parts = tuple(Condition(key=key, operator=Operator.EQUALS, value=value) for value in values)
    either = parts[0] if len(parts) == 1 else Condition(operator=Operator.ANY, parts=parts)
    return either.replace(negated=negated)


def _is_key(node: ast.expr) -> bool:
    return isinstance(node, ast.Name)


def _key(node: ast.expr) -> str:
    match node:
        case ast.Name(key) | ast.Call(ast.Name("question"), [ast.Constant(str(key))], []):
            return key
    raise _not_understood(node)


def _value(node: ast.expr) -> str:
    match node:
        case ast.Name(key) if PLAIN_KEY.fullmatch(key):
            return f"{{{{{key}}}}}"
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number) | float(number)) if abs(number) < 1e300:
            return str(number) if isinstance(number, int) else written(number)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float()) as number):
            return f"-{_value(number)}"
    raise _not_understood(node)


def _not_understood(node: ast.expr) -> InputError:
    return InputError(
        f"The condition is not understood from character {node.col_offset}. {EXAMPLE}"
    )


def _expression(condition: Condition, questions: Mapping[str, Question]) -> ast.expr:
    node = _unnegated(condition, questions)
    if not condition.negated:
        return node
    match node:
        case ast.Compare(left, [ast.Eq() | ast.In() as sign], right):
            return ast.Compare(left, [ast.NotEq() if type(sign) is ast.Eq else ast.NotIn()], right)
    return ast.UnaryOp(ast.Not(), node)


def _unnegated(condition: Condition, questions: Mapping[str, Question]) -> ast.expr:
    if condition.parts:
        parts = [_expression(part, questions) for part in condition.parts]
        join = ast.And() if condition.operator is Operator.ALL else ast.Or()
        return ast.BoolOp(join, parts) if len(parts) > 1 else parts[0]
    key, value = _key_node(condition.key), _value_node(condition.value)
    question = questions.get(condition.key)
    has_options = question is not None and question.storage is Storage.CODE
    match condition.operator:
        case Operator.CHOSE:
            return _chosen(key, condition.codes, question if has_options else None)
        case Operator.ANSWERED | Operator.SHOWN:
            return _call(condition.operator.value, key)
        case Operator.EQUALS if not has_options:
            return ast.Compare(key, [ast.Eq()], [value])
        case Operator.EQUALS | Operator.CONTAINS:
            return _call(condition.operator.value, key, value)
    return ast.Compare(key, [SIGN_OF[condition.operator]()], [value])


def _chosen(key: ast.expr, codes: tuple[int, ...], question: Question | None) -> ast.expr:
    if question is None or first_repeated(question.labels.values()):
        return _call("chose", key, *map(ast.Constant, codes))
    if question.kind is Kind.TICK and codes == (TICKED,):
        return _call("ticked", key)
    labels: list[ast.expr] = [ast.Constant(question.labels[code]) for code in codes]
    if len(labels) == 1:
        return ast.Compare(key, [ast.Eq()], labels)
    return ast.Compare(key, [ast.In()], [ast.List(labels)])


def _key_node(key: str) -> ast.expr:
    if PLAIN_KEY.fullmatch(key) and not keyword.iskeyword(key):
        return ast.Name(key)
    return _call("question", ast.Constant(key))


def _value_node(value: str) -> ast.expr:
    if (pipe := PIPE.fullmatch(value)) and not keyword.iskeyword(pipe[1]):
        return ast.Name(pipe[1])
    if (
        PLAIN_NUMBER.fullmatch(value)
        and _value(number := ast.parse(value, mode="eval").body) == value
    ):
        return number
    return ast.Constant(value)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(arguments), [])
