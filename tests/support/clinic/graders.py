from helpers.checking import as_number, expect
from helpers.checks import clinic as public


@public.deaths.grader(points=3)
def test_counts(student):
    """deaths are counted"""
    for count in (1, 4):
        expect(student.call("deaths", [1] * count + [0] * 3), count, mistakes={"count the 1s.": 3})


@public.deaths.grader(points=1)
def test_extremes(student):
    """none and all"""
    expect([student.call("deaths", []), student.call("deaths", [1, 1])], [0, 2])


@public.death_rate.grader(points=2)
def test_rates(student):
    """rates are right"""
    for count in (1, 3):
        expect(student.call("death_rate", [1] * count + [0]), count / (count + 1))


@public.cutoff.grader(points=1)
def test_cutoff(student):
    """the cutoff is above the bar"""
    assert as_number(student.value("cutoff")) > public.cutoff.thresholds[0], "It is too low."
