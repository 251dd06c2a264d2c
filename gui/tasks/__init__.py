"""Work off the GUI thread, whose results go to the model."""
