"""Word, Excel and PowerPoint files (ECMA-376), edited in place."""
