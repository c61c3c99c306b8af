"""The machinery behind the course. Learners import from `helpers`, and never from here."""
