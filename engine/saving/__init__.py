"""What leaves Lowdim: tables, projects, reports and code."""
