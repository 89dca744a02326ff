tern_add_app(pic distribution.c main.c particles.c physics.c problem.c)

# Square roots that may set errno, and comparisons that may trap, can't be vectorised.
set_source_files_properties(physics.c PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
