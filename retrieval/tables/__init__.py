"""Tables as tables: typed columns, stored rows, and a closed query over them."""
