"""The three cells of an exercise: its statement, its answer and its test."""

import ast
import inspect
import re

from losslab_solutions.definition import Exercise


def statement(exercise: Exercise, number: int) -> str:
    points = f"{exercise.points:g} point{'s' * (exercise.points != 1)}"
    if len(exercise.parts) > 1:
        points += ": " + ", ".join(f"{part.name} ({part.points:g})" for part in exercise.parts)
    kind = "SymPy" if exercise.symbolic else "NumPy"
    hints = [
        f"<details><summary>Hint {count}</summary>\n\n{hint}\n\n</details>"
        for count, hint in enumerate(exercise.hints, 1)
    ]
    heading = f"### Exercise {number}: `{exercise.name}`\n\n*{kind}, {points}*"
    return "\n\n".join([heading, exercise.task, *hints])


def answer(exercise: Exercise) -> str:
    """The reference as a student would write it, inside nbgrader's solution markers."""
    lines = inspect.getsource(exercise.reference).splitlines()
    function = ast.parse("\n".join(lines)).body[0]
    assert isinstance(function, ast.FunctionDef)
    docstring = function.body[0]
    body = "\n".join(lines[docstring.end_lineno :])
    # Drop the type annotations, and a name that is there only to carry one.
    body = re.sub(r"(\w+): Array = (.*)\n    return \1$", r"return \2", body)
    body = re.sub(r": (Array|list\[Array\]) =", " =", body)
    return "\n".join(
        [
            f"def {exercise.name}({', '.join(argument.arg for argument in function.args.args)}):",
            *lines[docstring.lineno - 1 : docstring.end_lineno],
            "    ### BEGIN SOLUTION",
            body,
            "    ### END SOLUTION",
        ]
    )


def test(exercise: Exercise) -> str:
    return (
        f'losslab.check("{exercise.name}")\n'
        "### BEGIN HIDDEN TESTS\n"
        "from losslab_solutions.nbgrader_cell import hidden_test\n\n"
        f'hidden_test("{exercise.name}")\n'
        "### END HIDDEN TESTS"
    )
