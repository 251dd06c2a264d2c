"""From a Dataset to the distinct, scaled rows that every method starts from."""
