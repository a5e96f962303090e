"""The scripted Messages API, for the demo, the doctor, tests and benchmarks."""
