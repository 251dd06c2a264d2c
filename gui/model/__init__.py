"""What is open, with one owner for each state. It starts no job and shows nothing."""
