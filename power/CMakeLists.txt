# What the tern command needs too. controller*.c is compiled with the runtime.
add_library(tern_power INTERFACE)
