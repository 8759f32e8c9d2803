"""What every layer needs: errors, sizes, and loading users' code."""
