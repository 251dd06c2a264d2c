"""Drawing points in 2-D and 3-D: on screen, with OpenGL, and into figures."""
