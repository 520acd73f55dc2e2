"""What `handcue doctor` finds out. Each check returns its finding, or raises it with the cure."""
