"""The figures, plots and downloads that the admin and the commands show to staff."""
