tern_add_app(amr block.c main.c patch.c tree.c)
