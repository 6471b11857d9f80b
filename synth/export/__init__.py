"""The languages that a model is written in: Python, SQL, DOT and HTML. It knows no family."""
