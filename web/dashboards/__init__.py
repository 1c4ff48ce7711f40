"""What staff are told in figures, plots and downloads. The admin and the commands show it."""
