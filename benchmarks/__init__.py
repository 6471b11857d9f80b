"""Speed and score measurements. Run one with `python -m benchmarks.NAME`; SYNTH_DATA names the data folder."""
