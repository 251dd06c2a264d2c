"""The ways of putting new rows on a finished map that several methods share."""
