"""What people read: the end of a run, its HTML page, pseudo-code, and the list of components."""
