"""Components that users write in Python, behind the public decorator `synth.component`."""
