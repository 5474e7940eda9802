"""Files for papers, slides and companion sites. Each records its settings and the command that makes it again."""
