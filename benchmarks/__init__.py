"""Speed, as ratios measured side by side. Run `make bench` on a machine that is otherwise idle."""
