"""From a user's file to a draft table: container → grid of text → roles → triangles."""
