/* The host's version chooses a file by a macro that only x86-64 has. */
