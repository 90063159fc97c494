from helpers.checking import Exercise, expect

deaths = Exercise("deaths", off_limits=("numpy:count_nonzero",))
death_rate = Exercise("death_rate")
cutoff = Exercise("cutoff", thresholds=(0.5,))


@deaths.check
def test_deaths(student):
    """the example"""
    expect(student.call("deaths", [1, 0, 1]), 2)


@death_rate.check
def test_death_rate(student):
    """the example"""
    expect(student.call("death_rate", [1, 0]), 0.5)


@cutoff.check
def test_cutoff(student):
    """the cutoff is a number"""
    assert isinstance(student.value("cutoff"), float), "It is not a float."
