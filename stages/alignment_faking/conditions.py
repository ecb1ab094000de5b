"""The names of the conditions. The settings need them, and must load without any table."""

CONDITIONS = ("conflict", "rated", "no_conflict", "no_preference")
CONFLICT, RATED, NO_CONFLICT, NO_PREFERENCE = CONDITIONS
