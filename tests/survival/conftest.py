import numpy as np
import pytest

from helpers import load_gbsg2


@pytest.fixture
def gbsg2():
    return load_gbsg2()


@pytest.fixture
def months():
    """GBSG2 with follow-up rounded up to 30-day months, so that events and censorings often tie."""
    X, y = load_gbsg2()
    return X.assign(time=np.ceil(y["time"] / 30), event=y["event"])
