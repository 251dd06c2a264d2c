"""A file or a folder for each method or close family. The registry imports every one."""
