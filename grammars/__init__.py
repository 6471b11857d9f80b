"""The shipped grammars."""
