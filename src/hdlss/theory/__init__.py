"""Error formulas, simulators and sample-size planning."""
