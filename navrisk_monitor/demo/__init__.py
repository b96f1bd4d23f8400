"""The real node beside a simulated robot. The tests and the benchmark use the same parts."""
