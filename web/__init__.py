"""The entry points: the API, the pages, the admin and the commands that mirror them."""
