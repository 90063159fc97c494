"""Seeded simulations. Each module has `simulate()`, which returns the table of its name."""
