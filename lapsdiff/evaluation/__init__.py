"""The poster's Results section, for any voice: metrics, intervals, tables and plots."""
