"""What every layer uses: errors, limits, arrays and files."""
