"""Public recordings that a task needs and that Earmark may not ship: where they are, and downloading them."""
