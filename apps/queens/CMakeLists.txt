tern_add_app(queens board.c main.c)
