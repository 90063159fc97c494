"""Grade a class: decide what is out of date, hand it to the engine, and record the results."""
