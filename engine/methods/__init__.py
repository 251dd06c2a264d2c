"""One file for each method or family. The registry imports every file in this folder."""
