"""Studies: many methods on a task's clips, stored in a folder, and what they show."""
