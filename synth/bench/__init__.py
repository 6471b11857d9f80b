"""What `synth bench` times, how it times it, and how it shows, stores and compares the results."""
