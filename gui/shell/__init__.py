"""The application, its window and menus, and all that asks or tells the user."""
