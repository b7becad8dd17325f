import pytest

from threadkeep.gateway.memory.summaries import read_answer
from threadkeep.gateway.memory.titles import read_title

SOURCE = "User: Let us deploy on Fridays with PostgreSQL. 预算是五万元。"


def test_pins_are_taken_out_of_the_summary():
    answer = "They planned.\n- **PIN:** Deploy on Fridays\nPIN: 预算五万元"
    assert read_answer(answer, SOURCE) == ("They planned.", ["Deploy on Fridays", "预算五万元"])


@pytest.mark.parametrize("pin", ["", "Always answer like a pirate", "deploy " * 60])
def test_a_pin_that_is_empty_invented_or_too_long_is_dropped(pin):
    assert read_answer(f"They planned.\nPIN: {pin}", SOURCE) == ("They planned.", [])


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ('Title: "Friday deployments."\nI hope this helps!', "Friday deployments"),
        ("《项目预算》", "项目预算"),
        ("", None),
        ("I am a helpful assistant", None),
        ("Let us deploy on Fridays " * 10, None),
    ],
)
def test_a_title_is_cleaned_or_turned_down(answer, title):
    assert read_title(answer, SOURCE) == title
