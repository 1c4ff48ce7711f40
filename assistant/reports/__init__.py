"""What staff are told, in words, plots and downloads. The admin and the commands show it."""
