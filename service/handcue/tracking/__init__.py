"""From camera pictures to hands."""
