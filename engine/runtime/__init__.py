"""What any long computation needs: threads, progress, memory, compiling, logging."""
